#include "stream/engine.h"

#include "base/counters.h"
#include "base/futex.h"
#include "base/settings.h"
#include "stream/agent.h"
#include "stream/flow.h"
#include "stream/public.h"
#include "stream/summons.h"
#include "stream/vote.h"
#include "stream/yield.h"

enum {
    /* Some tens of microseconds: a spin on a network is a system call. */
    LOCAL_SPINS = 2000,
    NETWORK_SPINS = 200,
    /* Each takes about as long as a switch to another thread. */
    SIBLING_SPINS = 64,
    SIBLING_TESTS = 16,
    SPINS_BETWEEN_REVIEWS = 256,
    NETWORK_SPINS_BETWEEN_YIELDS = 64,
    /* Waking a sleeper takes tens of microseconds: after this long, that is a small part. */
    YIELDING_NS = 2 * SL_NS_PER_MS,
    /* A yield does not give way to another session's or container's threads. A rank that has just
     * lost its CPU for a whole time slice therefore sleeps much sooner for a while. */
    CONTENDED_NS = 100 * SL_NS_PER_MS,
    CONTENDED_YIELDING_NS = 50 * SL_NS_PER_US,
    /* If it then waits in vain, it has probably kept the awaited rank off the CPU, and so sleeps at
     * once in this many waits. */
    HASTY_WAITS = 32,
    CROWDED_YIELDS = 32,
    /* A yield that takes longer has run another thread. */
    LONE_YIELD_NS = 3 * SL_NS_PER_US,
    FIRST_SLEEP_NS = SL_NS_PER_MS,
    LONGEST_SLEEP_NS = SL_NS_PER_S,
    TURNS_AT_A_TIME = 1024
};

uint32_t sl_engine_spin_limit;
int64_t (*sl_engine_on_stall)(bool will_sleep);

static int64_t contended_until_ns;
static uint32_t vain_tests; /* In a row. */
static int hasty_waits;

static uint32_t usual_spins(void)
{
    return sl_transport_polls_network() ? NETWORK_SPINS : LOCAL_SPINS;
}

sl_status sl_engine_start(size_t annex_bytes_each)
{
    sl_status status = sl_offload_parse(sl_settings.offload, &sl_offload);
    if (status == SL_OK)
        status = sl_transport_start(annex_bytes_each);
    if (status == SL_OK)
        status = sl_agent_prepare();
    if (status != SL_OK)
        return status;
    sl_engine_spin_limit = sl_host_is_crowded() ? 0 : usual_spins();
    sl_transport_on_holding = sl_agent_mind_held_bytes;
    sl_owner_start();
    sl_summons_start();
    sl_outbox_start();
    sl_flow_start();
    sl_public_start();
    sl_vote_start();
    sl_agent_mind_door(sl_transport_open_door());
    return SL_OK;
}

sl_status sl_engine_open_up(void)
{
    if (sl_transport_is_open())
        return SL_OK;
    int door;
    sl_status status = sl_transport_open_up(&door);
    if (status != SL_OK)
        return status;
    sl_engine_spin_limit = SL_MIN(sl_engine_spin_limit, usual_spins());
    sl_agent_mind_door(door);
    return SL_OK;
}

void sl_engine_stop(void)
{
    sl_agent_stop();
    sl_public_stop();
    sl_flow_stop();
    sl_outbox_stop();
    sl_transport_stop();
    sl_due_chores = (struct sl_list){0};
    sl_summons_stop();
}

bool sl_engine_run(void)
{
    sl_engine_attend();
    return sl_engine_turn(true);
}

/* The agent comes here from a chore that sends, and must not pass for the program. */
void sl_engine_catch_up(void)
{
    bool is_program = !sl_agent_is_caller();
    for (int turn = 0; turn < TURNS_AT_A_TIME; turn++)
        if (!(is_program ? sl_engine_run() : sl_engine_turn(false)))
            return;
}

static bool has_several_callers(void)
{
    return sl_visitor_count > 1;
}

/* While something else wants this CPU. It may be the awaited rank, which a spin would only delay;
 * but if it is a thread of ours, an answer that comes at once saves two switches. */
static uint32_t contended_spins(void)
{
    return has_several_callers() && !sl_transport_polls_network() ? SIBLING_SPINS : 0;
}

static void yield_and_adapt(int64_t now_ns)
{
    int64_t away_ns = sl_yield_timed(now_ns);
    sl_engine_spin_limit = away_ns > LONE_YIELD_NS ? contended_spins() : usual_spins();
    if (away_ns > SL_SLICE_NS)
        contended_until_ns = now_ns + CONTENDED_NS;
}

