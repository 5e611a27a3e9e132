/* The time of one collective call on all ranks, by the length of one rank's block. */
#include "bench.h"

#include <stdio.h>

#define WORLD MPI_COMM_WORLD

static int barrier(int bytes)
{
    (void)bytes;
    MPI_Barrier(WORLD);
    return 1;
}

/* The root moves on each time, or it would run ahead and measure only its own copy. */
static int next_root(void)
{
    static int root;
    root = (root + 1) % size;
    return root;
}

static int bcast(int bytes)
{
    MPI_Bcast(in, bytes, MPI_BYTE, next_root(), WORLD);
    return 1;
}

static int reduce(int bytes)
{
    MPI_Reduce(out, in, bytes / (int)sizeof(double), MPI_DOUBLE, MPI_SUM, next_root(), WORLD);
    return 1;
}

static int allreduce(int bytes)
{
    MPI_Allreduce(out, in, bytes / (int)sizeof(double), MPI_DOUBLE, MPI_SUM, WORLD);
    return 1;
}

static int allgather(int bytes)
{
    MPI_Allgather(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, WORLD);
    return 1;
}

static int alltoall(int bytes)
{
    MPI_Alltoall(out, bytes, MPI_BYTE, in, bytes, MPI_BYTE, WORLD);
    return 1;
}

static const struct column {
    const char *name;
    step_function *step;
    bool has_block_for_each_rank;
} COLUMNS[] = {{"bcast", bcast, false},         {"reduce", reduce, false},
               {"allreduce", allreduce, false}, {"allgather", allgather, true},
               {"alltoall", alltoall, true},    {NULL, NULL, false}};

static void print_row(int bytes)
{
    if (rank == 0)
        printf("\n%10d", bytes);
    for (const struct column *column = COLUMNS; column->name; column++) {
        bool fits = !column->has_block_for_each_rank || bytes <= BUFFER_BYTES / size;
        double seconds = fits ? seconds_each(WORLD, column->step, bytes) : 0;
        if (rank == 0 && fits)
            printf(" %11.3f", 1e6 * seconds);
        else if (rank == 0)
            printf(" %11s", "-");
    }
}

void bench_collectives(void)
{
    touch_buffers();
    double barrier_seconds = seconds_each(WORLD, barrier, 0);
    if (rank == 0) {
        printf("barrier on %d ranks: %.3f us\n%10s", size, 1e6 * barrier_seconds, "bytes");
        for (const struct column *column = COLUMNS; column->name; column++)
            printf(" %11s", column->name);
    }
    for (int bytes = 8; bytes <= 2 * MIB; bytes *= 8)
        print_row(bytes);
    if (rank == 0)
        putchar('\n');
}
