/* The progress engine, and how to wait on it: spin, then yield, then sleep.
 *
 * The caller owns the engine, but other threads may own it for a while within any wait. */
#ifndef SL_STREAM_ENGINE_H
#define SL_STREAM_ENGINE_H
#include "stream/chore.h"
#include "stream/outbox.h"
#include "stream/owner.h"
#include "transport/presence.h"

sl_status sl_engine_start(size_t annex_bytes_each);
void sl_engine_stop(void);

/* Readies this process, and no other, for peers from other jobs, unless it is ready. */
sl_status sl_engine_open_up(void);

/* Sends what can be sent, takes in at most one piece, and does at most one chore. Returns true if
 * anything moved. */
SL_INLINE bool sl_engine_turn(bool is_program)
{
    bool moved = SL_UNLIKELY(sl_outbox_has_backlog()) && sl_outbox_flush();
    moved |= sl_transport_poll();
    return (SL_UNLIKELY(sl_due_chores.first != NULL) && sl_chores_run(is_program)) || moved;
}

/* Shows the agent and the host's ranks that the program is here. */
SL_INLINE void sl_engine_attend(void)
{
    struct sl_presence *own = sl_own_presence;
    atomic_store_explicit(&own->runs, sl_presence_runs(own) + 1, memory_order_relaxed);
}

/* As sl_engine_turn, by the application. */
bool sl_engine_run(void);

/* Zero while someone else wants this CPU: spinning would only keep the awaited rank off it. */
extern uint32_t sl_engine_spin_limit;

/* The start of a wait that one message is likely to end: spins until something arrives, and shows
 * it as sl_transport_peek does. Returns false, having done nothing, if that takes long. */
SL_INLINE bool sl_engine_peek(struct sl_arrival *arrival)
{
    if (SL_UNLIKELY(sl_outbox_has_backlog() || sl_due_chores.first))
        return false;
    sl_engine_attend();
    for (uint32_t spins = sl_engine_spin_limit / 8; !sl_transport_peek(arrival); spins--) {
        if (spins == 0 || sl_engine_is_wanted())
            return false;
        sl_cpu_relax();
    }
    return true;
}

/* Runs the engine while there is work, but for a bounded time. */
void sl_engine_catch_up(void);

/* How long one wait has been idle. It starts zeroed. */
struct sl_waiter {
    uint32_t spins, yields;
    uint32_t ticket; /* Odd once the transport is armed: unless work turns up, a sleep is next. */
    int64_t idle_since_ns;
    int64_t sleep_ns;
};

void sl_engine_idle(struct sl_waiter *waiter);

static inline bool sl_waiter_is_armed(const struct sl_waiter *waiter)
{
    return waiter->ticket != 0;
}

/* One step of a wait: `while (!condition) sl_engine_step(&waiter);`. The condition may depend on
 * anything that handlers do. */
SL_INLINE void sl_engine_step(struct sl_waiter *waiter)
{
    if (sl_engine_run())
        *waiter = (struct sl_waiter){0};
    else
        sl_engine_idle(waiter);
}

SL_INLINE void sl_engine_wait(bool (*ready)(void *argument), void *argument)
{
    struct sl_waiter waiter = {0};
    while (!ready(argument))
        sl_engine_step(&waiter);
}

/* Runs the engine until `ready` says so or there is nothing to do, and gives ready's answer. */
bool sl_engine_test(bool (*ready)(void *argument), void *argument);

/* Called whenever the application waits or tests and nothing moves. Returns the nanoseconds
 * within which it must be called again, or SL_FOREVER. */
extern int64_t (*sl_engine_on_stall)(bool will_sleep);

/* After a change that no message brought, and that a sleeping thread may be waiting for. */
static inline void sl_engine_wake_sleepers(void)
{
    if (atomic_load_explicit(&sl_own_presence->sleepers, memory_order_relaxed))
        sl_transport_wake();
}

/* Sleeps on an armed transport, as no longer the owner, for `limit_ns` at most. */
void sl_engine_sleep(struct sl_waiter *waiter, int64_t limit_ns);

#endif