/* Returns false, and does not yield, once it is time to sleep. */
static bool yield_a_while(struct sl_waiter *waiter)
{
    int64_t now_ns = sl_now_ns();
    if (sl_host_is_crowded()) {
        if (waiter->yields == CROWDED_YIELDS || sl_yields_are_dear(now_ns) ||
            now_ns < sl_transport_lull_ends_ns)
            return false;
        waiter->yields++;
        sl_yield_timed(now_ns);
        return true;
    }
    if (hasty_waits > 0) {
        if (--hasty_waits == 0)
            sl_engine_spin_limit = usual_spins();
        return false;
    }
    if (waiter->yields++ == 0)
        waiter->idle_since_ns = now_ns;
    bool is_contended = now_ns < contended_until_ns;
    if (now_ns - waiter->idle_since_ns > (is_contended ? CONTENDED_YIELDING_NS : YIELDING_NS) ||
        (sl_yields_are_dear(now_ns) && !has_several_callers())) {
        if (is_contended) {
            hasty_waits = HASTY_WAITS;
            sl_engine_spin_limit = 0;
        }
        return false;
    }
    yield_and_adapt(now_ns);
    return true;
}

void sl_engine_sleep(struct sl_waiter *waiter, int64_t limit_ns)
{
    sl_outbox_await_space();
    int64_t sleep_ns = SL_MAX(waiter->sleep_ns, FIRST_SLEEP_NS);
    struct sl_sleep sleep = sl_transport_prepare_sleep(
        waiter->ticket, limit_ns == SL_FOREVER ? sleep_ns : SL_MIN(sleep_ns, limit_ns));
    unsigned depth = sl_engine_step_out();
    sl_transport_sleep(sleep);
    sl_engine_step_in(depth);
    waiter->sleep_ns = SL_MIN(4 * sleep_ns, LONGEST_SLEEP_NS);
}

SL_NOINLINE static void yield_or_sleep(struct sl_waiter *waiter)
{
    int64_t limit_ns = sl_engine_on_stall(sl_waiter_is_armed(waiter));
    /* On a crowded host, a peer that seems away is mostly just waiting for its turn. */
    if (!sl_host_is_crowded() || waiter->yields == 0 || sl_waiter_is_armed(waiter))
        sl_summons_review(sl_waiter_is_armed(waiter));
    if (!sl_waiter_is_armed(waiter) && yield_a_while(waiter))
        return;
    uint32_t ticket = sl_transport_arm();
    if (ticket != waiter->ticket) {
        /* Newly armed: the caller looks at its condition once more before any sleep. */
        waiter->ticket = ticket;
        waiter->sleep_ns = 0;
        sl_outbox_await_space();
        return;
    }
    int64_t asleep_at_ns = sl_now_ns();
    sl_yield_note_leaving(asleep_at_ns);
    sl_count_up(SL_SLEEPS, 1);
    sl_own_presence->sleepers++;
    sl_engine_sleep(waiter, limit_ns);
    sl_own_presence->sleepers--;
    sl_count_up(SL_SLEEP_NS, (uint64_t)(sl_now_ns() - asleep_at_ns));
    sl_agent_remind();
}

/* A rank that a network feeds steadily never spins to its limit. It would not learn that its CPU is
 * wanted, and keep that for whole slices. So these spins are counted across waits. */
static void count_network_spin(void)
{
    static uint32_t spins;
    if (++spins % NETWORK_SPINS_BETWEEN_YIELDS != 0)
        return;
    int64_t now_ns = sl_now_ns();
    if (!sl_yields_are_dear(now_ns))
        yield_and_adapt(now_ns);
}

void sl_engine_idle(struct sl_waiter *waiter)
{
    if (waiter->spins < sl_engine_spin_limit && !sl_engine_is_wanted()) {
        if (++waiter->spins % SPINS_BETWEEN_REVIEWS == 0)
            sl_summons_review(false);
        if (sl_job_has_network())
            count_network_spin();
        sl_cpu_relax();
    } else {
        yield_or_sleep(waiter);
    }
}

/* A thread that polls would keep its CPU for a whole slice from the one whose message has come. */
static bool should_give_way(void)
{
    return sl_host_is_crowded() || sl_engine_is_wanted() ||
           (has_several_callers() && ++vain_tests % SIBLING_TESTS == 0);
}

bool sl_engine_test(bool (*ready)(void *argument), void *argument)
{
    for (int turn = 0; !ready(argument); turn++) {
        if (turn == TURNS_AT_A_TIME)
            return false;
        if (!sl_engine_run()) {
            sl_engine_on_stall(false);
            sl_summons_review(false);
            if (should_give_way())
                sl_yield();
            return ready(argument);
        }
    }
    vain_tests = 0;
    return true;
}
