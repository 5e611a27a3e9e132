/* Host availability by the method of Sandia's MPI benchmarks. It has no clock and sends nothing. */
#ifndef BENCH_SANDIA_H
#define BENCH_SANDIA_H
#include <stdbool.h>

/* Seconds, of a loop that posts a transfer, works and waits. */
struct loop_times {
    double loop;
    double work;  /* The same work with no transfer. */
    double calls; /* The post and the wait. */
    double agent; /* Of its CPU. */
};

/* Times the loop with work that should take about this long. A timing that `counts` may be the
 * result, and deserves more care. */
typedef struct loop_times loop_timer(double work_seconds, bool counts);

/* Availability is 1 - overhead / transfer. */
struct overlap {
    double transfer, overhead, agent;
};

/* Adds work until the loop takes half as long again as the transfer alone. What the loop then takes
 * beyond the work is the overhead. */
struct overlap find_overlap(loop_timer *time_loop);

#endif
