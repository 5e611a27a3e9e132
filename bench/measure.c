#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

enum { BATCHES = 7 };

int rank, size;
MPI_Comm pair;
char *out, *in;
double least_batch_seconds = 0.005;

void start_job(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, rank < 2 ? 0 : MPI_UNDEFINED, rank, &pair);
}

void require(bool holds, const char *what)
{
    if (holds)
        return;
    perror(what);
    exit(EXIT_FAILURE);
}

void *zeroed(int count, size_t item_bytes)
{
    void *memory = calloc((size_t)count + 1, item_bytes);
    require(memory, "memory for the benchmark");
    return memory;
}

void touch_buffers_of(size_t bytes)
{
    out = malloc(bytes);
    in = malloc(bytes);
    require(out && in, "memory for the buffers");
    /* Not zeros, which the compiler may leave to the kernel's one shared page. */
    memset(out, 1, bytes);
    memset(in, 1, bytes);
}

void touch_buffers(void)
{
    touch_buffers_of(BUFFER_BYTES);
}

static double run_batch(MPI_Comm comm, step_function *step, int bytes, long steps, long *operations)
{
    *operations = 0;
    MPI_Barrier(comm);
    double seconds = -MPI_Wtime();
    for (long i = 0; i < steps; i++)
        *operations += step(bytes);
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, comm);
    return seconds;
}

void run_for(MPI_Comm comm, step_function *step, int bytes, double seconds)
{
    for (long steps = 1, operations; seconds > 0; steps *= 2)
        seconds -= run_batch(comm, step, bytes, steps, &operations);
}

long steps_for_a_batch(MPI_Comm comm, step_function *step, int bytes)
{
    long steps = 1, operations;
    /* Twice, because the first batch of a length may be slow for its page faults alone. */
    for (int pass = 0; pass < 2; pass++)
        while (run_batch(comm, step, bytes, steps, &operations) < least_batch_seconds)
            steps *= 2;
    return steps;
}

double time_batch(MPI_Comm comm, step_function *step, int bytes, long steps)
{
    long operations;
    double seconds = run_batch(comm, step, bytes, steps, &operations);
    return seconds / (double)operations;
}

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void compute_for(double seconds)
{
    for (double end = seconds_on(CLOCK_MONOTONIC) + seconds; seconds_on(CLOCK_MONOTONIC) < end;)
        continue;
}

void sleep_for(double seconds)
{
    if (seconds <= 0)
        return;
    /* By default the kernel may add 50 us. */
    prctl(PR_SET_TIMERSLACK, 1UL);
    time_t whole = (time_t)seconds;
    nanosleep(&(struct timespec){whole, (long)(1e9 * (seconds - (double)whole))}, NULL);
    prctl(PR_SET_TIMERSLACK, 0UL);
}

double thread_cpu_seconds(void)
{
    return seconds_on(CLOCK_THREAD_CPUTIME_ID);
}

static int ascending(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, ascending);
    return values[count / 2];
}

double seconds_each(MPI_Comm comm, step_function *step, int bytes)
{
    long steps = steps_for_a_batch(comm, step, bytes);
    double seconds[BATCHES];
    for (int i = 0; i < BATCHES; i++)
        seconds[i] = time_batch(comm, step, bytes, steps);
    return median(seconds, BATCHES);
}
