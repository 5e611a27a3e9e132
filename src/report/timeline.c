#include "report/timeline.h"

#include "base/compiler.h"
#include "base/memory.h"

#include <stdlib.h>

struct sl_timeline sl_timeline_new(int row_count)
{
    return (struct sl_timeline){
        row_count, SL_FIRST_INTERVAL_NS,
        sl_alloc_zeroed((size_t)row_count * SL_INTERVALS, sizeof(uint64_t))};
}

void sl_timeline_free(struct sl_timeline *timeline)
{
    free(timeline->cells);
    *timeline = (struct sl_timeline){0};
}

int64_t sl_interval_for(int64_t time_ns)
{
    int64_t interval_ns = SL_FIRST_INTERVAL_NS;
    while (interval_ns * SL_INTERVALS < time_ns)
        interval_ns *= 2;
    return interval_ns;
}

/* Writes to no empty row, so that such a row costs no memory. */
static void merge_neighbours(uint64_t *row)
{
    for (int interval = 1; interval < SL_INTERVALS; interval++) {
        if (row[interval]) {
            row[interval / 2] += row[interval];
            row[interval] = 0;
        }
    }
}

void sl_timeline_reach(struct sl_timeline *timeline, int64_t time_ns)
{
    for (; timeline->interval_ns * SL_INTERVALS < time_ns; timeline->interval_ns *= 2)
        for (int row = 0; row < timeline->row_count; row++)
            merge_neighbours(sl_timeline_row(timeline, row));
}

void sl_timeline_add(struct sl_timeline *timeline, int row, int64_t from_ns, int64_t to_ns,
                     uint64_t amount)
{
    if (amount == 0)
        return;
    sl_timeline_reach(timeline, to_ns);
    uint64_t *cells = sl_timeline_row(timeline, row);
    int64_t length_ns = timeline->interval_ns, last = SL_MAX(to_ns - 1, 0) / length_ns;
    for (int64_t interval = from_ns / length_ns; interval < last; interval++) {
        int64_t end_ns = (interval + 1) * length_ns;
        double share = (double)(end_ns - from_ns) / (double)(to_ns - from_ns);
        uint64_t part = SL_MIN((uint64_t)((double)amount * share), amount);
        cells[interval] += part;
        amount -= part;
        from_ns = end_ns;
    }
    cells[last] += amount;
}
