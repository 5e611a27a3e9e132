/* A program's own MPI_ function takes the library's place, and sees only the program's calls. */
#include "support/job.h"

static int sends, level_seen;

int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm)
{
    sends++;
    return PMPI_Send(buf, count, datatype, dest, tag, comm);
}

int MPI_Pcontrol(int level, ...)
{
    level_seen = level;
    return PMPI_Pcontrol(level);
}

JOB_TEST(a_profiler_sees_each_call_once)
{
    int value = rank == 0 ? 42 : 0;
    if (rank == 0)
        MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD);
    else
        PMPI_Recv(&value, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
    CHECK_EQUAL(value, 42);

    MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
    MPI_Send_c(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    CHECK_EQUAL(sends, rank == 0);

    CHECK_EQUAL(MPI_Pcontrol(2, "phase"), MPI_SUCCESS);
    CHECK_EQUAL(level_seen, 2);
}
