/* One rank's logbook as a part of a record. docs/failures.md lists the fields. */
#ifndef SL_INSPECT_DESCRIBE_H
#define SL_INSPECT_DESCRIBE_H
#include "base/clock.h"
#include "base/logbook.h"

#include <jansson.h>

/* In a wait's words, this stands for its peer. */
#define SL_PEER_MARK "{peer}"

/* The state that is described, and the time from which ages count. */
struct sl_sighting {
    const struct sl_logbook *logbook;
    const struct sl_moment *moment;
    int64_t at_ns;
};

/* A rank that has failed is seen as it was then, unless it is to be seen `live`. */
struct sl_sighting sl_view_of(const struct sl_logbook *logbook, bool live);

static inline double sl_view_age_s(struct sl_sighting view, int64_t since_ns)
{
    return since_ns < view.at_ns ? ((double)view.at_ns - (double)since_ns) / SL_NS_PER_S : 0;
}

/* Who the rank is, and what it does or waits for. */
json_t *sl_describe_rank(struct sl_sighting view);

/* Adds the counters, events, queues, credits, connections and settings. */
void sl_describe_details(struct sl_sighting view, json_t *rank);

/* The rank's own first failure, or else its untimely end if that `counts`; or else NULL. */
json_t *sl_describe_failure(const struct sl_logbook *logbook, bool end_counts);

#endif
