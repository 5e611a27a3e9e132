#include "stream/yield.h"

#include "stream/owner.h"
#include "transport/presence.h"

enum {
    /* Another session's threads take slices too, but as their share and not for a yield. Hundreds
     * of cheap yields then lie between two losses. */
    TELLING_CHEAP_YIELDS = 16,
    FIRST_PAUSE_NS = 2 * SL_NS_PER_MS,
    LONGEST_PAUSE_NS = 128 * SL_NS_PER_MS
};

/* A rank may be moved to another CPU at any time, but a lost update only blurs an estimate. */
#define GET(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

void sl_yield(void)
{
    unsigned depth = sl_engine_step_out();
    sched_yield();
    sl_engine_step_in(depth);
}

bool sl_yields_are_dear(int64_t now_ns)
{
    return now_ns < GET(sl_own_cpu_note()->pause_ends_ns);
}

void sl_yield_note_leaving(int64_t now_ns)
{
    SET(sl_own_cpu_note()->left_ns, now_ns);
}

static void note_lost_slice(struct sl_cpu_note *cpu, int64_t now_ns)
{
    int64_t pause_ns = 0;
    if (GET(cpu->cheap_yields) < TELLING_CHEAP_YIELDS)
        pause_ns = SL_MIN(2 * GET(cpu->pause_ns) + FIRST_PAUSE_NS, LONGEST_PAUSE_NS);
    SET(cpu->pause_ns, pause_ns);
    SET(cpu->pause_ends_ns, now_ns + pause_ns);
    SET(cpu->cheap_yields, 0);
}

int64_t sl_yield_timed(int64_t now_ns)
{
    sl_yield_note_leaving(now_ns);
    sl_yield();
    int64_t back_ns = sl_now_ns();
    struct sl_cpu_note *cpu = sl_own_cpu_note();
    if (back_ns - SL_MAX(now_ns, GET(cpu->left_ns)) > SL_SLICE_NS)
        note_lost_slice(cpu, back_ns);
    else
        SET(cpu->cheap_yields, GET(cpu->cheap_yields) + 1);
    return back_ns - now_ns;
}
