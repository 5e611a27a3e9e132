/* `sluice bench`: runs the benchmark program under this installation's mpiexec. */
#include "base/text.h"
#include "cli/bench_job.h"
#include "cli/study.h"
#include "launch/plan.h"

#include <stdio.h>
#include <string.h>

enum {
    SPARSE_RANKS = 16,
    CREDIT_RANKS = 256,
    CREDIT_ROUNDS = 5,
    CREDIT_SIZES = 16 /* Powers of two up to SL_MAX_RANKS. */
};

enum benchmark {
    LATENCY,
    BANDWIDTH,
    RATE,
    COLLECTIVES,
    ONE_SIDED,
    LAYERS,
    FILES,
    CREDITS,
    SPARSE,
    BENCHMARK_COUNT
};
static const char *const NAMES[] = {"latency", "bandwidth", "rate",    "collectives", "one-sided",
                                    "layers",  "files",     "credits", "sparse",      NULL};

static const struct sl_command *const STUDIES[] = {&sl_overlap_command, &sl_model_command,
                                                   &sl_generate_command, NULL};

#define PROGRAM "libexec/sluice-bench"

struct credit_point {
    double gigabytes_a_second, mib;
};

/* Keeps the best bandwidth and the worst memory. */
static sl_status measure_credits(int ranks, const char *mode, struct credit_point *point)
{
    const char *options[] = {"--bind-to", "none", "-genv", "SLUICE_CREDITS", mode, NULL};
    struct sl_bench_job job = {NAMES[CREDITS], PROGRAM, ranks, options,
                               .arguments = (const char *[]){NAMES[CREDITS], NULL}};
    double figures[2] = {0};
    sl_status status = sl_bench_job_measure(&job, figures, SL_COUNT_OF(figures));
    *point = (struct credit_point){SL_MAX(point->gigabytes_a_second, figures[0]),
                                   SL_MAX(point->mib, figures[1])};
    return status;
}

/* Each round visits every size, so that a slow spell of the machine does not fall on one alone. */
static sl_status run_credits(int most_ranks)
{
    struct credit_point on_demand[CREDIT_SIZES] = {0}, split[CREDIT_SIZES] = {0};
    sl_status status = SL_OK;
    for (int round = 0; round < CREDIT_ROUNDS; round++) {
        for (int i = 0; 2 << i <= most_ranks && status == SL_OK; i++) {
            status = measure_credits(2 << i, "on-demand", &on_demand[i]);
            if (status == SL_OK)
                status = measure_credits(2 << i, "static", &split[i]);
        }
    }
    if (status != SL_OK)
        return status;
    printf("%10s %15s %12s %15s\n", "ranks", "on-demand GB/s", "static GB/s", "MiB a rank");
    for (int i = 0; 2 << i <= most_ranks; i++)
        printf("%10d %15.2f %12.2f %15.2f\n", 2 << i, on_demand[i].gigabytes_a_second,
               split[i].gigabytes_a_second, on_demand[i].mib);
    return SL_OK;
}

/* `ranks` is zero where the user did not say. */
static sl_status run_benchmark(enum benchmark benchmark, int ranks)
{
    printf("# %s\n", NAMES[benchmark]);
    if (benchmark == CREDITS)
        return run_credits(ranks ? ranks : CREDIT_RANKS);
    if (ranks == 0)
        ranks = benchmark == SPARSE ? SPARSE_RANKS : 2;
    return sl_bench_job_run(&(struct sl_bench_job){
        NAMES[benchmark], PROGRAM, ranks, .arguments = (const char *[]){NAMES[benchmark], NULL}});
}

static sl_status read_words(int count, char **words, unsigned *chosen, int64_t *ranks)
{
    for (int i = 0; i < count; i++) {
        int benchmark = sl_find_word(words[i], NAMES);
        if (sl_command_find(STUDIES, words[i]))
            return sl_fail(SL_ERR_ARG, "%s runs alone; see sluice bench %s --help", words[i],
                           words[i]);
        if (benchmark >= 0)
            *chosen |= 1U << benchmark;
        else if (strcmp(words[i], "-n") != 0)
            return sl_fail(SL_ERR_ARG,
                           "there is no benchmark or option '%s'; see sluice bench --help",
                           words[i]);
        else if (++i == count || !sl_parse_integer(words[i], 2, SL_MAX_RANKS, ranks))
            return sl_fail(SL_ERR_ARG, "-n takes a number of ranks from 2 to %d", SL_MAX_RANKS);
    }
    return SL_OK;
}

static sl_status bench(int count, char **words)
{
    unsigned chosen = 0;
    int64_t ranks = 0;
    sl_status status = read_words(count, words, &chosen, &ranks);
    for (enum benchmark benchmark = 0; benchmark < BENCHMARK_COUNT && status == SL_OK; benchmark++)
        if (chosen ? chosen >> benchmark & 1 : benchmark < FILES)
            status = run_benchmark(benchmark, (int)ranks);
    return status;
}

const struct sl_command sl_bench_command = {
    .name = "bench",
    .summary = "Measure this machine: latency, bandwidth, message rate, collectives",
    .help = "Usage: sluice bench [BENCHMARK...] [-n RANKS]\n\n"
            "  latency      one way between two ranks, by message length\n"
            "  bandwidth    of a stream of nonblocking sends\n"
            "  rate         short messages a second\n"
            "  collectives  microseconds a call, on all ranks\n"
            "  one-sided    put, get and fetch-and-add, on allocated memory and on malloc's\n"
            "  files        collective strided writes and reads, in the working directory\n"
            "  layers       MPI's bandwidth over that of the stream layer under it\n"
            "  credits      one pair's bandwidth as the job grows to RANKS (256), with credits on\n"
            "               demand and split evenly, and a rank's memory; it takes minutes\n"
            "  sparse       the sparse allreduce on RANKS (16), against its alternatives\n\n"
            "With none named, it runs all but files, credits and sparse. RANKS is 2 unless given.\n"
            "These run alone, and each has a --help of its own:\n\n"
            "  overlap      how much of a transfer's time is left for computing\n"
            "  model        fits LogGP and an offload model, and keeps them as JSON\n"
            "  generate     bursts of messages at set times, sent by the agent\n\n"
            "Example: sluice bench collectives -n 8\n",
    .subcommands = STUDIES,
    .run = bench,
};
