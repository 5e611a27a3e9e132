/* Wrong programs on four ranks, whose blocked calls return errors. deadlock_test.py has the report
 * that each must give. Ranks that have no part poll, which makes them running ones. Of the others
 * each is needed for the proof, so a report is the same however late one of them comes. */
#include "mpi/deadlock/pause.h"
#include "support/job.h"

#define CHECK_DEADLOCK(call) CHECK_ERROR(call, MPI_ERR_OTHER, "deadlock")

static MPI_Comm comm;
static int value, other;

static void regroup(void)
{
    MPI_Request request;
    MPI_Ibarrier(WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
        pause_for_ms(1);
}

/* Each has a communicator of its own, since a failed collective leaves that out of step. */
#define WRONG(name)                                       \
    static void run_##name(void);                         \
    JOB_TEST(name)                                        \
    {                                                     \
        MPI_Comm_dup(WORLD, &comm);                       \
        MPI_Comm_set_name(comm, #name);                   \
        MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN); \
        other = rank ^ 1;                                 \
        run_##name();                                     \
        regroup();                                        \
        MPI_Comm_free(&comm);                             \
    }                                                     \
    static void run_##name(void)

static int receive(int source, int tag)
{
    return MPI_Recv(&value, 1, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE);
}

WRONG(both_receive)
{
    if (rank < 2)
        CHECK_ERROR(receive(other, 7), MPI_ERR_OTHER, "deadlock of 2 ranks");
    regroup();
    /* The failed receives are gone, and the communicator works. */
    MPI_Sendrecv(&rank, 1, MPI_INT, other, 7, &value, 1, MPI_INT, other, 7, comm,
                 MPI_STATUS_IGNORE);
    CHECK_EQUAL(value, other);
}

WRONG(ring)
{
    CHECK_DEADLOCK(receive((rank + size - 1) % size, 0));
}

WRONG(from_itself)
{
    if (rank == 3)
        CHECK_DEADLOCK(receive(rank, 1));
}

WRONG(wildcards)
{
    CHECK_DEADLOCK(receive(MPI_ANY_SOURCE, MPI_ANY_TAG));
}

WRONG(wrong_tag)
{
    if (rank == 0)
        MPI_Send(&rank, 1, MPI_INT, 1, 8, comm);
    if (rank < 2)
        CHECK_DEADLOCK(receive(other, 7));
    if (rank == 1)
        CHECK_EQUAL(receive(0, 8), MPI_SUCCESS);
}

WRONG(wrong_comm)
{
    if (rank == 2)
        MPI_Send(&rank, 1, MPI_INT, 3, 7, WORLD);
    if (rank >= 2)
        CHECK_DEADLOCK(receive(other, 7));
    if (rank == 3)
        MPI_Recv(&value, 1, MPI_INT, 2, 7, WORLD, MPI_STATUS_IGNORE);
}

WRONG(wrong_source)
{
    if (rank == 2)
        CHECK_DEADLOCK(receive(1, 7));
    if (rank == 1)
        CHECK_DEADLOCK(receive(0, 7));
    if (rank == 0)
        CHECK_DEADLOCK(MPI_Ssend(&rank, 1, MPI_INT, 2, 7, comm));
}

WRONG(both_send_synchronously)
{
    if (rank < 2)
        CHECK_DEADLOCK(MPI_Ssend(&rank, 1, MPI_INT, other, 3, comm));
    regroup();
    int is_there;
    MPI_Iprobe(other, 3, comm, &is_there, MPI_STATUS_IGNORE);
    CHECK(!is_there);
}

WRONG(both_probe)
{
    if (rank < 2)
        CHECK_DEADLOCK(MPI_Probe(other, 4, comm, MPI_STATUS_IGNORE));
}

WRONG(shift_the_wrong_way)
{
    int next = (rank + 1) % size;
    CHECK_DEADLOCK(MPI_Sendrecv(&rank, 1, MPI_INT, next, 5, &value, 1, MPI_INT, next, 5, comm,
                                MPI_STATUS_IGNORE));
}

/* What the running rank 2 may yet send cannot help. */
WRONG(wait_for_all)
{
    if (rank >= 2)
        return;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int values[2];
    MPI_Irecv(&values[0], 1, MPI_INT, 2, 1, comm, &requests[0]);
    MPI_Irecv(&values[1], 1, MPI_INT, other, 2, comm, &requests[1]);
    CHECK_EQUAL(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
    CHECK_ERROR(statuses[0].MPI_ERROR, MPI_ERR_OTHER, "");
    CHECK_ERROR(statuses[1].MPI_ERROR, MPI_ERR_OTHER, "");
}

WRONG(wait_for_any)
{
    if (rank == 3)
        return;
    MPI_Request requests[2];
    int values[2], index;
    for (int i = 0; i < 2; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, (rank + 1 + i) % 3, 1, comm, &requests[i]);
    CHECK_DEADLOCK(MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE));
    CHECK_EQUAL(index, 0);
    MPI_Cancel(&requests[1]);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
}

/* After these, a communicator within a host has a board. */
static void warm_up(void)
{
    for (int i = 0; i < 9; i++)
        MPI_Barrier(comm);
}

WRONG(barrier_against_receive)
{
    warm_up();
    CHECK_DEADLOCK(rank == 2 ? receive(MPI_ANY_SOURCE, 0) : MPI_Barrier(comm));
}

/* A communicator of ranks 0 and 1, or else the null one. */
static MPI_Comm comm_of_two(const char *name)
{
    MPI_Comm pair;
    MPI_Comm_split(comm, rank < 2 ? 0 : MPI_UNDEFINED, 0, &pair);
    if (rank < 2)
        MPI_Comm_set_name(pair, name);
    return pair;
}

WRONG(reduction_against_send)
{
    double values[4096] = {0};
    MPI_Comm pair = comm_of_two("pair");
    if (rank >= 2)
        return;
    CHECK_DEADLOCK(rank == 1
                       ? MPI_Ssend(&rank, 1, MPI_INT, 0, 6, comm)
                       : MPI_Allreduce(MPI_IN_PLACE, values, 4096, MPI_DOUBLE, MPI_SUM, pair));
    MPI_Comm_free(&pair);
}

WRONG(communicators_out_of_order)
{
    MPI_Comm first = comm_of_two("communicators_out_of_order"), second = comm_of_two("second");
    if (rank >= 2)
        return;
    CHECK_DEADLOCK(MPI_Barrier(rank == 0 ? second : first));
    MPI_Comm_free(&first);
    MPI_Comm_free(&second);
}

WRONG(disconnect_with_a_receive_pending)
{
    MPI_Request request;
    MPI_Comm pair = comm_of_two("pair");
    if (rank >= 2)
        return;
    if (rank == 0) {
        MPI_Irecv(&value, 1, MPI_INT, 1, 9, pair, &request);
        CHECK_DEADLOCK(MPI_Comm_disconnect(&pair));
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        CHECK_DEADLOCK(receive(0, 0));
    }
    MPI_Comm_free(&pair);
}

/* The budget holds the sends back at first, and they are not to blame. */
WRONG(flood_with_the_wrong_tag)
{
    enum { SENDS = 2000 };
    for (int i = 0; rank == 0 && i < SENDS; i++)
        MPI_Send(NULL, 0, MPI_INT, 1, 8, comm);
    if (rank < 2)
        CHECK_DEADLOCK(receive(other, 7));
    for (int i = 0; rank == 1 && i < SENDS; i++)
        CHECK_EQUAL(receive(0, 8), MPI_SUCCESS);
}

WRONG(nonblocking_collective)
{
    MPI_Request request;
    if (rank == 3) {
        CHECK_DEADLOCK(receive(MPI_ANY_SOURCE, 0));
        return;
    }
    MPI_Ibarrier(comm, &request);
    CHECK_DEADLOCK(MPI_Wait(&request, MPI_STATUS_IGNORE));
}

WRONG(split_without_all)
{
    MPI_Comm part;
    CHECK_DEADLOCK(rank == 0 ? receive(MPI_ANY_SOURCE, 0) : MPI_Comm_split(comm, 0, 0, &part));
}

WRONG(ranks_of_a_part)
{
    MPI_Comm part;
    MPI_Comm_split(comm, rank / 2, 0, &part);
    MPI_Comm_set_name(part, "ranks_of_a_part");
    if (rank >= 2)
        CHECK_DEADLOCK(MPI_Recv(&value, 1, MPI_INT, other - 2, 0, part, MPI_STATUS_IGNORE));
    MPI_Comm_free(&part);
}

/* A window of ranks 0 and 1, or else the null one. */
static MPI_Win window_of_two(const char *name, MPI_Group *others)
{
    MPI_Comm pair = comm_of_two(name);
    MPI_Win win = MPI_WIN_NULL;
    MPI_Group both;
    if (rank >= 2)
        return win;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, pair, &(void *){0}, &win);
    MPI_Win_set_name(win, name);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    MPI_Comm_group(pair, &both);
    if (others)
        MPI_Group_incl(both, 1, &other, others);
    MPI_Group_free(&both);
    MPI_Comm_free(&pair);
    return win;
}

