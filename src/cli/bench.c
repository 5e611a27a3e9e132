/* `sluice bench`: runs the benchmark program under this installation's mpiexec. */
#include "base/prefix.h"
#include "base/text.h"
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_RANKS = 65535,
    SPARSE_RANKS = 16,
    CREDIT_RANKS = 256,
    CREDIT_ROUNDS = 5,
    CREDIT_SIZES = 16, /* Powers of two up to MOST_RANKS. */
    MOST_WORDS = 16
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

struct programs {
    char mpiexec[PATH_MAX], bench[PATH_MAX];
};

/* `options` are mpiexec's, and end with NULL. The job writes to `output`. */
static sl_status run_job(const struct programs *programs, enum benchmark benchmark, int ranks,
                         const char *const *options, int output)
{
    char count[SL_BYTES_TEXT];
    snprintf(count, sizeof count, "%d", ranks);
    const char *words[MOST_WORDS] = {programs->mpiexec, "-n", count}, **end = words + 3;
    while (*options)
        *end++ = *options++;
    *end++ = programs->bench;
    *end = NAMES[benchmark];

    fflush(stdout);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t job;
    int ending = 0;
    errno = posix_spawn(&job, words[0], &actions, NULL, (char *const *)words, environ);
    bool has_run = errno == 0 && waitpid(job, &ending, 0) == job;
    sl_status status = has_run ? SL_OK : sl_fail_errno("cannot run %s", words[0]);
    posix_spawn_file_actions_destroy(&actions);
    return ending ? sl_fail(SL_ERR_OTHER, "the %s benchmark failed", NAMES[benchmark]) : status;
}

struct credit_point {
    double gigabytes_a_second, mib;
};

/* Keeps the best bandwidth and the worst memory. */
static sl_status measure_credits(const struct programs *programs, int ranks, const char *mode,
                                 struct credit_point *point)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return sl_fail_errno("cannot make a pipe");
    const char *options[] = {"--bind-to", "none", "-genv", "SLUICE_CREDITS", mode, NULL};
    sl_status status = run_job(programs, CREDITS, ranks, options, ends[1]);
    close(ends[1]);
    char line[SL_CACHE_LINE] = "", *rest;
    if (status == SL_OK && read(ends[0], line, sizeof line - 1) <= 0)
        status = sl_fail(SL_ERR_OTHER, "the credits benchmark printed nothing");
    close(ends[0]);
    double speed = strtod(line, &rest), mib = strtod(rest, NULL);
    *point =
        (struct credit_point){SL_MAX(point->gigabytes_a_second, speed), SL_MAX(point->mib, mib)};
    return status;
}

/* Each round visits every size, so that a slow spell of the machine does not fall on one alone. */
static sl_status run_credits(const struct programs *programs, int most_ranks)
{
    struct credit_point on_demand[CREDIT_SIZES] = {0}, split[CREDIT_SIZES] = {0};
    sl_status status = SL_OK;
    for (int round = 0; round < CREDIT_ROUNDS; round++) {
        for (int i = 0; 2 << i <= most_ranks && status == SL_OK; i++) {
            status = measure_credits(programs, 2 << i, "on-demand", &on_demand[i]);
            if (status == SL_OK)
                status = measure_credits(programs, 2 << i, "static", &split[i]);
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
static sl_status run_benchmark(const struct programs *programs, enum benchmark benchmark, int ranks)
{
    printf("# %s\n", NAMES[benchmark]);
    if (benchmark == CREDITS)
        return run_credits(programs, ranks ? ranks : CREDIT_RANKS);
    if (ranks == 0)
        ranks = benchmark == SPARSE ? SPARSE_RANKS : 2;
    return run_job(programs, benchmark, ranks, (const char *[]){NULL}, STDOUT_FILENO);
}

static sl_status read_words(int count, char **words, unsigned *chosen, int64_t *ranks)
{
    for (int i = 0; i < count; i++) {
        int benchmark = sl_find_word(words[i], NAMES);
        if (benchmark >= 0)
            *chosen |= 1U << benchmark;
        else if (strcmp(words[i], "-n") != 0)
            return sl_fail(SL_ERR_ARG,
                           "there is no benchmark or option '%s'; see sluice bench --help",
                           words[i]);
        else if (++i == count || !sl_parse_integer(words[i], 2, MOST_RANKS, ranks))
            return sl_fail(SL_ERR_ARG, "-n takes a number of ranks from 2 to %d", MOST_RANKS);
    }
    return SL_OK;
}

static sl_status bench(int count, char **words)
{
    unsigned chosen = 0;
    int64_t ranks = 0;
    struct programs programs;
    sl_status status = read_words(count, words, &chosen, &ranks);
    if (status == SL_OK)
        status = sl_installed_path("bin/mpiexec", programs.mpiexec);
    if (status == SL_OK)
        status = sl_installed_path("libexec/sluice-bench", programs.bench);
    for (enum benchmark benchmark = 0; benchmark < BENCHMARK_COUNT && status == SL_OK; benchmark++)
        if (chosen ? chosen >> benchmark & 1 : benchmark < FILES)
            status = run_benchmark(&programs, benchmark, (int)ranks);
    return status;
}

const struct sl_command sl_bench_command = {
    .name = "bench",
    .summary = "Measure this machine: latency, bandwidth, message rate, collectives",
    .help =
        "Usage: sluice bench [BENCHMARK...] [-n RANKS]\n\n"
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
        "With none named, it runs all but files, credits and sparse. RANKS is 2 unless given.\n\n"
        "Example: sluice bench collectives -n 8\n",
    .run = bench,
};
