/* What the ranks of one or more jobs did, with none of the time that communication took.
 *
 * A rank's work is a graph of operations, each of which waits for others to begin or to end.
 * Ranks are numbered through all the jobs. A collective is one operation for each member, and
 * becomes messages only when it is replayed (schedules.h), so a trace is as large as its file. */
#ifndef SL_SIM_TRACE_TRACE_H
#define SL_SIM_TRACE_TRACE_H
#include "base/status.h"
#include "sim/base/array.h"
#include "sim/base/units.h"

#include <stdbool.h>

enum { SIM_ANY = -1, SIM_RANK_BITS = 24, SIM_MOST_RANKS = 1 << SIM_RANK_BITS };
enum { SIM_AGENT_CPU = UINT16_MAX };
#define SIM_MOST_MESSAGE_BYTES ((INT64_C(1) << (64 - SIM_RANK_BITS)) - 1)
#define SIM_MOST_COMPUTING_PS (1000000 * SIM_S) /* Of one rank. */

enum sim_op_kind { SIM_COMPUTE, SIM_SEND, SIM_RECEIVE, SIM_ACCESS, SIM_COLLECTIVE };
enum sim_send_mode { SIM_STANDARD, SIM_SYNCHRONOUS, SIM_BUFFERED };

struct sim_op {
    union {
        int64_t ps;    /* Of computing. */
        int64_t bytes; /* That a send or a one-sided access takes to its peer. */
        size_t part;   /* Of a collective. */
    };
    int32_t peer, tag; /* Either may be SIM_ANY in a receive. */
    union {
        uint32_t context;       /* Even; a communicator's collectives use the next. */
        uint32_t fetched_bytes; /* That an access brings back. */
    };
    uint32_t origin;     /* Its line in the file, or the number of its rank's call. */
    uint32_t first_edge; /* They end where the next operation's begin. */
    uint16_t cpu;        /* Each of a rank's does one thing at a time. */
    uint8_t kind, mode;
};

struct sim_span {
    uint32_t first, count;
};

struct sim_edge {
    uint32_t to : 31;
    uint32_t needs_end : 1;
};

/* One member's call of a collective. Those of all members lie together, in their order. */
struct sim_part {
    int64_t bytes; /* The member's block, or the whole where there are no blocks. */
    uint32_t op, context, ordinal, group;
    int32_t member, root;
    /* Between two groups, which lie one after the other: the members of the remote one, by which
     * the root and the blocks then go. Otherwise it is empty. */
    struct sim_span remote;
    /* Where each pair has a size of its own: what the member sends, and what it receives. */
    struct sim_span out, in;
    uint8_t collective; /* enum sl_collective */
};

struct sim_block {
    int64_t bytes;
    int32_t member;
};

struct sim_job {
    char *path;
    int first_rank, rank_count;
    int64_t recorded_ps; /* What it took when it was traced, or 0. */
    const char *origin;  /* What its operations' origins count: "line" or "call". */
};

struct sim_trace {
    int rank_count;
    bool has_wildcards;
    SIM_ARRAY(struct sim_job) jobs;
    struct sim_span *rank_ops; /* By rank. */
    SIM_ARRAY(struct sim_op) ops;
    SIM_ARRAY(struct sim_edge) edges;
    SIM_ARRAY(struct sim_part) parts;
    SIM_ARRAY(struct sim_block) blocks;
    SIM_ARRAY(struct sim_span) groups; /* Of `members`, which are ranks. */
    SIM_ARRAY(int) members;
    /* Operations that stand for receives which never ended, and so take no message. */
    SIM_ARRAY(uint32_t) unended_receives;
};

/* Reads a job from each of some paths with commas between: a GOAL file, or an OTF2 archive by its
 * directory or its anchor file. A failure names the file, and the place in it. */
sl_status sim_trace_read(const char *paths, struct sim_trace **out);
void sim_trace_free(struct sim_trace *trace);

static inline struct sim_span sim_edges_of(const struct sim_trace *trace, size_t op)
{
    size_t end =
        op + 1 < trace->ops.count ? trace->ops.items[op + 1].first_edge : trace->edges.count;
    uint32_t first = trace->ops.items[op].first_edge;
    return (struct sim_span){first, (uint32_t)end - first};
}

#endif
