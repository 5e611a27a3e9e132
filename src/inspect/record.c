#include "inspect/record.h"

#include "base/files.h"
#include "base/memory.h"
#include "inspect/describe.h"
#include "inspect/fields.h"
#include "inspect/first_failure.h"

#include <stdlib.h>
#include <string.h>

/* Details take some 10 KB a rank. Each kind of rank has this many, and the first to fail too. */
enum { MOST_DETAILED_RANKS = 64 };

static bool deserves_details(struct sl_record_draft *draft, int rank, const json_t *failure)
{
    if (draft->is_live)
        return rank == draft->rank_of_interest;
    json_int_t failed_us = sl_number_field(failure, "unix_us");
    bool is_earliest = failure && !sl_field_is(failure, "cause", "lost_peer") &&
                       (!draft->earliest_us || failed_us < draft->earliest_us);
    if (is_earliest)
        draft->earliest_us = failed_us;
    return draft->detailed_counts[failure != NULL]++ < MOST_DETAILED_RANKS || is_earliest;
}

void sl_record_draft_take(void *context, const struct sl_logbook *logbook)
{
    struct sl_record_draft *draft = context;
    struct sl_sighting view = sl_view_of(logbook, draft->is_live);
    json_t *rank = sl_describe_rank(view);
    json_t *failure = sl_describe_failure(logbook, draft->ending != SL_ENDING_SIGNALLED);
    if (failure)
        json_object_set_new(rank, "failure", failure);
    if (deserves_details(draft, logbook->rank, failure))
        sl_describe_details(view, rank);
    if (!draft->ranks)
        draft->ranks = json_array();
    json_array_append_new(draft->ranks, rank);
    draft->size = SL_MAX(draft->size, logbook->size);
    if (logbook->job_id)
        draft->job_id = logbook->job_id;
}

struct place {
    json_int_t rank;
    size_t index;
};

static int compare_places(const void *a, const void *b)
{
    const struct place *one = a, *other = b;
    if (one->rank != other->rank)
        return one->rank < other->rank ? -1 : 1;
    return one->index < other->index ? -1 : 1;
}

static json_t *sort_ranks(const json_t *ranks)
{
    size_t count = json_array_size(ranks);
    struct place *places = sl_resize(NULL, count, sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[i] = (struct place){sl_number_field(json_array_get(ranks, i), "rank"), i};
    qsort(places, count, sizeof *places, compare_places);
    json_t *sorted = json_array();
    for (size_t i = 0; i < count; i++)
        if (i == 0 || places[i].rank != places[i - 1].rank)
            json_array_append(sorted, json_array_get(ranks, places[i].index));
    free(places);
    return sorted;
}

static json_t *start_record(const struct sl_record_draft *draft)
{
    char now[sizeof "2000-01-01T00:00:00Z"];
    strftime(now, sizeof now, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    const char *verdict = draft->verdict;
    return json_pack("{ss si ss ss si so* sn so}", "format", SL_RECORD_FORMAT, "version",
                     SL_RECORD_VERSION, "sluice", SL_VERSION, "time", now, "size", draft->size,
                     "verdict", verdict && *verdict ? sl_json_text(verdict, strlen(verdict)) : NULL,
                     "failure", "ranks", sort_ranks(draft->ranks));
}

json_t *sl_record_draft_finish(struct sl_record_draft *draft, const struct sl_inbox *inbox)
{
    if (!draft->ranks)
        return NULL;
    json_t *record = start_record(draft);
    json_decref(draft->ranks);
    draft->ranks = NULL;
    json_t *failure = sl_first_failure(record, draft->ending, inbox);
    if (failure)
        json_object_set_new(record, "failure", failure);
    if (failure || draft->is_live)
        return record;
    json_decref(record);
    return NULL;
}

static sl_status check(const json_t *record)
{
    json_int_t version = sl_number_field(record, "version"), size = sl_number_field(record, "size");
    if (!sl_field_is(record, "format", SL_RECORD_FORMAT) || version < 1)
        return sl_fail(SL_ERR_OTHER, "this is no failure record");
    if (version > SL_RECORD_VERSION)
        return sl_fail(
            SL_ERR_OTHER,
            "the record has version %lld, and this Sluice reads up to %d; use a newer one", version,
            SL_RECORD_VERSION);
    const json_t *ranks = sl_array_field(record, "ranks");
    json_int_t last = -1;
    for (size_t i = 0; i < json_array_size(ranks) && last < size; i++) {
        json_int_t rank = sl_number_field(json_array_get(ranks, i), "rank");
        last = rank > last ? rank : size;
    }
    if (last < 0 || last >= size || size > INT32_MAX)
        return sl_fail(SL_ERR_OTHER,
                       "the record is damaged: its ranks are missing or out of order");
    if (!json_is_object(json_object_get(record, "failure")))
        return sl_fail(SL_ERR_OTHER, "the record is damaged: it has no failure");
    return SL_OK;
}

sl_status sl_record_read(FILE *file, json_t **record)
{
    if (fscanf(file, SL_BYTE_ORDER_MARK) == EOF && ferror(file))
        return sl_fail_errno("cannot be read");
    json_error_t error;
    json_t *read = json_loadf(file, 0, &error);
    if (!read && ferror(file))
        return sl_fail_errno("cannot be read");
    if (!read)
        return sl_fail(SL_ERR_OTHER, "this is no failure record, or is damaged at line %d",
                       error.line);
    sl_status status = check(read);
    if (status == SL_OK)
        *record = read;
    else
        json_decref(read);
    return status;
}
