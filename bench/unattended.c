/* What becomes of operations that a program begins and then leaves alone, between ranks 0 and 1.
 *
 * Each prints lines of a figure and its name. bench/unattended.py sets them beside those of jobs
 * without the agent. */
#include "bench.h"

#include <stdio.h>

enum {
    TRIALS = 7,
    BRIEF_TRIALS = 31,
    ASLEEP_BYTES = 4 * MIB,
    STRIDE_BYTES = 128,
    ATTEMPTS = 2,
    MOST_MESSAGES = BUFFER_BYTES / MIB
};
static const double AWAY_SECONDS = 0.1, ASLEEP_SECONDS = 1, LATE_SECONDS = 0.3,
                    AMPLE_SECONDS = 0.02;

/* Prints the largest value that a rank gives. */
static void report(double value, const char *name, const char *detail)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_MAX, pair);
    if (rank == 0)
        printf("%f %s%s\n", value, name, detail);
}

/* The place-th of several messages of this extent, from rank 0 to rank 1. */
static MPI_Request post(int place, int extent_bytes, int count, MPI_Datatype type)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Isend(out + (ptrdiff_t)place * extent_bytes, count, type, 1, 0, pair, &request);
    else
        MPI_Irecv(in + (ptrdiff_t)place * extent_bytes, count, type, 0, 0, pair, &request);
    return request;
}

/* The receiver's median. With no time away, it is that of the whole transfer. */
static double milliseconds_to_wait(int bytes, void (*pause)(double seconds), int trials)
{
    double seconds[BRIEF_TRIALS];
    for (int trial = 0; trial < trials; trial++) {
        MPI_Barrier(pair);
        double start = MPI_Wtime();
        MPI_Request request = post(0, bytes, bytes, MPI_BYTE);
        if (pause) {
            pause(AWAY_SECONDS);
            start = MPI_Wtime();
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        seconds[trial] = MPI_Wtime() - start;
    }
    return rank == 1 ? 1e3 * median(seconds, trials) : 0;
}

void bench_waits(void)
{
    touch_buffers();
    report(milliseconds_to_wait(16 * MIB, NULL, BRIEF_TRIALS), "ms at once", ", 16 MiB");
    report(milliseconds_to_wait(MIB, NULL, BRIEF_TRIALS), "ms at once", ", 1 MiB");
    report(milliseconds_to_wait(128 * KIB, NULL, BRIEF_TRIALS), "ms at once", ", 128 KiB");
    report(milliseconds_to_wait(16 * MIB, compute_for, TRIALS), "ms after computing", ", 16 MiB");
    report(milliseconds_to_wait(16 * MIB, sleep_for, TRIALS), "ms after sleeping", ", 16 MiB");
}

/* One rank asleep. */

static MPI_Datatype strided;
static MPI_Win win;

typedef MPI_Request begin_function(int attempt);

static MPI_Request begin_contiguous(int attempt)
{
    return post(attempt, ASLEEP_BYTES, ASLEEP_BYTES, MPI_BYTE);
}

static MPI_Request begin_strided(int attempt)
{
    return post(attempt, 2 * ASLEEP_BYTES, 1, strided);
}

static MPI_Request begin_allreduce(int attempt)
{
    MPI_Request request;
    ptrdiff_t offset = (ptrdiff_t)attempt * ASLEEP_BYTES;
    MPI_Iallreduce(out + offset, in + offset, ASLEEP_BYTES / sizeof(int), MPI_INT, MPI_SUM, pair,
                   &request);
    return request;
}

static MPI_Request lock_put_unlock(int attempt)
{
    (void)attempt;
    if (rank == 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win);
        MPI_Put(out, ASLEEP_BYTES, MPI_BYTE, 1, 0, ASLEEP_BYTES, MPI_BYTE, win);
        MPI_Win_unlock(1, win);
    }
    return MPI_REQUEST_NULL;
}

