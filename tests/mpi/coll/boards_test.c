/* Collectives while boards come and go, and while ranks run far ahead of each other. */
#include "mpi/coll/trial.h"
#include "support/random.h"

#include <pthread.h>
#include <unistd.h>

/* More than a rank has boards. */
enum { COMM_COUNT = 12 };

int job_thread_level(void)
{
    return MPI_THREAD_MULTIPLE;
}

/* Draws the same on every member that has the same seed. */
static void run_random_trial(enum collective collective, MPI_Comm comm, uint64_t *seed)
{
    struct trial trial = {.collective = collective, .salt = random_next(seed)};
    MPI_Comm_size(comm, &trial.size);
    int root = random_below(seed, 1 << 20) % trial.size;
    trial.root = has_root(collective) ? root : 0;
    trial.unit_words = random_below(seed, 20) ? random_below(seed, 9) : random_below(seed, 3000);
    trial.in_place = random_below(seed, 2);
    run_trial(&trial, comm);
}

static void run_any_trial(MPI_Comm comm, uint64_t *seed)
{
    run_random_trial((enum collective)random_below(seed, COLLECTIVE_COUNT), comm, seed);
}

/* Parts of the world that overlap, so that members have different boards free. */
static MPI_Comm new_random_comm(uint64_t *seed)
{
    MPI_Comm comm;
    uint64_t own_seed = random_next(seed) + (uint64_t)rank;
    MPI_Comm_split(WORLD, random_below(&own_seed, 4) == 0, random_below(&own_seed, size), &comm);
    return comm;
}

JOB_TEST(more_communicators_than_boards_come_and_go)
{
    uint64_t seed = 1;
    MPI_Comm comms[COMM_COUNT];
    for (int i = 0; i < COMM_COUNT; i++) {
        comms[i] = new_random_comm(&seed);
        warm_up(comms[i]);
    }
    for (int step = 0; step < 1500; step++) {
        MPI_Comm *comm = &comms[random_below(&seed, COMM_COUNT)];
        run_any_trial(*comm, &seed);
        if (random_below(&seed, 40) == 0) {
            MPI_Comm_free(comm);
            *comm = new_random_comm(&seed);
        }
    }
    for (int i = 0; i < COMM_COUNT; i++)
        MPI_Comm_free(&comms[i]);
}

/* The root may be using its board for another communicator before a slow member has read it. */
JOB_TEST(a_board_is_reused_straight_after_a_broadcast)
{
    MPI_Comm others = MPI_COMM_NULL;
    MPI_Comm_split(WORLD, rank == size - 1, 0, &others);
    for (int round = 0; round < 10; round++) {
        MPI_Comm first, second;
        uint64_t seed = (uint64_t)round;
        MPI_Comm_dup(WORLD, &first);
        MPI_Comm_dup(others, &second);
        warm_up(first);
        if (rank == size - 1)
            usleep(5000);
        run_trial(
            &(struct trial){
                .collective = BCAST, .size = size, .unit_words = 1 + 100 * round, .salt = seed},
            first);
        MPI_Comm_free(&first);
        warm_up(second);
        for (int i = 0; i < 20; i++)
            run_random_trial(BCAST, second, &seed);
        MPI_Comm_free(&second);
    }
    MPI_Comm_free(&others);
}

/* Nothing in these makes a sender wait for the receivers. */
JOB_TEST(rooted_collectives_run_back_to_back_with_a_slow_rank)
{
    static const enum collective rooted[] = {BCAST, GATHER, SCATTER, REDUCE};
    uint64_t seed = 2;
    for (int burst = 0; burst < 24; burst++) {
        if (rank == burst / 4 % size)
            usleep(2000);
        for (int i = 0; i < 60; i++) {
            struct trial trial = {.collective = rooted[burst % 4],
                                  .size = size,
                                  .unit_words = 1 + i % 3 * 40,
                                  .salt = random_next(&seed)};
            run_trial(&trial, WORLD);
        }
        for (int i = 0; i < 20; i++)
            run_random_trial(rooted[random_below(&seed, 4)], WORLD, &seed);
    }
}

/* Long data and the exchanges of a pair use other sheets than the rest. */
JOB_TEST(long_and_short_collectives_follow_each_other)
{
    static const enum collective kinds[] = {BCAST, BCAST, ALLREDUCE, ALLGATHER, REDUCE};
    static const int lengths[] = {1, 20, 3000, 20000, 140000};
    uint64_t seed = 3;
    for (int i = 0; i < (size == 2 ? 80 : 10); i++) {
        struct trial trial = {.collective = kinds[random_below(&seed, 5)],
                              .size = size,
                              .unit_words = lengths[random_below(&seed, 5)],
                              .salt = random_next(&seed)};
        run_trial(&trial, WORLD);
    }
}

JOB_TEST(no_rank_leaves_a_barrier_before_the_last_arrives)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    for (int round = 0; round < 20; round++) {
        if (rank == round % size)
            usleep(1000);
        double arrival = MPI_Wtime();
        MPI_Barrier(comm);
        double departure = MPI_Wtime();
        MPI_Allreduce(MPI_IN_PLACE, &arrival, 1, MPI_DOUBLE, MPI_MAX, WORLD);
        CHECK(departure >= arrival);
    }
    MPI_Comm_free(&comm);
}

struct worker {
    pthread_t thread;
    MPI_Comm comm;
    uint64_t seed;
};

static void *work(void *argument)
{
    struct worker *worker = argument;
    for (int round = 0; round < 10; round++) {
        MPI_Comm copy;
        MPI_Comm_dup(worker->comm, &copy);
        for (int i = 0; i < 30; i++)
            run_any_trial(copy, &worker->seed);
        MPI_Comm_free(&copy);
    }
    return NULL;
}

JOB_TEST(threads_make_and_use_communicators_at_once)
{
    enum { WORKER_COUNT = 3 };
    struct worker workers[WORKER_COUNT];
    for (int i = 0; i < WORKER_COUNT; i++) {
        workers[i].seed = (uint64_t)i;
        MPI_Comm_dup(WORLD, &workers[i].comm);
        CHECK_EQUAL(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < WORKER_COUNT; i++) {
        pthread_join(workers[i].thread, NULL);
        MPI_Comm_free(&workers[i].comm);
    }
}
