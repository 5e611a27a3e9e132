/* A user's program, in the C89 that is also C++. It prints the sum of the ranks and the library. */
#include <mpi.h>
#include <stdio.h>

int main(void)
{
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    int rank, sum, length, abi = 0, abi_minor;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Get_library_version(library, &length);
#if MPI_VERSION >= 5 /* The check of a release also builds this with older MPIs. */
    MPI_Abi_get_version(&abi, &abi_minor);
#endif
    if (rank == 0)
        printf("%d from %.6s, ABI %d\n", sum, library, abi);
    return MPI_Finalize();
}
