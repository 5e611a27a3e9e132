/* What each call does about a failed rank or a revoked communicator. */
#include "doom.h"
#include "support/job.h"

#include <mpi-ext.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
enum { LONG = 1 << 20 };

static char buffer[LONG];

/* In each scene the last rank dies, and the next has the others. They keep their ranks. */
static MPI_Comm comm;
static int last;

static void check_failed(int code)
{
    char text[64];
    snprintf(text, sizeof text, "rank %d of MPI_COMM_WORLD has failed", last);
    CHECK_ERROR(code, MPIX_ERR_PROC_FAILED, text);
}

static void check_is_last_alone(MPI_Group group, int code)
{
    MPI_Group world;
    int count, world_rank;
    CHECK_EQUAL(code, MPI_SUCCESS);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_size(group, &count);
    CHECK_EQUAL(count, 1);
    MPI_Group_translate_ranks(group, 1, &(int){0}, world, &world_rank);
    CHECK_EQUAL(world_rank, last);
    MPI_Group_free(&world);
    MPI_Group_free(&group);
}

static void die(int signal)
{
    (void)signal;
    raise(SIGKILL);
}

/* The victim has taken a cell of rank 0's inbox when its copying hits a page that is not there. */
static void a_half_written_message_is_passed_over(void)
{
    if (rank == last) {
        char *pages = mmap(NULL, 2 * LONG, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        mprotect(pages + LONG, LONG, PROT_NONE);
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = die}, NULL);
        MPI_Send(pages + LONG - 1000, 2000, MPI_BYTE, 0, 0, comm);
        die(0);
    }
    check_failed(MPI_Recv(buffer, 2000, MPI_BYTE, last, 0, comm, MPI_STATUS_IGNORE));
    buffer[2999] = (char)rank;
    if (rank > 0)
        CHECK_EQUAL(MPI_Send(buffer, 3000, MPI_BYTE, 0, 0, comm), MPI_SUCCESS);
    for (int sender = 1; sender < last && rank == 0; sender++) {
        MPI_Recv(buffer, 3000, MPI_BYTE, sender, 0, comm, MPI_STATUS_IGNORE);
        CHECK_EQUAL(buffer[2999], sender);
    }
}

