/* What the library counts about itself: one table, which feeds MPI_T and its reference page.
 *
 * The caller owns the engine. The values last from before MPI_Init until the process ends. */
#ifndef SL_BASE_COUNTERS_H
#define SL_BASE_COUNTERS_H
#include "base/logbook.h"

#include <stdint.h>

/* Each level is followed by its peak. */
enum sl_counter {
    SL_MESSAGES_SENT,
    SL_BYTES_SENT,
    SL_MESSAGES_RECEIVED,
    SL_BYTES_RECEIVED,
    SL_MESSAGES_OFFERED,
    SL_PACKETS_RECEIVED,
    SL_COLLECTIVE_BYTES,
    SL_ONE_SIDED_BYTES,
    SL_DATAGRAMS_RESENT,
    SL_BYTES_MULTICAST,
    SL_POSTED_RECEIVES,
    SL_POSTED_RECEIVES_PEAK,
    SL_UNEXPECTED_ARRIVALS,
    SL_UNEXPECTED_MESSAGES,
    SL_UNEXPECTED_MESSAGES_PEAK,
    SL_UNEXPECTED_BYTES,
    SL_UNEXPECTED_BYTES_PEAK,
    SL_BUDGET_BYTES,
    SL_BUDGET_BYTES_PEAK,
    SL_SENDS_DELAYED,
    SL_BODIES_PULLED,
    SL_SLEEPS,
    SL_SLEEP_NS,
    SL_AGENT_CPU_NS,
    SL_BYTES_COPIED_FOR_PEERS,
    SL_COUNTER_COUNT
};

enum sl_counter_kind {
    /* These three only grow. */
    SL_COUNTS_OCCURRENCES,
    SL_SUMS_BYTES,
    SL_SUMS_NANOSECONDS,
    SL_LEVEL,
    SL_PEAK
};

enum sl_topic {
    SL_TOPIC_TRAFFIC,
    SL_TOPIC_MATCHING,
    SL_TOPIC_CREDITS,
    SL_TOPIC_WAITING,
    SL_TOPIC_COUNT
};

struct sl_counter_row {
    const char *name;
    enum sl_counter_kind kind;
    enum sl_topic topic;
    const char *help;
};

extern const struct sl_counter_row sl_counter_table[SL_COUNTER_COUNT];

/* For whoever counts. Readers call sl_counter_read. */
#define sl_counters (sl_logbook.now.counters)
_Static_assert((int)SL_COUNTER_COUNT <= (int)SL_LOGGED_COUNTERS, "the logbook has room");

/* A level that its owner keeps anyway is not stored again: its owner sets a gauge. */
extern uint64_t (*sl_gauges[SL_COUNTER_COUNT])(void);

SL_INLINE void sl_count_up(enum sl_counter counter, uint64_t amount)
{
    sl_counters[counter] += amount;
}

/* Called whenever a level with a gauge has risen. */
SL_INLINE void sl_level_reach(enum sl_counter level, uint64_t value)
{
    if (SL_UNLIKELY(value > sl_counters[level + 1]))
        sl_counters[level + 1] = value;
}

SL_INLINE void sl_level_raise(enum sl_counter level, uint64_t amount)
{
    sl_counters[level] += amount;
    sl_level_reach(level, sl_counters[level]);
}

SL_INLINE void sl_level_lower(enum sl_counter level, uint64_t amount)
{
    sl_counters[level] -= amount;
}

/* A peak is that of the process's whole life. */
uint64_t sl_counter_read(enum sl_counter counter);

/* The peak since the last such call, after which it starts again from its level. */
uint64_t sl_peak_take(enum sl_counter peak);

#endif
