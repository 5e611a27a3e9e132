/* Wrong programs that have a job to themselves. Each runs only if it is named, with "alone". */
#include "mpi/deadlock/pause.h"
#include "support/job.h"

#include <mpi-ext.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define ENDING(name)              \
    static void run_##name(void); \
    JOB_TEST(name)                \
    {                             \
        if (job_arguments[0])     \
            run_##name();         \
    }                             \
    static void run_##name(void)

int job_thread_level(void)
{
    return MPI_THREAD_MULTIPLE;
}

static int receive(int source, int tag)
{
    return MPI_Recv(&(int){0}, 1, MPI_INT, source, tag, WORLD, MPI_STATUS_IGNORE);
}

ENDING(pairs)
{
    MPI_Barrier(WORLD);
    receive(rank ^ 1, 7);
}

ENDING(long_ring)
{
    receive((rank + size - 1) % size, 7);
}

ENDING(rank_0_computes)
{
    if (rank == 0)
        pause();
    receive(3 - rank, 7);
}

static void *idle(void *unused)
{
    pause();
    return unused;
}

/* Its thread can no longer send. */
ENDING(sender_has_finalized)
{
    if (rank == 1)
        receive(0, 7);
    else
        pthread_create(&(pthread_t){0}, NULL, idle, NULL);
    MPI_Finalize();
    exit(EXIT_SUCCESS);
}

ENDING(session_with_a_freed_receive)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Request request;
    int value = 0;
    job_return_errors();
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    MPI_Group_free(&group);
    if (rank == 0) {
        MPI_Irecv(&value, 1, MPI_INT, 1, 7, comm, &request);
        MPI_Request_free(&request);
        MPI_Comm_free(&comm);
        CHECK_ERROR(MPI_Session_finalize(&session), MPI_ERR_OTHER, "deadlock");
        CHECK(session == MPI_SESSION_NULL);
        MPI_Send(NULL, 0, MPI_INT, 1, 8, WORLD);
    } else {
        while (receive(0, 8) != MPI_SUCCESS)
            continue;
        MPI_Send(&rank, 1, MPI_INT, 0, 7, comm);
        MPI_Comm_free(&comm);
        MPI_Session_finalize(&session);
    }
    MPI_Sendrecv(NULL, 0, MPI_INT, 1 - rank, 9, NULL, 0, MPI_INT, 1 - rank, 9, WORLD,
                 MPI_STATUS_IGNORE);
    CHECK_EQUAL(value, 0);
}

ENDING(trace_outlives_a_deadlock)
{
    job_return_errors();
    if (rank == 1)
        CHECK_ERROR(receive(0, 7), MPI_ERR_OTHER, "deadlock");
    exit(MPI_Finalize());
}

ENDING(sender_has_exited)
{
    MPI_Barrier(WORLD);
    if (rank == size - 1)
        exit(EXIT_SUCCESS);
    receive(size - 1, 7);
}

/* With --survive. The first cycle is no deadlock, as rank 2 ends it. The second is one. */
ENDING(cycles_around_a_failure)
{
    MPI_Comm survivors;
    job_return_errors();
    if (rank == 2) {
        pause_for_ms(100);
        MPIX_Comm_revoke(WORLD);
        raise(SIGKILL);
    }
    CHECK_ERROR(receive(1 - rank, 7), MPIX_ERR_REVOKED, "");
    MPIX_Comm_shrink(WORLD, &survivors);
    CHECK_ERROR(MPI_Recv(NULL, 0, MPI_INT, 1 - rank, 8, survivors, MPI_STATUS_IGNORE),
                MPI_ERR_OTHER, "deadlock");
    MPI_Comm_free(&survivors);
    exit(MPI_Finalize());
}

ENDING(partition_never_ready)
{
    int values[2] = {0};
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(values, 2, 1, MPI_INT, 1, 0, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(values, 2, 1, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &request);
    job_return_errors();
    MPI_Start(&request);
    if (rank == 0)
        MPI_Pready(0, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void *receive_too(void *unused)
{
    CHECK_ERROR(receive(1 - rank, 8), MPI_ERR_OTHER, "deadlock");
    return unused;
}

ENDING(all_threads_wait)
{
    pthread_t thread;
    job_return_errors();
    pthread_create(&thread, NULL, receive_too, NULL);
    CHECK_ERROR(receive(1 - rank, 7), MPI_ERR_OTHER, "deadlock");
    pthread_join(thread, NULL);
}

static void *send_after_input(void *unused)
{
    CHECK_EQUAL(read(STDIN_FILENO, &(char){0}, 1), 1);
    MPI_Send(&rank, 1, MPI_INT, 1, 7, WORLD);
    return unused;
}

/* This one is not wrong, but looks it until the test sends a line. */
ENDING(idle_thread)
{
    pthread_t thread;
    if (rank == 0)
        pthread_create(&thread, NULL, send_after_input, NULL);
    receive(1 - rank, 7);
    if (rank == 0)
        pthread_join(thread, NULL);
    else
        MPI_Send(&rank, 1, MPI_INT, 0, 7, WORLD);
}

ENDING(open_port)
{
    char port[MPI_MAX_PORT_NAME];
    if (rank == 0)
        MPI_Open_port(MPI_INFO_NULL, port);
    if (rank < 2)
        receive(1 - rank, 7);
    /* A later deadlock of the others shows that the first has had its chance. */
    pause_for_ms(100);
    receive(5 - rank, 8);
}
