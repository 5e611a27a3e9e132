/* What to run: the command line, and what is worked out from it before any process starts.
 *
 * A plan lasts as long as mpiexec does, and does not change once the job has started, except that
 * an agent sets each rank's variables in its own copy. */
#ifndef SL_LAUNCH_PLAN_H
#define SL_LAUNCH_PLAN_H
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

enum { SL_MAX_RANKS = 16384 };

/* mpiexec's own exit statuses, as the shell and timeout(1) use them. */
enum {
    SL_EXIT_USAGE = 2,
    SL_EXIT_TIMEOUT = 124,
    SL_EXIT_CANNOT_RUN = 126,
    SL_EXIT_NOT_FOUND = 127,
    SL_EXIT_SIGNAL_BASE = 128
};

enum sl_binding {
    SL_BIND_SHARE,
    SL_BIND_NONE,
    SL_BIND_HWTHREAD,
    SL_BIND_CORE,
    SL_BIND_L2CACHE,
    SL_BIND_L3CACHE,
    SL_BIND_NUMA,
    SL_BIND_PACKAGE
};

/* NAME=value strings, owned, one for each name. Unless empty, it ends with NULL. */
struct sl_environment {
    char **entries;
    size_t count;
};

/* Some of a job's ranks, in rising order. */
struct sl_ranks {
    int *numbers;
    int count;
};

struct sl_planned_host {
    char *name;
    bool is_local;
    struct sl_ranks ranks; /* At least one. */
};

/* One of the parts that ':' separates. */
struct sl_program {
    int rank_count;                    /* 0 if the command line does not say. */
    char **arguments;                  /* Ends with NULL. */
    const char *directory;             /* NULL for our own. */
    struct sl_environment assignments; /* From -env. */
    const char *hosts, *hostfile; /* With neither, it goes on where the program before it ended. */

    char *path; /* Absolute. NULL if none of its ranks runs on this host. */
    struct sl_environment environment;
};

struct sl_plan {
    enum { SL_RUN_JOB, SL_SHOW_HELP, SL_SHOW_VERSION } action;
    struct sl_program *programs;
    int program_count;
    struct sl_environment assignments; /* From -genv and -x. */
    enum sl_binding binding;
    bool tag_output;
    bool survives;      /* The job goes on without ranks that fail. */
    int timeout_s;      /* 0 for none. */
    int ranks_per_host; /* 0 for as many as each has slots. */
    bool map_by_host;
    bool output_is_terminal; /* Then so is a rank's, and its stdio flushes each line. */

    int wanted_universe_size; /* 0 for as many as there are slots or CPUs. */

    /* The process that has spawned this job. */
    struct {
        bool is_there;
        int fd, cpus_pid;
        const char *port;
    } parent;

    int rank_count;
    int universe_size;
    struct sl_planned_host
        *hosts; /* In the order of their first ranks. None, unless some were named. */
    int host_count;
    int *host_of; /* For each rank, if there are hosts. */

    /* What other hosts get in place of inheriting it. */
    const char *directory;
    struct sl_environment exported;
    int peer_timeout_s;

    struct sl_ranks here; /* The ranks of this host. */
    cpu_set_t *cpus;      /* For each of those, or NULL if they are not bound. */
};

/* The position of a rank among some, or -1. */
static inline int sl_ranks_find(const struct sl_ranks *ranks, int rank)
{
    int low = 0, high = ranks->count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (ranks->numbers[middle] < rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low < ranks->count && ranks->numbers[low] == rank ? low : -1;
}

/* The position of the program that a rank runs. */
static inline int sl_plan_application(const struct sl_plan *plan, int rank)
{
    int application = 0;
    while (rank >= plan->programs[application].rank_count)
        rank -= plan->programs[application++].rank_count;
    return application;
}

#endif
