#include "mpi/rma/holding.h"

#include "base/clock.h"
#include "base/memory.h"
#include "mpi/rma/origin.h"
#include "stream/summons.h"
#include "transport/shm/bell.h"

#include <stdlib.h>

/* How long a reader lets earlier writers go first. */
enum { COURTESY_NS = 10 * SL_NS_PER_MS };

struct borne_claim {
    struct sl_link link;
    struct sl_claim claim;
    struct sl_target *origin;
};

static void take_directly(struct sl_control *control, enum sl_lock_type type)
{
    struct sl_claim claim = sl_lock_claim(&control->lock, type);
    if (SL_LIKELY(sl_lock_try(&control->lock, &claim)))
        return;
    int64_t since_ns = sl_now_ns();
    struct sl_waiter waiter = {0};
    do {
        sl_engine_step(&waiter);
        if (sl_waiter_is_armed(&waiter))
            control->has_sleepers = true;
        claim.insists = type == SL_LOCK_SHARED && sl_now_ns() - since_ns > COURTESY_NS;
    } while (!sl_lock_try(&control->lock, &claim));
}

static void take_by_message(const struct sl_target *target, enum sl_lock_type type)
{
    bool may_insist = type == SL_LOCK_SHARED;
    sl_send_rma_note(target, may_insist ? SL_NOTE_LOCK_SHARED : SL_NOTE_LOCK_EXCLUSIVE);
    sl_summons_expect(target->peer);
    int64_t since_ns = sl_now_ns();
    for (struct sl_waiter waiter = {0}; target->hold != SL_HELD; sl_engine_step(&waiter)) {
        if (may_insist && sl_now_ns() - since_ns > COURTESY_NS) {
            sl_send_rma_note(target, SL_NOTE_INSIST);
            may_insist = false;
        }
    }
    sl_summons_forget(target->peer);
}

void sl_hold_take(struct sl_target *target, enum sl_lock_type type)
{
    target->hold = SL_HOLD_SOUGHT;
    target->lock_type = (uint8_t)type;
    if (target->control)
        take_directly(target->control, type);
    else
        take_by_message(target, type);
    target->hold = SL_HELD;
}

static void grant_borne_claims(struct sl_win *win)
{
    for (struct sl_link *link = win->borne_claims.first, *next; link; link = next) {
        struct borne_claim *borne = SL_CONTAINER_OF(link, struct borne_claim, link);
        struct sl_control *control = sl_win_self(win)->control;
        next = link->next;
        if (!sl_lock_try(&control->lock, &borne->claim))
            continue;
        control->borne_claims--;
        sl_list_remove(&win->borne_claims, link);
        sl_send_rma_note(borne->origin, SL_NOTE_GRANTED);
        free(borne);
    }
}

/* A claimant announces itself before it tries the lock, and this looks after it has released it. */
static void release(const struct sl_win *win, struct sl_control *control, enum sl_lock_type type)
{
    sl_lock_release(&control->lock, type);
    if (SL_LIKELY(!control->has_sleepers) || !atomic_exchange(&control->has_sleepers, false))
        return;
    for (int rank = 0; rank < win->comm->size; rank++)
        if (win->targets[rank].control)
            sl_bell_ring(&sl_segment.mailboxes[sl_host.rank_of[win->targets[rank].peer]]);
}

void sl_release_borne_lock(struct sl_win *win, enum sl_lock_type type)
{
    release(win, sl_win_self(win)->control, type);
    grant_borne_claims(win);
}

static void add_claim(struct sl_win *win, struct sl_target *origin, enum sl_lock_type type)
{
    struct sl_control *control = sl_win_self(win)->control;
    struct borne_claim *borne = sl_alloc(sizeof *borne);
    control->borne_claims++;
    *borne = (struct borne_claim){.claim = sl_lock_claim(&control->lock, type), .origin = origin};
    sl_list_append(&win->borne_claims, &borne->link);
}

/* The note may have crossed with the grant, and then finds no claim. */
static void insist(const struct sl_win *win, const struct sl_target *origin)
{
    for (struct sl_link *link = win->borne_claims.first; link; link = link->next) {
        struct borne_claim *borne = SL_CONTAINER_OF(link, struct borne_claim, link);
        borne->claim.insists |= borne->origin == origin;
    }
}

void sl_on_lock_note(struct sl_win *win, struct sl_target *sender, enum sl_rma_note note)
{
    if (note == SL_NOTE_GRANTED) {
        sender->hold = SL_HELD;
        return;
    }
    if (note == SL_NOTE_INSIST)
        insist(win, sender);
    else if (note != SL_NOTE_RELEASED)
        add_claim(win, sender, note == SL_NOTE_LOCK_SHARED ? SL_LOCK_SHARED : SL_LOCK_EXCLUSIVE);
    grant_borne_claims(win);
}

void sl_hold_begin_release(struct sl_win *win, struct sl_target *target)
{
    if (target->hold != SL_HELD || target->control)
        sl_origin_confirm(win, target);
    else
        sl_origin_ask(win, target,
                      target->lock_type == SL_LOCK_SHARED ? SL_UNLOCK_SHARED : SL_UNLOCK_EXCLUSIVE);
}

void sl_hold_end_release(const struct sl_win *win, struct sl_target *target)
{
    if (target->hold == SL_HELD && target->control) {
        release(win, target->control, target->lock_type);
        if (target->control->borne_claims > 0)
            sl_send_rma_note(target, SL_NOTE_RELEASED);
    }
    target->hold = SL_NOT_HELD;
}
