/* Makes the one mistake that its argument names, on the last rank, while the others wait. */
#include <mpi.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *mistake = argv[argc - 1];
    int rank, size;
    if (strcmp(mistake, "early") == 0)
        MPI_Barrier(MPI_COMM_WORLD);

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (strcmp(mistake, "abort") == 0)
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ABORT);
    if (strcmp(mistake, "late") == 0)
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (rank == size - 1 && strcmp(mistake, "call") == 0)
        MPI_Comm_call_errhandler(MPI_COMM_WORLD, MPI_ERR_IO);
    if (rank == size - 1)
        MPI_Send(&rank, 1, MPI_INT, size, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();

    if (strcmp(mistake, "late") == 0)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return 0;
}