static void transfers_with_the_dead_fail(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int word = 0, flag;
    if (rank == last) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        MPI_Issend(buffer, LONG, MPI_BYTE, 0, 1, comm, requests);
        MPI_Ssend(&(int){7}, 1, MPI_INT, 0, 2, comm);
        MPI_Send(&(int){8}, 1, MPI_INT, 0, 1, comm);
        MPI_Ssend(NULL, 0, MPI_INT, 0, 3, comm);
        die(0);
    }
    if (rank != 0)
        return;
    MPI_Issend(&flag, 1, MPI_INT, last, 9, comm, &requests[0]);
    MPI_Irecv(&flag, 1, MPI_INT, last, 9, comm, &requests[1]);
    MPI_Send(NULL, 0, MPI_INT, last, 0, comm);
    CHECK_EQUAL(MPI_Recv(&word, 1, MPI_INT, last, 2, comm, MPI_STATUS_IGNORE), MPI_SUCCESS);
    MPI_Recv(NULL, 0, MPI_INT, last, 3, comm, MPI_STATUS_IGNORE);
    check_failed(MPI_Probe(last, 9, comm, MPI_STATUS_IGNORE));
    CHECK_EQUAL(MPI_Waitall(2, requests, statuses), MPI_ERR_IN_STATUS);
    for (int i = 0; i < 2; i++)
        CHECK_ERROR(statuses[i].MPI_ERROR, MPIX_ERR_PROC_FAILED, "");

    /* The body of the first is lost, and the second must not take its place. */
    check_failed(MPI_Recv(buffer, LONG, MPI_BYTE, last, 1, comm, MPI_STATUS_IGNORE));
    CHECK_EQUAL(MPI_Recv(&word, 1, MPI_INT, last, 1, comm, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK_EQUAL(word, 8);
    check_failed(MPI_Send(&word, 1, MPI_INT, last, 0, comm));
    check_failed(MPI_Iprobe(last, 0, comm, &flag, MPI_STATUS_IGNORE));
    check_failed(MPI_Sendrecv(&word, 1, MPI_INT, last, 0, NULL, 0, MPI_INT, MPI_PROC_NULL, 0, comm,
                              MPI_STATUS_IGNORE));
}

static void wildcards_wait_for_an_acknowledgement(void)
{
    MPI_Request request;
    MPI_Status status;
    MPI_Group failed;
    int word = 0, flag, count;
    if (rank == last)
        die(0);
    if (rank == 1) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        MPI_Send(&(int){5}, 1, MPI_INT, 0, 0, comm);
    }
    if (rank != 0)
        return;
    MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, &request);
    CHECK_ERROR(MPI_Waitany(1, &request, &count, &status), MPIX_ERR_PROC_FAILED_PENDING, "failed");
    CHECK_ERROR(MPI_Wait(&request, &status), MPIX_ERR_PROC_FAILED_PENDING, "failed");
    CHECK_ERROR(MPI_Test(&request, &flag, &status), MPIX_ERR_PROC_FAILED_PENDING, "failed");
    CHECK(!flag && request != MPI_REQUEST_NULL);
    check_failed(MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 1, comm, &status));

    MPIX_Comm_failure_get_acked(comm, &failed);
    CHECK(failed == MPI_GROUP_EMPTY);
    int code = MPIX_Comm_get_failed(comm, &failed);
    check_is_last_alone(failed, code);
    CHECK_ERROR(MPIX_Comm_ack_failed(comm, -1, &count), MPI_ERR_ARG, "negative");
    MPIX_Comm_ack_failed(comm, 0, &count);
    CHECK_EQUAL(count, 0);
    MPIX_Comm_ack_failed(comm, 99, &count);
    CHECK_EQUAL(count, 1);
    code = MPIX_Comm_failure_get_acked(comm, &failed);
    check_is_last_alone(failed, code);

    MPI_Send(NULL, 0, MPI_INT, 1, 0, comm);
    CHECK_EQUAL(MPI_Wait(&request, &status), MPI_SUCCESS);
    CHECK(word == 5 && status.MPI_SOURCE == 1);
}

/* Agreement completes on every rank, so the victim's death spoils no call before it. */
static void die_after_all_are_here(MPI_Comm together)
{
    MPIX_Comm_agree(together, &(int){1});
    if (rank == last)
        die(0);
}

static void collectives_fail_without_a_revocation(void)
{
    MPI_Request request;
    MPI_Group all, living;
    MPI_Comm made;
    int sum, flag = ~(1 << rank);
    for (int i = 0; i < 20; i++)
        MPI_Barrier(comm);
    die_after_all_are_here(comm);
    MPI_Iallreduce(MPI_IN_PLACE, buffer, LONG, MPI_BYTE, MPI_BOR, comm, &request);
    check_failed(MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, comm));
    check_failed(MPI_Wait(&request, MPI_STATUS_IGNORE));
    check_failed(MPI_Bcast(&sum, 1, MPI_INT, 0, comm));
    check_failed(MPI_Comm_dup(comm, &made));

    if (rank > 0)
        MPIX_Comm_failure_ack(comm);
    check_failed(MPIX_Comm_agree(comm, &flag));
    CHECK_EQUAL(flag, ~((1 << last) - 1));
    MPIX_Comm_failure_ack(comm);
    CHECK_EQUAL(MPIX_Comm_agree(comm, &flag), MPI_SUCCESS);

    MPI_Comm_group(comm, &all);
    MPI_Group_excl(all, 1, &last, &living);
    CHECK_EQUAL(MPI_Comm_create_group(comm, living, 0, &made), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Barrier(made), MPI_SUCCESS);
    MPI_Comm_free(&made);
    MPI_Group_free(&living);
    MPI_Group_free(&all);
}

