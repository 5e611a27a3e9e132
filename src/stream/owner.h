/* Ownership of the library's state: one thread at a time, the agent included.
 *
 * Nearly always the same thread comes again and again, so that thread is favoured: it enters and
 * leaves with plain stores. Any other takes a mutex and ends the favour, using membarrier to do
 * the fence that the favoured thread skips. Where membarrier is denied, and under ThreadSanitizer,
 * nobody is ever favoured. */
#ifndef SL_STREAM_OWNER_H
#define SL_STREAM_OWNER_H
#include "base/call.h"

#include <stdatomic.h>
#include <stdbool.h>

struct sl_visitor {
    _Atomic unsigned depth; /* Of nested entries. Written by its own thread alone. */
    bool holds_mutex;
    bool is_counted;
    bool is_program; /* It did not begin with is_counted set, as the library's threads do. */
    struct sl_call_note call; /* As it was when the thread last stepped out. */
};

extern SL_THREAD_LOCAL struct sl_visitor sl_visitor;
extern _Atomic(struct sl_visitor *) sl_favoured;
extern _Atomic int sl_takers;

/* The threads that have ever been the owner, less those that began with is_counted set. */
extern unsigned sl_visitor_count;

SL_COLD void sl_owner_take(void);
SL_COLD void sl_owner_unlock(void);

/* These work in any phase of the library's life, and may nest. */
SL_INLINE void sl_engine_enter(void)
{
    unsigned depth = atomic_load_explicit(&sl_visitor.depth, memory_order_relaxed);
    atomic_store_explicit(&sl_visitor.depth, depth + 1, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
    if (SL_UNLIKELY(atomic_load_explicit(&sl_favoured, memory_order_acquire) != &sl_visitor))
        sl_owner_take();
}

SL_INLINE void sl_engine_leave(void)
{
    unsigned depth = atomic_load_explicit(&sl_visitor.depth, memory_order_relaxed);
    atomic_store_explicit(&sl_visitor.depth, depth - 1, memory_order_release);
    if (SL_UNLIKELY(sl_visitor.holds_mutex))
        sl_owner_unlock();
}

/* True while another thread waits to become the owner. */
static inline bool sl_engine_is_wanted(void)
{
    return atomic_load_explicit(&sl_takers, memory_order_relaxed) != 0;
}

/* Leaves however deeply this thread has entered, and later comes back to that depth. */
unsigned sl_engine_step_out(void);
void sl_engine_step_in(unsigned depth);

/* Allows favours from now on, if the kernel does. The caller is the owner. */
void sl_owner_start(void);

#endif
