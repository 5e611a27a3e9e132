/* Amounts by row and by interval of time, in the same memory however long the run is: when the
 * intervals run out, neighbours merge. No amount is ever lost to rounding. */
#ifndef SL_REPORT_TIMELINE_H
#define SL_REPORT_TIMELINE_H
#include "base/clock.h"

#include <stddef.h>

enum { SL_INTERVALS = 120, SL_FIRST_INTERVAL_NS = 10 * SL_NS_PER_MS };

struct sl_timeline {
    int row_count;
    int64_t interval_ns;
    uint64_t *cells;
};

struct sl_timeline sl_timeline_new(int row_count);
void sl_timeline_free(struct sl_timeline *timeline);

static inline uint64_t *sl_timeline_row(const struct sl_timeline *timeline, int row)
{
    return timeline->cells + (size_t)row * SL_INTERVALS;
}

/* The length that intervals have once a timeline reaches this time. */
int64_t sl_interval_for(int64_t time_ns);

/* Merges intervals until they cover the time from zero to this. */
void sl_timeline_reach(struct sl_timeline *timeline, int64_t time_ns);

/* Spreads an amount evenly over a stretch of time, which may be empty. */
void sl_timeline_add(struct sl_timeline *timeline, int row, int64_t from_ns, int64_t to_ns,
                     uint64_t amount);

#endif
