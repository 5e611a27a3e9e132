/* A traffic generator, after HYDRA's: a task whose chore sends bursts of messages at set times, in
 * whichever thread runs the engine.
 *
 * Burst i is due i gaps after the first, so one that is late delays no other. */
#ifndef SL_GENERATE_GENERATOR_H
#define SL_GENERATE_GENERATOR_H
#include "mpi/p2p/request.h"

struct sl_pattern {
    int64_t count, bytes, burst, gap_ns;
};

static inline int64_t sl_pattern_bursts(const struct sl_pattern *pattern)
{
    return (pattern->count + pattern->burst - 1) / pattern->burst;
}

/* A message's tag is the low bits of its number. */
static inline int sl_pattern_tag(int64_t number)
{
    return (int)(number & INT16_MAX);
}

struct sl_generator {
    /* The caller sets these, and zeroes the rest. */
    struct sl_pattern pattern;
    const void *payload;
    int dest;             /* In the world. */
    int64_t *lateness_ns; /* Gets one for each burst. */

    /* It becomes 1 when every send is over, and may be waited for as a futex by any thread. */
    _Atomic uint32_t is_done;
    int64_t start_ns, end_ns, sent, sent_by_agent;

    struct sl_request *task;
    struct sl_chore chore;
    int pending;
    bool has_just_sent;
};

/* Returns the task, which is the agent's if collectives are. The caller owns the engine. */
struct sl_request *sl_generator_start(struct sl_generator *generator);

#endif