static void an_intercommunicator_agrees_and_shrinks(void)
{
    MPI_Comm side, inter, shrunk;
    int flag = ~(1 << rank), remote_size, heard = -1;
    MPI_Comm_split(comm, rank > 0, 0, &side);
    MPI_Intercomm_create(side, 0, comm, rank == 0, 0, &inter);
    die_after_all_are_here(inter);
    check_failed(MPIX_Comm_agree(inter, &flag));
    CHECK_EQUAL(flag, rank > 0 ? ~1 : ~((1 << last) - 2));
    CHECK_EQUAL(MPIX_Comm_shrink(inter, &shrunk), MPI_SUCCESS);
    MPI_Comm_remote_size(shrunk, &remote_size);
    CHECK_EQUAL(remote_size, rank > 0 ? 1 : last - 1);
    CHECK_EQUAL(MPI_Allreduce(&(int){1}, &heard, 1, MPI_INT, MPI_SUM, shrunk), MPI_SUCCESS);
    CHECK_EQUAL(heard, remote_size);
    MPI_Comm_free(&shrunk);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&side);
}

static void shrink(void)
{
    MPI_Comm survivors;
    int count;
    CHECK_EQUAL(MPIX_Comm_shrink(comm, &survivors), MPI_SUCCESS);
    if (comm != WORLD)
        MPI_Comm_free(&comm);
    comm = survivors;
    MPI_Comm_size(comm, &count);
    CHECK_EQUAL(count, last--);
}

JOB_TEST(each_call_tells_of_a_failure)
{
    static void (*const SCENES[])(void) = {
        a_half_written_message_is_passed_over, transfers_with_the_dead_fail,
        wildcards_wait_for_an_acknowledgement, collectives_fail_without_a_revocation,
        an_intercommunicator_agrees_and_shrinks};
    job_return_errors();
    comm = WORLD;
    last = size - 1;
    for (size_t i = 0; i < sizeof SCENES / sizeof *SCENES; i++) {
        SCENES[i]();
        shrink();
        /* Or the next victim could die before a slow rank has voted. */
        MPIX_Comm_agree(comm, &(int){1});
    }
    MPI_Comm_free(&comm);
    doom_finish(0);
}

static void check_revoked(int code)
{
    CHECK_ERROR(code, MPIX_ERR_REVOKED, "revoke");
}

static void wait_until_revoked(void)
{
    if (rank == 1)
        check_revoked(MPI_Recv(NULL, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE));
    else if (rank == 2)
        check_revoked(MPI_Ssend(buffer, LONG, MPI_BYTE, 1, 1, comm));
    else if (rank == 3)
        check_revoked(MPI_Probe(MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE));
    else
        check_revoked(MPI_Barrier(comm));
}

JOB_TEST(a_revocation_ends_all_that_waits)
{
    MPI_Comm fresh;
    MPI_Request request;
    int flag = 6 | 1 << (rank + 3);
    job_return_errors();
    MPI_Comm_dup(WORLD, &comm);
    for (int i = 0; i < 20; i++)
        MPI_Barrier(comm);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        MPI_Ibarrier(comm, &request);
        usleep(10000);
        CHECK_EQUAL(MPIX_Comm_revoke(comm), MPI_SUCCESS);
        check_revoked(MPI_Wait(&request, MPI_STATUS_IGNORE));
    } else {
        wait_until_revoked();
    }
    check_revoked(MPI_Send(&flag, 1, MPI_INT, 0, 0, comm));
    check_revoked(MPI_Bsend(&flag, 1, MPI_INT, 0, 0, comm));
    MPI_Issend(&flag, 1, MPI_INT, 0, 0, comm, &request);
    MPI_Cancel(&request);
    check_revoked(MPI_Wait(&request, MPI_STATUS_IGNORE));
    check_revoked(MPI_Bcast(&flag, 1, MPI_INT, 0, comm));
    CHECK_EQUAL(MPIX_Comm_agree(comm, &flag), MPI_SUCCESS);
    CHECK_EQUAL(flag, 6);
    CHECK_EQUAL(MPIX_Comm_shrink(comm, &fresh), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Allreduce(&(int){1}, &flag, 1, MPI_INT, MPI_SUM, fresh), MPI_SUCCESS);
    CHECK_EQUAL(flag, size);
    MPI_Comm_free(&fresh);
    MPI_Comm_free(&comm);
}

