/* A live job's traffic from one look to the next, read from its ranks' logbooks. Bytes and stalls
 * are exact; the time in calls comes from glances in between. */
#ifndef SL_INSPECT_TRAFFIC_WATCH_H
#define SL_INSPECT_TRAFFIC_WATCH_H
#include "inspect/live.h"
#include "report/report.h"

enum { SL_MOST_GLANCES = 32 };

struct sl_watched_rank {
    char host[SL_LABEL_BYTES];
    int glance_count;
    uint32_t calls[SL_MOST_GLANCES];
};

/* It starts zeroed but for the job. */
struct sl_traffic_watch {
    struct sl_live_job job;
    int rank_count;
    struct sl_watched_rank *ranks;
    int64_t age_ns; /* Of the job. */
    int64_t looked_ns;
    struct sl_report totals; /* Since the job began, as of the last look. */
    struct sl_report recent; /* Between the last two looks, or zeroed if they cannot be compared. */
};

/* Both fail as sl_live_read does. */
sl_status sl_traffic_watch_glance(struct sl_traffic_watch *watch);
sl_status sl_traffic_watch_look(struct sl_traffic_watch *watch);

void sl_traffic_watch_free(struct sl_traffic_watch *watch);

#endif
