#include "mpi/p2p/stall.h"

#include "base/futex.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "stream/flow.h"

#include <stdlib.h>

enum {
    /* A long body gets from one to two of these for its receive to come, which saves a copy. */
    PATIENCE_NS = 4 * SL_NS_PER_MS,
    MOST_PASSED_OVER = 256
};

/* Oldest first. Short bodies wait only for want of credit, and are pulled with no delay. */
static struct sl_list short_bodies, long_bodies;

/* For each peer, the message whose MPI_Send it is blocked in, if the body is still there. */
static struct sl_unexpected **blocking;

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
    /* No MPI buffers a long message of a collective, so no program relies on it. */
    if (message->kind == SL_SYNCHRONOUS_SEND ||
        (is_long && sl_key_is_collective(message->entry.key)))
        return;
    message->is_pullable = true;
    sl_list_append(list_for(message), &message->pullable);
    long_body_is_new |= is_long;
    if (message->kind == SL_BLOCKING_SEND)
        blocking[message->peer] = message;
}

void sl_stall_forget(struct sl_unexpected *message)
{
    if (!message->is_pullable)
        return;
    message->is_pullable = false;
    sl_list_remove(list_for(message), &message->pullable);
    if (blocking[message->peer] == message)
        blocking[message->peer] = NULL;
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

static void overdraw(enum sl_resource resource, int peer, size_t amount)
{
    struct sl_pool *pool = &sl_pools[resource];
    int64_t budget_before = pool->budget;
    sl_pool_overdraw(pool, peer, (int64_t)amount);
    if (pool->budget > budget_before && !has_warned) {
        has_warned = true;
        sl_warn("going past SLUICE_BUDGET: this rank waits for a message from rank %d, which "
                "cannot send it until its earlier ones have been buffered here",
                peer);
    }
}

/* The awaited message can come only from one peer, and only after all that it is sending now. */
static void break_cycle(const struct sl_request *awaited)
{
    if (!awaited || awaited->state != SL_POSTED || awaited->peer < 0)
        return;
    int peer = awaited->peer;
    if (sl_pools[SL_ENVELOPES].accounts[peer].credit == 0)
        overdraw(SL_ENVELOPES, peer, 0);
    struct sl_unexpected *message = blocking[peer];
    if (message) {
        overdraw(SL_PAYLOAD, peer, message->bytes);
        sl_unexpected_pull(message);
    }
}

static int64_t sooner(int64_t a_ns, int64_t b_ns)
{
    return a_ns == SL_FOREVER ? b_ns : b_ns == SL_FOREVER ? a_ns : SL_MIN(a_ns, b_ns);
}

static int64_t on_stall(void)
{
    while (short_bodies.first && try_pull(message_of(short_bodies.first)))
        continue;
    int64_t look_ns = pull_long_bodies();
    enum sl_want want = short_bodies.first       ? SL_WANT_SHORT_PAYLOAD
                        : long_body_wants_budget ? SL_WANT_LONG_PAYLOAD
                                                 : SL_WANT_NOTHING;
    int64_t growth_ns = sl_flow_stalled(want);
    break_cycle(sl_awaited_receive);
    return sooner(look_ns, growth_ns);
}

void sl_stall_start(void)
{
    blocking = sl_alloc_zeroed((size_t)sl_job.size, sizeof(struct sl_unexpected *));
    sl_engine_on_stall = on_stall;
}

void sl_stall_stop(void)
{
    free(blocking);
    blocking = NULL;
    short_bodies = long_bodies = (struct sl_list){0};
}
