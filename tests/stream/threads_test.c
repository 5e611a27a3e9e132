/* Threads that take the engine from each other. */
#include "support/pattern.h"

#include <pthread.h>
#include <time.h>

enum { THREADS = 4, ROUNDS = 300 };

int job_thread_level(void)
{
    return MPI_THREAD_MULTIPLE;
}

static void run_threads(int count, void *(*run)(void *))
{
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < count; i++) {
        numbers[i] = i;
        CHECK(pthread_create(&threads[i], NULL, run, &numbers[i]) == 0);
    }
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* Even threads send to the next rank's odd ones, and get an answer. */
static void *play(void *argument)
{
    int thread = *(int *)argument, is_main;
    int partner = thread % 2 ? (rank + size - 1) % size : (rank + 1) % size;
    MPI_Is_thread_main(&is_main);
    CHECK(!is_main);
    for (int round = 0; round < ROUNDS; round++) {
        int bytes = round % 50 ? round : 200000;
        for (int turn = 0; turn < 2; turn++) {
            if (turn == thread % 2)
                pattern_send(round, bytes, partner, thread);
            else
                pattern_receive(round, bytes, partner, thread ^ 1);
        }
    }
    return NULL;
}

JOB_TEST(threads_exchange_messages_at_once)
{
    int level;
    MPI_Query_thread(&level);
    CHECK_EQUAL(level, MPI_THREAD_MULTIPLE);
    run_threads(THREADS, play);
}

static void *visit_often(void *unused)
{
    for (int i = 0; i < 500; i++) {
        pattern_send(i, 8, rank, 0);
        pattern_receive(i, 8, rank, 0);
    }
    return unused;
}

JOB_TEST(a_favoured_thread_may_end)
{
    for (int i = 0; i < 10; i++) {
        run_threads(1, visit_often);
        visit_often(NULL);
    }
}

static MPI_Request hopeless;

static void *wait_or_cancel(void *argument)
{
    MPI_Request request = hopeless;
    if (*(int *)argument == 0) {
        MPI_Status status;
        int cancelled;
        MPI_Wait(&request, &status);
        MPI_Test_cancelled(&status, &cancelled);
        CHECK(cancelled);
    } else {
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
        MPI_Cancel(&request);
    }
    return NULL;
}

JOB_TEST(a_cancel_wakes_the_thread_that_waits)
{
    MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 77, WORLD, &hopeless);
    run_threads(2, wait_or_cancel);
}

static MPI_Comm comms[THREADS];

static void *reduce_often(void *argument)
{
    int thread = *(int *)argument;
    for (int round = 0; round < ROUNDS; round++) {
        int sum, mine = round * thread;
        MPI_Allreduce(&mine, &sum, 1, MPI_INT, MPI_SUM, comms[thread]);
        CHECK_EQUAL(sum, mine * size);
    }
    return NULL;
}

JOB_TEST(threads_run_collectives_on_their_own_communicators)
{
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(WORLD, &comms[i]);
    run_threads(THREADS, reduce_often);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&comms[i]);
}
