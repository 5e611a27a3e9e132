#include "inspect/traffic_watch.h"

#include "base/call.h"
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns NULL for a rank that cannot be of this job. */
static struct sl_watched_rank *rank_of(struct sl_traffic_watch *watch,
                                       const struct sl_logbook *logbook)
{
    if (!watch->ranks && logbook->size <= SL_MOST_REPORTED_RANKS) {
        watch->rank_count = logbook->size;
        watch->ranks = sl_alloc_zeroed((size_t)logbook->size, sizeof *watch->ranks);
    }
    return watch->ranks && logbook->size == watch->rank_count ? &watch->ranks[logbook->rank] : NULL;
}

static void note_call(void *watch, const struct sl_logbook *logbook)
{
    struct sl_watched_rank *rank = rank_of(watch, logbook);
    if (rank && rank->glance_count < SL_MOST_GLANCES)
        rank->calls[rank->glance_count++] = logbook->now.call.number;
}

sl_status sl_traffic_watch_glance(struct sl_traffic_watch *watch)
{
    return sl_live_read(&watch->job, &(struct sl_logbook_reader){note_call, watch, false});
}

/* Gives each glance an equal part of the head's duration. */
static void list_calls(struct sl_watched_rank *rank, struct sl_digest_head *head,
                       struct sl_call_total calls[SL_MOST_GLANCES])
{
    for (int glance = 0; glance < rank->glance_count; glance++) {
        const char *name = sl_call_name(rank->calls[glance]);
        if (!name)
            continue;
        uint32_t place = 0;
        while (place < head->call_count && strcmp(calls[place].name, name) != 0)
            place++;
        head->call_count = SL_MAX(head->call_count, place + 1);
        snprintf(calls[place].name, sizeof calls[place].name, "%s", name);
        calls[place].ns += (uint64_t)(head->duration_ns / rank->glance_count);
        head->in_mpi_ns += (uint64_t)(head->duration_ns / rank->glance_count);
    }
    rank->glance_count = 0;
}

struct look {
    struct sl_traffic_watch *watch;
    int64_t duration_ns;
    struct sl_report totals;
};

static void take_totals(void *context, const struct sl_logbook *logbook)
{
    struct look *look = context;
    struct sl_watched_rank *rank = rank_of(look->watch, logbook);
    if (!rank)
        return;
    note_call(look->watch, logbook);
    struct sl_logged_columns *logged = (struct sl_logged_columns *)&logbook->by_peer;
    struct sl_peer_columns columns = {
        SL_MIN(SL_MAX(logbook->traffic.peer_count, 0), SL_LOGGED_COLUMN_ITEMS), logged->sent_bytes,
        logged->fetched_bytes, logged->stalls};
    struct sl_digest_head head = {.duration_ns = look->duration_ns};
    struct sl_call_total calls[SL_MOST_GLANCES] = {0};
    struct sl_peer_total *peers =
        sl_digest_read_logbook(&head, logbook, &columns, logbook->reading.at_ns);
    list_calls(rank, &head, calls);
    memcpy(rank->host, head.host_name, sizeof rank->host);
    look->watch->age_ns = logbook->reading.at_ns - logbook->began_ns;

    size_t length;
    void *digest =
        sl_digest_pack(&(struct sl_digest){.head = &head, .peers = peers, .calls = calls}, &length);
    if (sl_report_add(&look->totals, digest, length) == SL_OK)
        sl_report_add(&look->watch->recent, digest, length);
    free(digest);
    free(peers);
}

static bool have_same_ranks(const struct sl_report *now, const struct sl_report *before)
{
    bool are_same = now->answer_count > 0 && now->rank_count == before->rank_count;
    for (int rank = 0; are_same && rank < now->rank_count; rank++)
        are_same = now->ranks[rank].has_answered == before->ranks[rank].has_answered;
    return are_same;
}

static void take_away(uint64_t *count, uint64_t before)
{
    *count = sl_less(*count, before);
}

static void subtract_rank(struct sl_rank_report *now, const struct sl_rank_report *before)
{
    take_away(&now->sent_bytes, before->sent_bytes);
    take_away(&now->received_bytes, before->received_bytes);
    take_away(&now->other_jobs_bytes, before->other_jobs_bytes);
    take_away(&now->stalled_ns, before->stalled_ns);
    take_away(&now->stall_caused_ns, before->stall_caused_ns);
    for (enum sl_counter counter = 0; counter < SL_COUNTER_COUNT; counter++)
        if (sl_counter_table[counter].kind < SL_LEVEL)
            take_away(&now->counters[counter], before->counters[counter]);
    now->counters[SL_UNEXPECTED_MESSAGES_PEAK] = now->counters[SL_UNEXPECTED_MESSAGES];
    now->counters[SL_UNEXPECTED_BYTES_PEAK] = now->counters[SL_UNEXPECTED_BYTES];
    for (enum sl_queue_name queue = 0; queue < SL_QUEUE_NAMES; queue++) {
        struct sl_depths *depths = &now->queues[queue].depths;
        take_away(&depths->sum, before->queues[queue].depths.sum);
        for (int i = 0; i < SL_DEPTH_CLASSES; i++)
            take_away(&depths->matches[i], before->queues[queue].depths.matches[i]);
    }
}

/* In a large job, a pair that has only now become one of the heaviest has no known past. */
static void subtract_pair(struct sl_pair *now, const struct sl_report *before)
{
    const struct sl_pair *old = sl_report_find_pair(before, now->from, now->to);
    if (!old && before->rank_blocks.size > 1)
        old = now;
    if (old) {
        take_away(&now->bytes, old->bytes);
        take_away(&now->stall_ns, old->stall_ns);
    }
}

static void subtract(struct sl_report *now, const struct sl_report *before)
{
    for (int rank = 0; rank < now->rank_count; rank++)
        subtract_rank(&now->ranks[rank], &before->ranks[rank]);
    for (int cell = 0; cell < now->rank_blocks.count * now->rank_blocks.count; cell++) {
        take_away(&now->map_bytes[cell], before->map_bytes[cell]);
        take_away(&now->map_stall_ns[cell], before->map_stall_ns[cell]);
    }
    for (size_t i = 0; i < now->pair_count; i++)
        subtract_pair(&now->pairs[i], before);
}

sl_status sl_traffic_watch_look(struct sl_traffic_watch *watch)
{
    int64_t now_ns = sl_now_ns();
    struct look look = {.watch = watch,
                        .duration_ns = watch->looked_ns ? now_ns - watch->looked_ns : 0};
    watch->looked_ns = now_ns;
    sl_report_free(&watch->recent);
    sl_status status =
        sl_live_read(&watch->job, &(struct sl_logbook_reader){take_totals, &look, true});
    sl_report_finish(&look.totals);
    sl_report_finish(&watch->recent);
    if (have_same_ranks(&look.totals, &watch->totals))
        subtract(&watch->recent, &watch->totals);
    else
        sl_report_free(&watch->recent);
    sl_report_free(&watch->totals);
    watch->totals = look.totals;
    return status;
}

void sl_traffic_watch_free(struct sl_traffic_watch *watch)
{
    sl_report_free(&watch->totals);
    sl_report_free(&watch->recent);
    free(watch->ranks);
}
