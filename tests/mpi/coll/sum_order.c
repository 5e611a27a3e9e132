/* Shows which algorithm reduces, on four ranks: each prints 1 if the terms were added from left to
 * right, as "flat" does, and 0 if by halves. */
#include <mpi.h>
#include <stdio.h>

int main(void)
{
    const double terms[] = {1e17, 1, -1e17, 1};
    double sum;
    int rank;
    MPI_Request request;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Iallreduce(&terms[rank % 4], &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    printf("%g\n", sum);
    return MPI_Finalize();
}