WRONG(locks_out_of_order)
{
    MPI_Win win = window_of_two("locks_out_of_order", NULL);
    if (rank < 2)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
    regroup();
    if (rank < 2)
        CHECK_DEADLOCK(MPI_Win_lock(MPI_LOCK_EXCLUSIVE, other, 0, win));
    regroup();
    if (rank >= 2)
        return;
    CHECK_EQUAL(MPI_Win_unlock(rank, win), MPI_SUCCESS);
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, other, 0, win), MPI_ERR_RMA_SYNC, "earlier wait");
    CHECK_EQUAL(MPI_Win_free(&win), MPI_SUCCESS);
}

WRONG(start_before_post)
{
    MPI_Group others;
    MPI_Win win = window_of_two("start_before_post", &others);
    if (rank >= 2)
        return;
    CHECK_DEADLOCK(MPI_Win_start(others, 0, win));
    MPI_Group_free(&others);
    CHECK_EQUAL(MPI_Win_free(&win), MPI_SUCCESS);
}

WRONG(wait_before_complete)
{
    MPI_Group others;
    MPI_Win win = window_of_two("wait_before_complete", &others);
    if (rank >= 2)
        return;
    MPI_Win_post(others, 0, win);
    CHECK_DEADLOCK(MPI_Win_wait(win));
    MPI_Group_free(&others);
    CHECK_EQUAL(MPI_Win_free(&win), MPI_SUCCESS);
}
