#include "mpi/coll/watch.h"

#include "base/clock.h"
#include "base/counters.h"
#include "base/futex.h"
#include "base/memory.h"
#include "mpi/p2p/unexpected.h"

#include <stdlib.h>

enum { REVIEW_NS = 10 * SL_NS_PER_MS };

static struct sl_queue watched;
static uint64_t watch_count;

static struct sl_run *run_of(struct sl_entry *entry)
{
    return SL_CONTAINER_OF(entry, struct sl_run, watch);
}

static void unwatch(struct sl_run *run)
{
    sl_queue_remove(&watched, &run->watch);
    run->is_watched = false;
}

static void abandon(struct sl_run *run)
{
    bool *is_peer = sl_alloc_zeroed((size_t)run->comm->size, sizeof *is_peer);
    is_peer[run->batch.mismatch.rank] = true;
    for (size_t i = 0; i < run->schedule->step_count; i++) {
        const struct sl_step *step = &run->schedule->steps[i];
        if (step->action == SL_STEP_SEND || step->action == SL_STEP_RECEIVE)
            is_peer[step->peer] = true;
    }
    run->next_step = run->schedule->step_count;
    sl_batch_abandon(&run->batch, is_peer, run->tag, run->comm);
    free(is_peer);
}

bool sl_run_advance_watched(struct sl_run *run)
{
    bool is_over = sl_run_advance(run);
    if (SL_UNLIKELY(is_over && run->batch.mismatch.is_found && !run->batch.mismatch.is_told)) {
        abandon(run);
        is_over = run->batch.pending == 0;
    }
    if (is_over && run->is_watched) {
        unwatch(run);
    } else if (!is_over && !run->is_watched) {
        run->watch.key = (struct sl_key){run->comm->context + 1, 0, run->tag};
        run->is_watched = true;
        run->has_had_grace = false;
        sl_queue_append(&watched, &run->watch);
        watch_count++;
    }
    return is_over;
}

static void look_at_kept_messages(void)
{
    const struct sl_queue *kept = &sl_unexpected_messages;
    for (uint32_t place = kept->first; place < kept->end; place++) {
        const struct sl_entry *entry = kept->entries[place];
        if (!entry || !sl_key_is_collective(entry->key))
            continue;
        struct sl_entry *watch =
            sl_queue_find_exact(&watched, (struct sl_key){entry->key.context, 0, entry->key.tag});
        if (watch)
            sl_batch_compare(&run_of(watch)->batch, entry->key.source,
                             SL_CONTAINER_OF(entry, struct sl_unexpected, entry)->signature);
    }
}

/* Abandons a run at most, as that may end others. Returns false if no run knows of a mismatch. */
static bool give_up_on_one(void)
{
    bool is_any_doomed = false;
    for (uint32_t place = watched.first; place < watched.end; place++) {
        struct sl_run *run = watched.entries[place] ? run_of(watched.entries[place]) : NULL;
        if (!run || !run->batch.mismatch.is_found || run->batch.mismatch.is_told)
            continue;
        if (run->has_had_grace) {
            abandon(run);
            return true;
        }
        run->has_had_grace = is_any_doomed = true;
    }
    return is_any_doomed;
}

int64_t sl_runs_review(void)
{
    static uint64_t reviewed;
    static int64_t next_ns;
    uint64_t changes = sl_counters[SL_UNEXPECTED_ARRIVALS] + watch_count + sl_batch_mismatches;
    if (watched.count == 0 || changes == reviewed ||
        (sl_unexpected_messages.count == 0 && sl_batch_mismatches == 0))
        return SL_FOREVER;
    int64_t now_ns = sl_now_ns();
    if (now_ns < next_ns)
        return next_ns - now_ns;
    next_ns = now_ns + REVIEW_NS;
    look_at_kept_messages();
    if (give_up_on_one())
        return REVIEW_NS;
    reviewed = changes;
    return SL_FOREVER;
}

void sl_runs_stop(void)
{
    sl_queue_clear(&watched);
}
