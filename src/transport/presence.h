/* What ranks that share memory can see of each other, and do for each other. Unless it says
 * otherwise, the caller owns the engine. */
#ifndef SL_TRANSPORT_PRESENCE_H
#define SL_TRANSPORT_PRESENCE_H
#include "base/compiler.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A rank attends to its messages if `runs` is moving, or `sleepers` is not zero. */
struct sl_presence {
    _Atomic uint32_t runs; /* Of the engine, by the program's threads. */
    _Atomic int sleepers;  /* The program's threads that are asleep in a wait. */
    _Atomic int recalls;   /* Of credit, by the host's ranks, that it has yet to answer. */

    /* The reasons for which its agent should wake, and the agent's futex. */
    _Atomic uint32_t calls;

    _Atomic bool has_exited; /* Without finalizing, which not every launcher minds. */
};

/* Valid in any phase of the library's life. */
extern struct sl_presence *sl_own_presence;

/* NULL unless the peer is another rank, and shared memory carries its messages. */
struct sl_presence *sl_presence_of(int peer);

static inline uint32_t sl_presence_runs(struct sl_presence *presence)
{
    return atomic_load_explicit(&presence->runs, memory_order_relaxed);
}

/* True if the rank has attended to its messages since its runs stood at this count. */
static inline bool sl_presence_has_attended(struct sl_presence *presence, uint32_t runs)
{
    return sl_presence_runs(presence) != runs ||
           atomic_load_explicit(&presence->sleepers, memory_order_relaxed) != 0;
}

/* The CPUs to which any rank of the host was bound at the start, and the number of those ranks.
 * A lone rank may get no CPUs. Any thread may ask. */
int sl_host_cpus(cpu_set_t *cpus);

/* What the host's ranks have seen of one CPU: see stream/yield.h. */
struct sl_cpu_note {
    _Alignas(SL_CACHE_LINE) _Atomic int64_t left_ns;
    _Atomic int64_t cheap_yields; /* Since one last lost a slice. */
    _Atomic int64_t pause_ns, pause_ends_ns;
};

/* That of the CPU on which the caller runs. */
struct sl_cpu_note *sl_own_cpu_note(void);

/* Lets the host's ranks reach into this process, before it tells one of them an address. Returns
 * false if the kernel has been found to forbid such copies. */
bool sl_reach_allow(void);

/* Kernel copies from and to a peer that has a presence, and has allowed them. One that fails may
 * have copied a part. */
bool sl_reach_read(int peer, void *here, uintptr_t there, size_t bytes);
bool sl_reach_write(int peer, const void *here, uintptr_t there, size_t bytes);

#endif
