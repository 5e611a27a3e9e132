/* mpiexec -n RANKS stream_soak [soak SECONDS [SEED [FIRST_ROUND]]] */
#include "stream/soak/soak.h"
#include "support/random.h"

#include <stdio.h>
#include <stdlib.h>

static const double BRIEF_SECONDS = 1, SETTLING_PART = 0.25;

static double argument(int place, double otherwise)
{
    for (int i = 0; i <= place; i++)
        if (!job_arguments[i])
            return otherwise;
    char *rest;
    double value = strtod(job_arguments[place], &rest);
    CHECK(!*rest && value >= 0);
    return value;
}

static void run_round(uint64_t seed, long round)
{
    static void (*const OPERATIONS[])(int step) = {
        begin_messages,   begin_messages, begin_messages,   begin_collective,
        begin_collective, access_window,  begin_file_access};
    watch_round(seed, round);
    start_draws(seed, round);
    for (int step = random_below(&common, MOST_STEPS); step >= 0; step--) {
        OPERATIONS[random_below(&common, sizeof OPERATIONS / sizeof *OPERATIONS)](step);
        dawdle();
    }
    end_round();
}

/* Returns the number of the round that would be next. */
static long run_rounds(uint64_t seed, long round, double seconds)
{
    double end = MPI_Wtime() + seconds;
    for (int goes_on = true; goes_on; round++) {
        run_round(seed, round);
        goes_on = MPI_Wtime() < end;
        MPI_Bcast(&goes_on, 1, MPI_INT, 0, WORLD);
    }
    return round;
}

/* Connections and the requests of short sends are made on first use and kept, which must not pass
 * for a leak. */
static void warm_up(void)
{
    static MPI_Request requests[MOST_PENDING];
    for (int i = 0; i < MOST_PENDING; i++) {
        int distance = i % size;
        MPI_Isend(NULL, 0, MPI_BYTE, (rank + distance) % size, 0, WORLD, &requests[i]);
        MPI_Recv(NULL, 0, MPI_BYTE, (rank + size - distance) % size, 0, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Waitall(MOST_PENDING, requests, MPI_STATUSES_IGNORE);
}

/* No rank counts while another's next round reaches it. */
static struct holdings count_together(void)
{
    /* A freed send ends only once the word that it was received has been read. */
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &(int){0}, MPI_STATUS_IGNORE);
    struct holdings holdings = count_holdings();
    MPI_Barrier(WORLD);
    return holdings;
}

JOB_TEST(soak)
{
    double seconds = argument(0, BRIEF_SECONDS);
    uint64_t seed = (uint64_t)argument(1, 1);
    long first = (long)argument(2, 0);
    watch_round(seed, first);
    warm_up();
    open_windows();
    open_files();
    long settled_at = run_rounds(seed, first, SETTLING_PART * seconds);
    struct holdings settled = count_together();
    long end = run_rounds(seed, settled_at, (1 - SETTLING_PART) * seconds);
    check_growth(settled, count_together(), settled_at - first);
    close_files();
    close_windows();
    stop_watching();
    if (rank == 0)
        printf("%ld rounds\n", end - first);
}
