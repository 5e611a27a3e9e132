/* Computes pi while ranks die, and gets the same digits as if none had.
 *
 *     mpiexec --survive -n 4 ./survive 1 3     # ranks 1 and 3 kill themselves on the way
 *
 * The integral is cut into slices, and the ranks that are alive share each one. A slice counts once
 * they agree that all of them have its sum. Otherwise they drop the dead and do it again. */
#include <mpi-ext.h>
#include <mpi.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { SLICES = 20, POINTS_A_SLICE = 100000 };

static double own_part_of(int slice, MPI_Comm comm)
{
    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    double width = 1.0 / SLICES / POINTS_A_SLICE, sum = 0;
    for (int point = rank; point < POINTS_A_SLICE; point += size) {
        double x = (slice * POINTS_A_SLICE + point + 0.5) * width;
        sum += 4 / (1 + x * x);
    }
    return sum * width;
}

/* Gives every survivor the same answer. */
static int try_slice(int slice, MPI_Comm comm, double *sum)
{
    double part = own_part_of(slice, comm);
    int has_sum = MPI_Allreduce(&part, sum, 1, MPI_DOUBLE, MPI_SUM, comm) == MPI_SUCCESS;
    /* Nobody may go on waiting for this rank. */
    if (!has_sum)
        MPIX_Comm_revoke(comm);
    return MPIX_Comm_agree(comm, &has_sum) == MPI_SUCCESS && has_sum;
}

static void drop_the_dead(MPI_Comm *comm)
{
    MPI_Comm survivors;
    MPIX_Comm_shrink(*comm, &survivors);
    if (*comm != MPI_COMM_WORLD)
        MPI_Comm_free(comm);
    *comm = survivors;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm comm = MPI_COMM_WORLD;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    int rank, size, fatal_slice = -1;
    MPI_Comm_rank(comm, &rank);
    for (int i = 1; i < argc; i++)
        if (strtol(argv[i], NULL, 10) == rank)
            fatal_slice = i * SLICES / argc;

    double pi = 0, sum;
    for (int slice = 0; slice < SLICES; slice++) {
        if (slice == fatal_slice)
            raise(SIGKILL);
        while (!try_slice(slice, comm, &sum))
            drop_the_dead(&comm);
        pi += sum;
    }

    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    if (rank == 0)
        printf("pi is %.10f, say the %d ranks that are left\n", pi, size);
    if (comm != MPI_COMM_WORLD)
        MPI_Comm_free(&comm);
    MPI_Finalize();
    return 0;
}
