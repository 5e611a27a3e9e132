#include "mpi/p2p/stall.h"

#include "base/futex.h"
#include "base/logbook.h"
#include "base/memory.h"
#include "base/settings.h"
#include "base/text.h"
#include "boot/boot.h"
#include "mpi/p2p/callers.h"
#include "mpi/wait/await.h"
#include "stream/flow.h"
#include "transport/outsider.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    /* A long body gets from one to two of these for its receive to come, which saves a copy. */
    PATIENCE_NS = 4 * SL_NS_PER_MS,
    MOST_PASSED_OVER = 256
};

/* Oldest first. Short bodies wait only for want of credit, and are pulled with no delay. */
static struct sl_list short_bodies, long_bodies;

static struct peer {
    struct sl_unexpected *blocking; /* Whose MPI_Send it is in, if the body is still there. */
    bool lacks_envelope;            /* It has said that it is blocked for want of one. */
    bool has_been_told;             /* That this rank lacks one, since it last granted any. */
} * peers;

static int64_t next_look_ns;
static bool long_body_is_new, long_body_wants_budget;
static bool has_warned;

static struct sl_list *list_for(const struct sl_unexpected *message)
{
    return message->bytes <= SL_EAGER_BYTES ? &short_bodies : &long_bodies;
}

static struct sl_unexpected *message_of(struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct sl_unexpected, pullable);
}

void sl_stall_remember(struct sl_unexpected *message)
{
    bool is_long = list_for(message) == &long_bodies;
    if (!sl_stall_would_pull(message->kind, message->entry.key, message->bytes))
        return;
    message->is_pullable = true;
    sl_list_append(list_for(message), &message->pullable);
    long_body_is_new |= is_long;
    if (message->kind == SL_BLOCKING_SEND)
        peers[message->peer].blocking = message;
}

void sl_stall_forget(struct sl_unexpected *message)
{
    if (!message->is_pullable)
        return;
    message->is_pullable = false;
    sl_list_remove(list_for(message), &message->pullable);
    if (peers[message->peer].blocking == message)
        peers[message->peer].blocking = NULL;
}

static bool try_pull(struct sl_unexpected *message)
{
    if (!sl_pool_try_hold(&sl_pools[SL_PAYLOAD], message->peer, (int64_t)message->bytes))
        return false;
    sl_unexpected_pull(message);
    return true;
}

static void look_at_long_bodies(void)
{
    long_body_is_new = long_body_wants_budget = false;
    int passed_over = 0;
    for (struct sl_link *link = long_bodies.first; link && passed_over < MOST_PASSED_OVER;) {
        struct sl_unexpected *message = message_of(link);
        link = link->next;
        if (!message->has_waited) {
            message->has_waited = long_body_is_new = true;
        } else if (!try_pull(message)) {
            long_body_wants_budget |= sl_flow_could_hold(message->bytes);
            passed_over++;
        }
    }
}

/* Returns the nanoseconds until the next look is needed. */
static int64_t pull_long_bodies(void)
{
    if (!long_bodies.first) {
        long_body_wants_budget = false;
        return SL_FOREVER;
    }
    int64_t now_ns = sl_now_ns();
    if (now_ns < next_look_ns)
        return next_look_ns - now_ns;
    look_at_long_bodies();
    next_look_ns = now_ns + PATIENCE_NS;
    return long_body_is_new ? PATIENCE_NS : SL_FOREVER;
}

static _Noreturn void fail_at_limit(int peer)
{
    char limit[SL_BYTES_TEXT];
    char text[SL_FAILURE_TEXT_BYTES];
    snprintf(
        text, sizeof text,
        "this rank waits for rank %d, whose earlier messages do not fit SLUICE_BUDGET_LIMIT=%s",
        peer, sl_format_bytes(sl_settings.budget_limit_bytes, limit));
    sl_logbook_fail(SL_CAUSE_OUT_OF_MEMORY, peer, text);
    sl_die("%s", text);
}

static void overdraw(enum sl_resource resource, int peer, size_t amount)
{
    struct sl_pool *pool = &sl_pools[resource];
    int64_t budget_before = pool->budget;
    sl_pool_overdraw(pool, peer, (int64_t)amount);
    if (pool->budget <= budget_before)
        return;
    if (sl_flow_room_below_limit(resource) < 0)
        fail_at_limit(peer);
    sl_flow_note_growth();
    if (!has_warned) {
        has_warned = true;
        sl_warn("going past SLUICE_BUDGET: this rank waits for rank %d, which cannot go on until "
                "its earlier messages have been buffered here",
                peer);
    }
}

static bool has_no_envelope(int peer)
{
    return sl_pools[SL_ENVELOPES].accounts[peer].credit == 0;
}

/* This rank cannot go on until the peer does. If it needs a message from the peer, that comes after
 * all that are queued there, whether or not the peer is blocked on them. */
