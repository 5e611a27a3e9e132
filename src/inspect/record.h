/* A record: a job's ranks at one moment, and its first failure if it has had one. It is JSON, with
 * the fields that docs/failures.md lists. */
#ifndef SL_INSPECT_RECORD_H
#define SL_INSPECT_RECORD_H
#include "base/scribe.h"
#include "inspect/inbox.h"

#include <jansson.h>
#include <stdio.h>

#define SL_RECORD_FORMAT "sluice-failure"

/* Raise it only for a change that an older reader would misread: new fields need no new version. */
enum { SL_RECORD_VERSION = 1 };

/* A record in the making. Set the first group of members, and zero the rest. */
struct sl_record_draft {
    bool is_live;
    int rank_of_interest; /* In a live job, the only one whose details are kept. */
    enum sl_ending ending;
    const char *verdict;

    json_t *ranks;
    int size;
    uint64_t job_id;
    int detailed_counts[2]; /* Of the ranks that have not failed, and that have. */
    json_int_t earliest_us;
};

/* For sl_logbook_reader, with the draft as its context. Of a rank that comes twice, the first
 * counts. */
void sl_record_draft_take(void *context, const struct sl_logbook *logbook);

/* Ends the draft. Returns NULL if it has no rank, or is not live and shows no failure. */
json_t *sl_record_draft_finish(struct sl_record_draft *draft, const struct sl_inbox *inbox);

/* Reads a record, and checks its format and version, and that its ranks are in rising order. Any
 * other field may be anything. */
sl_status sl_record_read(FILE *file, json_t **record);

#endif
