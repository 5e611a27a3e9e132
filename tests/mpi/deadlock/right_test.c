/* Correct programs on four ranks that look deadlocked to a careless eye. The threshold is a
 * millisecond and errors are fatal, so a false proof ends the job. */
#include "mpi/deadlock/pause.h"
#include "support/job.h"
#include "support/random.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SLOW_MS = 40 };

int job_thread_level(void)
{
    return MPI_THREAD_MULTIPLE;
}

static void send_to(int dest)
{
    MPI_Send(&rank, 1, MPI_INT, dest, 0, WORLD);
}

static int receive_from(int source)
{
    int value;
    MPI_Recv(&value, 1, MPI_INT, source, 0, WORLD, MPI_STATUS_IGNORE);
    return value;
}

/* Ranks 0 and 1 each wait for the other, but rank 0 would be content with the slow rank 3. */
static void wait_on_each_other(void (*wait_for_1_or_3)(void))
{
    if (rank == 0) {
        wait_for_1_or_3();
        send_to(1);
    } else if (rank == 1) {
        CHECK_EQUAL(receive_from(0), 0);
    } else if (rank == 3) {
        pause_for_ms(SLOW_MS);
        send_to(0);
    }
}

static void receive_from_any(void)
{
    CHECK_EQUAL(receive_from(MPI_ANY_SOURCE), 3);
}

static void wait_for_either(void)
{
    int values[2], index;
    MPI_Request requests[2];
    MPI_Irecv(&values[0], 1, MPI_INT, 1, 0, WORLD, &requests[0]);
    MPI_Irecv(&values[1], 1, MPI_INT, 3, 0, WORLD, &requests[1]);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    CHECK_EQUAL(index, 1);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
}

JOB_TEST(a_wildcard_has_a_slow_source)
{
    wait_on_each_other(receive_from_any);
}

JOB_TEST(a_wait_for_any_has_a_slow_source)
{
    wait_on_each_other(wait_for_either);
}

/* A rank that is blocked on rank 3 passes the slow rank's part on to it meanwhile. */
JOB_TEST(a_blocked_rank_forwards_a_collective)
{
    for (int forwarder = 1; forwarder < 3; forwarder++) {
        int value = rank;
        MPI_Request request;
        if (rank == 0)
            pause_for_ms(SLOW_MS);
        MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD, &request);
        if (rank == forwarder)
            receive_from(3);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (rank == 3)
            send_to(forwarder);
        CHECK_EQUAL(value, 6);
    }
}

/* The lock's target waits for the rank that wants it, and a third rank holds it. */
JOB_TEST(a_slow_rank_holds_the_lock)
{
    MPI_Win win;
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &(void *){0}, &win);
    if (rank == 2)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
    MPI_Barrier(WORLD);
    if (rank == 0) {
        CHECK_EQUAL(receive_from(1), 1);
    } else if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Win_unlock(0, win);
        send_to(0);
    } else if (rank == 2) {
        pause_for_ms(SLOW_MS);
        MPI_Win_unlock(0, win);
    }
    MPI_Win_free(&win);
}

/* A child stops rank 1 while it is blocked, as a debugger would, and lets it go on later. */
JOB_TEST(a_rank_is_stopped_with_a_message_on_its_way)
{
    pid_t stopper = rank == 1 ? fork() : -1;
    if (stopper == 0) {
        pause_for_ms(SLOW_MS / 2);
        kill(getppid(), SIGSTOP);
        pause_for_ms(2L * SLOW_MS);
        _exit(kill(getppid(), SIGCONT));
    }
    if (rank == 0) {
        pause_for_ms(SLOW_MS);
        send_to(1);
        CHECK_EQUAL(receive_from(1), 1);
    } else if (rank == 1) {
        CHECK_EQUAL(receive_from(0), 0);
        send_to(0);
        CHECK_EQUAL(waitpid(stopper, NULL, 0), stopper);
    }
}

/* Rank 0 waits for rank 1, which polls for the slow rank 3. */
JOB_TEST(a_rank_polls)
{
    if (rank == 0) {
        CHECK_EQUAL(receive_from(1), 1);
    } else if (rank == 1) {
        for (int has_come = 0; !has_come; pause_for_ms(1)) {
            MPI_Iprobe(3, 0, WORLD, &has_come, MPI_STATUS_IGNORE);
        }
        CHECK_EQUAL(receive_from(3), 3);
        send_to(0);
    } else if (rank == 3) {
        pause_for_ms(SLOW_MS);
        send_to(1);
    }
}

static void *send_late(void *unused)
{
    pause_for_ms(SLOW_MS);
    send_to(1);
    return unused;
}

JOB_TEST(a_thread_that_has_never_called_sends)
{
    pthread_t thread = pthread_self();
    if (rank == 0)
        pthread_create(&thread, NULL, send_late, NULL);
    CHECK_EQUAL(receive_from((rank + size - 1) % size), (rank + size - 1) % size);
    if (rank == 0)
        pthread_join(thread, NULL);
    else
        send_to((rank + 1) % size);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): MPI fixes the signature. */
static void add_slowly(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)count, (void)type;
    pause_for_ms(SLOW_MS / 4);
    *(int *)inout += *(int *)in;
}

JOB_TEST(an_operation_is_slow)
{
    MPI_Op op;
    MPI_Request request;
    int value = rank;
    MPI_Op_create(add_slowly, 1, &op);
    MPI_Iallreduce(MPI_IN_PLACE, &value, 1, MPI_INT, op, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Op_free(&op);
    CHECK_EQUAL(value, 6);
}

/* All ranks wait but the one that the message is on its way to. An argument gives more hops. */
JOB_TEST(a_message_is_always_in_flight)
{
    uint64_t seed = 1;
    long hops = job_arguments[0] ? strtol(job_arguments[0], NULL, 10) : 60;
    for (int hop = 0, holder = 0; hop < hops; hop++) {
        int next = (holder + 1 + random_below(&seed, size - 1)) % size;
        int pause_ms = random_below(&seed, 6), is_wild = random_below(&seed, 2);
        if (rank == holder) {
            pause_for_ms(pause_ms);
            MPI_Ssend(&hop, 1, MPI_INT, next, hop, WORLD);
        } else if (rank == next) {
            int value;
            MPI_Recv(&value, 1, MPI_INT, is_wild ? MPI_ANY_SOURCE : holder, hop, WORLD,
                     MPI_STATUS_IGNORE);
            CHECK_EQUAL(value, hop);
        }
        holder = next;
    }
}

/* ThreadSanitizer has a thread of its own, which for all that a proof knows may yet receive. */
#ifndef __SANITIZE_THREAD__

/* The budget is at its ceiling, so only the proof of a cycle can raise it. */
static void send_round_the_ring_first(int count, int bytes)
{
    char *data = calloc((size_t)bytes + 1, 1);
    for (int i = 0; i < count; i++) {
        *data = (char)i;
        MPI_Send(data, bytes, MPI_CHAR, (rank + 1) % size, 0, WORLD);
    }
    for (int i = 0; i < count; i++) {
        MPI_Recv(data, bytes, MPI_CHAR, (rank + size - 1) % size, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(bytes == 0 || *data == (char)i);
    }
    free(data);
}

JOB_TEST(a_ring_of_long_sends_relies_on_buffering)
{
    send_round_the_ring_first(2, 1 << 20);
}

JOB_TEST(a_ring_of_short_sends_runs_out_of_payload)
{
    send_round_the_ring_first(100, 4096);
}

JOB_TEST(a_ring_of_empty_sends_runs_out_of_envelopes)
{
    send_round_the_ring_first(5000, 0);
}

#endif
