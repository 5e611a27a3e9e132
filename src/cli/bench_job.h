/* Running a benchmark program under this installation's mpiexec. */
#ifndef SL_CLI_BENCH_JOB_H
#define SL_CLI_BENCH_JOB_H
#include "base/status.h"

/* Each list ends with NULL, or is NULL. */
struct sl_bench_job {
    const char *name;    /* Of the benchmark, for messages. */
    const char *program; /* Within the installation. */
    int ranks;
    const char *const *options; /* Of mpiexec. */
    const char *const *arguments;
    const char *const *sizes; /* More arguments. */
};

/* The job prints where the caller does. */
sl_status sl_bench_job_run(const struct sl_bench_job *job);

/* The job must print just so many numbers. */
sl_status sl_bench_job_measure(const struct sl_bench_job *job, double *numbers, int count);

#endif
