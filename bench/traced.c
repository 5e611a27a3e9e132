/* The programs of replay.py. Each prints its time in seconds; `pingpong` takes a size, and prints
 * half its median round trip. It is a program apart so that a trace holds nothing else. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { KIB = 1024, ROOM = 1024 * KIB, TRIPS = 9 };

static int rank, size;
static char out[ROOM], in[ROOM];

static void compute(double seconds)
{
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        for (volatile int i = 0; i < 10000; i++)
            continue;
}

static int compare_times(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double pingpong(int bytes)
{
    double times[TRIPS];
    for (int trip = 0; trip < TRIPS; trip++) {
        double start = MPI_Wtime();
        if (rank == 0)
            MPI_Send(out, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(in, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank == 1)
            MPI_Send(out, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        times[trip] = (MPI_Wtime() - start) / 2;
    }
    qsort(times, TRIPS, sizeof *times, compare_times);
    return times[TRIPS / 2];
}

/* A stencil on a ring: halos to both sides, and a residual. */
static void stencil(void)
{
    enum { HALO = 48 * KIB };
    int sides[] = {(rank + 1) % size, (rank + size - 1) % size};
    for (int step = 0; step < 40; step++) {
        MPI_Request requests[4];
        for (int side = 0; side < 2; side++) {
            MPI_Irecv(in + side * HALO, HALO, MPI_BYTE, sides[side], side, MPI_COMM_WORLD,
                      &requests[side]);
            MPI_Isend(out, HALO, MPI_BYTE, sides[1 - side], side, MPI_COMM_WORLD,
                      &requests[2 + side]);
        }
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        compute(500e-6);
        MPI_Allreduce(out, in, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}

/* A spectral solver: a transpose, and a long sum. */
static void spectral(void)
{
    for (int step = 0; step < 5; step++) {
        MPI_Alltoall(out, ROOM / 2 / size, MPI_BYTE, in, ROOM / 2 / size, MPI_BYTE, MPI_COMM_WORLD);
        compute(1e-3);
        MPI_Allreduce(out, in, ROOM / 4 / (int)sizeof(double), MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}

/* A task farm: the input is broadcast, and long results come back to one rank in any order. */
static void farm(void)
{
    for (int step = 0; step < 5; step++) {
        MPI_Bcast(in, 192 * KIB, MPI_BYTE, 0, MPI_COMM_WORLD);
        compute(1e-3);
        if (rank > 0)
            MPI_Send(out, ROOM / 2 * rank / size, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        for (int worker = 1; rank == 0 && worker < size; worker++)
            MPI_Recv(in, ROOM, MPI_BYTE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static double time_program(const char *name)
{
    double start = MPI_Wtime();
    if (strcmp(name, "stencil") == 0)
        stencil();
    else if (strcmp(name, "spectral") == 0)
        spectral();
    else if (strcmp(name, "farm") == 0)
        farm();
    else
        MPI_Abort(MPI_COMM_WORLD, 2);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime() - start;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Barrier(MPI_COMM_WORLD);
    long bytes =
        argc == 3 && size == 2 && strcmp(argv[1], "pingpong") == 0 ? strtol(argv[2], NULL, 10) : 0;
    double seconds =
        bytes > 0 && bytes <= ROOM ? pingpong((int)bytes) : time_program(argc == 2 ? argv[1] : "");
    if (rank == 0)
        printf("%.9f\n", seconds);
    return MPI_Finalize();
}