static bool is_filled_with(char value)
{
    return buffer[0] == value && memcmp(buffer, buffer + 1, LONG - 1) == 0;
}

/* One side stays away, so that the other copies for it, while the third rank revokes. */
static void race_with_revocation(int round)
{
    enum { SENT = 1, TAKEN_BACK };
    MPI_Request request = MPI_REQUEST_NULL;
    memset(buffer, rank == 0 ? SENT : 0, LONG);
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Isend(buffer, LONG, MPI_BYTE, 1, 0, comm, &request);
    else if (rank == 1)
        MPI_Irecv(buffer, LONG, MPI_BYTE, 0, 0, comm, &request);
    usleep((useconds_t)(rank == 2 ? round * 20 : rank == round % 2 ? 1000 : 0));
    if (rank == 2)
        MPIX_Comm_revoke(comm);
    int code = MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (code != MPI_SUCCESS)
        check_revoked(code);
    CHECK(rank != 1 || code != MPI_SUCCESS || is_filled_with(SENT));
    memset(buffer, TAKEN_BACK, LONG);
    MPI_Barrier(WORLD);
    CHECK(is_filled_with(TAKEN_BACK));
}

JOB_TEST(no_peer_touches_a_buffer_that_a_revocation_has_given_back)
{
    job_return_errors();
    for (int round = 0; round < 30; round++) {
        MPI_Comm_dup(WORLD, &comm);
        race_with_revocation(round);
        MPI_Comm_free(&comm);
    }
}

static int prepare_replicated(const char *replicas, int64_t index)
{
    MPI_Info info;
    MPI_Request request;
    int sum = 0;
    MPI_Info_create(&info);
    MPI_Info_set(info, "sluice_sparse_replicas", replicas);
    int code = MPIX_Sparse_allreduce_init(&(int){1}, &index, 1, &sum, &index, 1, MPI_INT, MPI_SUM,
                                          WORLD, info, &request);
    MPI_Info_free(&info);
    return code != MPI_SUCCESS ? code : MPI_Request_free(&request);
}

JOB_TEST(replicas_must_fit_and_be_alike)
{
    job_return_errors();
    CHECK_EQUAL(prepare_replicated(" 3", 5), MPI_SUCCESS);
    CHECK_ERROR(prepare_replicated("4", 5), MPI_ERR_INFO_VALUE, "divides");
    CHECK_ERROR(prepare_replicated("2", rank == 4), MPI_ERR_NOT_SAME, "replicas of rank 1 differ");
}

JOB_TEST(a_window_cannot_lose_a_member)
{
    MPI_Win win;
    int *base;
    job_return_errors();
    MPI_Win_allocate(sizeof *base, 1, MPI_INFO_NULL, WORLD, &base, &win);
    last = size - 1;
    if (rank == last)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    die_after_all_are_here(WORLD);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    CHECK(false);
}

/* tests/launch/hosts_test.py cuts the link. The digest is the number of survivors. */
JOB_TEST(survivors_go_on_without_a_silent_host)
{
    int count;
    job_return_errors();
    MPI_Barrier(WORLD);
    puts("ready");
    fflush(stdout);
    while (MPI_Allreduce(MPI_IN_PLACE, buffer, LONG, MPI_BYTE, MPI_BOR, WORLD) == MPI_SUCCESS)
        usleep(10000);
    CHECK_EQUAL(MPIX_Comm_shrink(WORLD, &comm), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Allreduce(&(int){1}, &count, 1, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
    MPI_Comm_free(&comm);
    doom_finish((uint64_t)count);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
