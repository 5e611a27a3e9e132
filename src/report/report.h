/* A job's traffic, summed from its ranks' digests one at a time.
 *
 * Each rank's totals are kept as they are. Whatever would grow with the square of the job's size is
 * kept for blocks of ranks, so memory is a few megabytes and under a kilobyte a rank. Bytes count
 * from the rank that had them to the rank that got them, whichever of the two moved them. */
#ifndef SL_REPORT_REPORT_H
#define SL_REPORT_REPORT_H
#include "report/digest.h"
#include "report/timeline.h"

#include <stdbool.h>

enum { SL_FRAME_SIDE = 32 };

struct sl_rank_report {
    bool has_answered;
    int host;
    uint64_t sent_bytes, received_bytes, other_jobs_bytes;
    uint64_t in_mpi_ns, stalled_ns;
    uint64_t stall_caused_ns; /* Of all ranks, in sending to this one. */
    int longest_call;         /* Its place among the report's calls, or -1. */
    uint64_t counters[SL_COUNTER_COUNT];
    struct sl_queue_summary queues[SL_QUEUE_NAMES];
};

struct sl_host_report {
    char name[SL_LABEL_BYTES];
    int rank_count;
    int port_count;
    struct sl_port_total *ports;
};

struct sl_call_report {
    char name[SL_LABEL_BYTES];
    uint64_t ns;
    uint64_t most_ns; /* On one rank, which is this: */
    int most_rank;
};

struct sl_pair {
    int from, to;
    uint64_t bytes, stall_ns;
};

enum sl_series {
    /* A row for each block of ranks. */
    SL_RANKS_SENT,
    SL_RANKS_RECEIVED,
    SL_RANKS_IN_MPI,
    SL_RANKS_STALLED,
    SL_RANKS_STALL_CAUSED,
    /* A row for each block of hosts. */
    SL_HOSTS_MOVED,
    SL_HOSTS_IN_MPI,
    SL_HOSTS_STALLED,
    SL_HOSTS_PORTS,
    SL_HOSTS_PORT_GAPS = SL_HOSTS_PORTS + SL_PORT_COUNTERS,
    /* A row for each cell of a frame, which is a coarser map. */
    SL_FRAMES_BYTES = SL_HOSTS_PORT_GAPS + SL_PORT_COUNTERS,
    SL_FRAMES_STALL,
    SL_SERIES_COUNT
};

/* It starts zeroed, and takes the job's shape from the first digest. */
struct sl_report {
    char program[SL_LABEL_BYTES];
    int rank_count, host_count, answer_count;
    int64_t duration_ns; /* The longest rank's. */
    struct sl_folding rank_blocks, host_blocks, frame_blocks;
    struct sl_rank_report *ranks;
    struct sl_host_report *hosts;
    uint64_t *map_bytes, *map_stall_ns; /* A row for each block of senders. */
    struct sl_call_report *calls;
    int call_count;
    struct sl_pair *pairs; /* All, if a block is one rank. Otherwise each rank's heaviest. */
    size_t pair_count, pair_capacity;
    struct sl_timeline series[SL_SERIES_COUNT];
};

/* Changes nothing if the digest is damaged, is of another job, or is a rank's second. */
sl_status sl_report_add(struct sl_report *report, const void *bytes, size_t length);

/* Comes after the last digest. A report with none is of no further use. */
void sl_report_finish(struct sl_report *report);

/* NULL if the pair has exchanged nothing, or was not kept. */
const struct sl_pair *sl_report_find_pair(const struct sl_report *report, int from, int to);

/* Leaves it zeroed. */
void sl_report_free(struct sl_report *report);

/* The intervals of the series that the run covers. */
int sl_report_interval_count(const struct sl_report *report);

static inline double sl_share_of(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* A rank's time as a share of the run, and that of all ranks together as a share of theirs. */
static inline double sl_share_of_run(const struct sl_report *report, uint64_t ns)
{
    return sl_share_of(ns, (uint64_t)report->duration_ns);
}

static inline double sl_share_of_all(const struct sl_report *report, uint64_t ns)
{
    return sl_share_of_run(report, ns) / report->answer_count;
}

/* The sent bytes, the times in MPI and stalled, and the counters of all ranks together. */
struct sl_rank_report sl_report_sum(const struct sl_report *report);

#endif