/* The other rank does its part twice: at once, and when the sleeper's agent has long been idle. */
static void report_asleep(int sleeper, begin_function *begin, const char *name)
{
    MPI_Request requests[ATTEMPTS];
    double worst = 0;
    MPI_Barrier(pair);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        double start = MPI_Wtime();
        requests[attempt] = begin(attempt);
        if (rank == sleeper)
            continue;
        MPI_Wait(&requests[attempt], MPI_STATUS_IGNORE);
        double seconds = MPI_Wtime() - start;
        worst = seconds > worst ? seconds : worst;
        sleep_for(LATE_SECONDS);
    }
    if (rank == sleeper)
        sleep_for(ASLEEP_SECONDS);
    MPI_Waitall(ATTEMPTS, requests, MPI_STATUSES_IGNORE);
    report(1e3 * worst, "ms, ", name);
}

void bench_asleep(void)
{
    touch_buffers();
    MPI_Type_vector(2 * ASLEEP_BYTES / STRIDE_BYTES, STRIDE_BYTES / 2, STRIDE_BYTES, MPI_BYTE,
                    &strided);
    MPI_Type_commit(&strided);
    report_asleep(0, begin_contiguous, "receive, sender asleep");
    report_asleep(1, begin_contiguous, "send, receiver asleep");
    report_asleep(0, begin_strided, "strided receive, sender asleep");
    report_asleep(1, begin_strided, "strided send, receiver asleep");
    report_asleep(1, begin_allreduce, "MPI_Iallreduce");
    MPI_Type_free(&strided);

    MPI_Win_create(in, ASLEEP_BYTES, 1, MPI_INFO_NULL, pair, &win);
    report_asleep(1, lock_put_unlock, "lock, put, unlock: created window");
    MPI_Win_free(&win);
    char *allocated;
    MPI_Win_allocate(ASLEEP_BYTES, 1, MPI_INFO_NULL, pair, &allocated, &win);
    report_asleep(1, lock_put_unlock, "lock, put, unlock: allocated window");
    MPI_Win_free(&win);
}

/* Both ranks asleep. */

struct cost {
    double seconds;     /* From the first post to the end of the slower rank's wait. */
    double cpu_seconds; /* Of both application threads, in posting and waiting. */
};

static struct cost cost_of_window(int messages, double asleep_seconds)
{
    double seconds[BRIEF_TRIALS], cpu_seconds[BRIEF_TRIALS];
    for (int trial = 0; trial < BRIEF_TRIALS; trial++) {
        MPI_Request requests[MOST_MESSAGES];
        MPI_Barrier(pair);
        double start = MPI_Wtime(), cpu = -thread_cpu_seconds();
        for (int i = 0; i < messages; i++)
            requests[i] = post(i, MIB, MIB, MPI_BYTE);
        if (asleep_seconds > 0) {
            cpu += thread_cpu_seconds();
            sleep_for(start + asleep_seconds - MPI_Wtime());
            cpu -= thread_cpu_seconds();
        }
        MPI_Waitall(messages, requests, MPI_STATUSES_IGNORE);
        cpu_seconds[trial] = cpu + thread_cpu_seconds();
        seconds[trial] = MPI_Wtime() - start;
    }
    MPI_Allreduce(MPI_IN_PLACE, seconds, BRIEF_TRIALS, MPI_DOUBLE, MPI_MAX, pair);
    MPI_Allreduce(MPI_IN_PLACE, cpu_seconds, BRIEF_TRIALS, MPI_DOUBLE, MPI_SUM, pair);
    return (struct cost){median(seconds, BRIEF_TRIALS), median(cpu_seconds, BRIEF_TRIALS)};
}

static void report_cost(int messages, struct cost cost, const char *pause)
{
    char detail[80];
    snprintf(detail, sizeof detail, ", %d x 1 MiB, %s", messages, pause);
    report(1e6 * cost.cpu_seconds / messages, "us of CPU", detail);
    report(1e-9 * messages * MIB / cost.seconds, "GB/s", detail);
}

void bench_cpu(void)
{
    touch_buffers();
    for (int messages = 1; messages <= MOST_MESSAGES; messages *= MOST_MESSAGES) {
        struct cost at_once = cost_of_window(messages, 0);
        report_cost(messages, at_once, "waiting at once");
        report_cost(messages, cost_of_window(messages, at_once.seconds), "asleep for as long");
        report_cost(messages, cost_of_window(messages, AMPLE_SECONDS), "asleep for 20 ms");
    }
}