static void let_go_on(int peer, bool needs_message)
{
    if (has_no_envelope(peer) && (needs_message || peers[peer].lacks_envelope)) {
        peers[peer].lacks_envelope = false;
        overdraw(SL_ENVELOPES, peer, 0);
    }
    struct sl_unexpected *message = peers[peer].blocking;
    if (message) {
        overdraw(SL_PAYLOAD, peer, message->bytes);
        sl_unexpected_pull(message);
    }
}

static struct sl_unexpected *find_body(const struct sl_list *bodies, int peer, uint32_t send)
{
    for (struct sl_link *link = bodies->first; link; link = link->next)
        if (message_of(link)->peer == peer && message_of(link)->send == send)
            return message_of(link);
    return NULL;
}

/* An inquiry takes milliseconds, so the peer gets room for as much again as is held for it. */
static void overdraw_amply(enum sl_resource resource, int peer, size_t amount)
{
    struct sl_pool *pool = &sl_pools[resource];
    int64_t more = SL_MIN(pool->accounts[peer].held, pool->usual_budget);
    overdraw(resource, peer, amount);
    sl_pool_raise(pool, SL_MAX(SL_MIN(more, sl_flow_room_below_limit(resource)), 0));
}

void sl_stall_make_room(int peer, uint32_t send)
{
    if (has_no_envelope(peer))
        overdraw_amply(SL_ENVELOPES, peer, 0);
    struct sl_unexpected *message = find_body(&short_bodies, peer, send);
    if (!message)
        message = find_body(&long_bodies, peer, send);
    if (message && !try_pull(message)) {
        overdraw_amply(SL_PAYLOAD, peer, message->bytes);
        sl_unexpected_pull(message);
    }
}

/* A wildcard is in a cycle only if every rank that could match it is held back. */
static void let_all_go_on(const struct sl_comm *comm)
{
    for (int rank = 0; rank < comm->remote_size; rank++) {
        int peer = sl_group_peer(comm->remote, rank);
        if (peer != sl_job.rank && !has_no_envelope(peer) && !peers[peer].blocking)
            return;
    }
    for (int rank = 0; rank < comm->remote_size; rank++)
        let_go_on(sl_group_peer(comm->remote, rank), true);
}

static void break_cycle_through(struct sl_need_visitor *visitor SL_UNUSED, struct sl_need need)
{
    bool is_receive =
        need.kind == SL_NEED_MESSAGE ||
        (need.kind == SL_NEED_COLLECTIVE && need.request && need.request->kind == SL_RECEIVE);
    if (is_receive && need.peer == SL_ANY_SOURCE) {
        let_all_go_on(need.comm);
    } else if (is_receive) {
        let_go_on(need.peer, true);
    } else if (need.kind == SL_NEED_CREDIT) {
        if (!peers[need.peer].has_been_told)
            sl_outbox_send_note(need.peer, SL_HANDLER_BLOCKED, "", 0);
        peers[need.peer].has_been_told = true;
        let_go_on(need.peer, false);
    } else if (need.kind == SL_NEED_COLLECTIVE && !need.request) {
        let_go_on(need.peer, false);
    }
}

static void break_cycles(void)
{
    const struct sl_await *await = sl_awaited;
    if (await && !await->class->needs_any && !await->class->is_over(await->object))
        await->class->visit_needs(
            await->object,
            &(struct sl_need_visitor){.visit = break_cycle_through, .is_hasty = true});
}

/* The note follows all that its sender has sent, so credit left means that a grant is under way. */
static SL_NOTE_HANDLER(on_blocked)
{
    peers[peer].lacks_envelope = has_no_envelope(peer);
    return NULL;
}

void sl_stall_note_grant(int peer)
{
    peers[peer].has_been_told = false;
}

int64_t sl_stall_apply_rule(void)
{
    while (short_bodies.first && try_pull(message_of(short_bodies.first)))
        continue;
    int64_t look_ns = pull_long_bodies();
    enum sl_want want = short_bodies.first       ? SL_WANT_SHORT_PAYLOAD
                        : long_body_wants_budget ? SL_WANT_LONG_PAYLOAD
                                                 : SL_WANT_NOTHING;
    int64_t growth_ns = sl_flow_stalled(want);
    if (sl_p2p_has_one_caller())
        break_cycles();
    return sl_sooner(look_ns, growth_ns);
}

void sl_stall_start(void)
{
    peers = sl_alloc_zeroed((size_t)sl_job.size, sizeof *peers);
    sl_handlers[SL_HANDLER_BLOCKED] = on_blocked;
}

void sl_stall_grow(int peer_limit)
{
    peers = sl_grow_zeroed(peers, sl_peer_limit(), peer_limit, sizeof *peers);
}

void sl_stall_reset(int peer)
{
    peers[peer] = (struct peer){0};
}

void sl_stall_stop(void)
{
    free(peers);
    peers = NULL;
    short_bodies = long_bodies = (struct sl_list){0};
}
