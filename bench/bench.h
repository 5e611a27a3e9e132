/* The benchmarks, as one MPI program. Rank 0 prints. */
#ifndef BENCH_H
#define BENCH_H
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

enum { KIB = 1 << 10, MIB = 1 << 20, LINE_BYTES = 64, BUFFER_BYTES = 16 * MIB };

extern int rank, size;

/* The words after the benchmark's name. They end with NULL. */
extern char **arguments;

/* Ranks 0 and 1, and MPI_COMM_NULL on the others. */
extern MPI_Comm pair;

/* Starts MPI, and sets `rank`, `size` and `pair`. */
void start_job(void);

/* Ends the job, with `what` and the meaning of errno, unless it holds. */
void require(bool holds, const char *what);

/* As calloc, but it ends the job if there is no memory. */
void *zeroed(int count, size_t item_bytes);

/* BUFFER_BYTES each, after touch_buffers. */
extern char *out, *in;
void touch_buffers(void);
void touch_buffers_of(size_t bytes);

/* Does some operations on messages of this length, and returns how many. */
typedef int step_function(int bytes);

extern double least_batch_seconds;

/* Takes steps for this long, or up to about twice that. */
void run_for(MPI_Comm comm, step_function *step, int bytes, double seconds);

/* Steps that take `least_batch_seconds` at least. It runs them, which warms the path up. */
long steps_for_a_batch(MPI_Comm comm, step_function *step, int bytes);

/* The slowest rank's seconds for each operation. */
double time_batch(MPI_Comm comm, step_function *step, int bytes, long steps);

/* The median of several batches. */
double seconds_each(MPI_Comm comm, step_function *step, int bytes);

/* Ways to stay outside MPI. */
void compute_for(double seconds);
void sleep_for(double seconds);

double thread_cpu_seconds(void);

/* Sorts the values. */
double median(double *values, int count);

/* Messages in flight at once in a stream of this length. */
int window_for(int bytes);

/* There and back, between ranks 0 and 1. The sender writes the data, but nobody reads it. */
step_function ping_pong;

/* A window of nonblocking sends from rank 0 to rank 1, each from and to a place of its own. */
step_function stream_window;

void bench_latency(void);
void bench_bandwidth(void);
void bench_rate(void);
void bench_collectives(void);
void bench_files(void);
void bench_one_sided(void);
void bench_layers(void);
void bench_credits(void);
void bench_sparse(void);
void bench_overlap(void);
void bench_model(void);

/* For two ranks. */
void bench_waits(void);
void bench_asleep(void);
void bench_cpu(void);

#endif
