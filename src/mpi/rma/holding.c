#include "mpi/rma/holding.h"

#include "base/clock.h"
#include "base/memory.h"
#include "mpi/rma/origin.h"
#include "mpi/wait/await.h"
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

/* This rank's wait for a lock. */
struct bid {
    const struct sl_win *win;
    struct sl_target *target;
    struct sl_claim claim;
};

static bool is_won(void *argument)
{
    struct bid *bid = argument;
    struct sl_target *target = bid->target;
    if (target->hold != SL_HELD && target->control &&
        sl_lock_try(&target->control->lock, &bid->claim))
        target->hold = SL_HELD;
    return target->hold == SL_HELD;
}

static bool is_courteous(const struct bid *bid)
{
    return bid->claim.type == SL_LOCK_SHARED && !bid->claim.insists;
}

static void visit_needs(void *argument, struct sl_need_visitor *visitor)
{
    const struct bid *bid = argument;
    visitor->visit(visitor,
                   (struct sl_need){.kind = is_courteous(bid) ? SL_NEED_UNKNOWN : SL_NEED_LOCK,
                                    .peer = bid->target->peer,
                                    .comm = bid->win->comm});
}

SL_NOINLINE static sl_status await_lock(struct bid *bid)
{
    static const struct sl_await_class class = {.is_over = is_won, .visit_needs = visit_needs};
    struct sl_control *control = bid->target->control;
    int64_t since_ns = sl_now_ns();
    struct sl_await await;
    struct sl_waiter waiter = {0};
    sl_await_begin(&await, &class, bid);
    do {
        sl_engine_step(&waiter);
        if (control && sl_waiter_is_armed(&waiter))
            control->has_sleepers = true;
        if (is_courteous(bid) && sl_now_ns() - since_ns > COURTESY_NS) {
            bid->claim.insists = true;
            if (!control)
                sl_send_rma_note(bid->target, SL_NOTE_INSIST);
        }
    } while (sl_await_goes_on(&await, &class, bid));
    return sl_await_end(&await);
}

sl_status sl_hold_take(const struct sl_win *win, struct sl_target *target, enum sl_lock_type type)
{
    struct bid bid = {win, target, {.type = type}};
    target->hold = SL_HOLD_SOUGHT;
    target->lock_type = (uint8_t)type;
    if (target->control)
        bid.claim = sl_lock_claim(&target->control->lock, type);
    else
        sl_send_rma_note(target,
                         type == SL_LOCK_SHARED ? SL_NOTE_LOCK_SHARED : SL_NOTE_LOCK_EXCLUSIVE);
    sl_status status = SL_LIKELY(is_won(&bid)) ? SL_OK : await_lock(&bid);
    if (target->hold == SL_HELD)
        return SL_OK;
    target->hold = SL_HOLD_LOST;
    return status;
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
        if (sender->hold == SL_HOLD_SOUGHT)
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
    if (target->hold != SL_HOLD_LOST)
        target->hold = SL_NOT_HELD;
}

void sl_drop_borne_claims(struct sl_win *win)
{
    for (struct sl_link *link = win->borne_claims.first, *next; link; link = next) {
        next = link->next;
        free(SL_CONTAINER_OF(link, struct borne_claim, link));
    }
}
