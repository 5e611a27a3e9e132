#include "stream/agent.h"

#include "base/futex.h"
#include "stream/agent_thread.h"
#include "stream/engine.h"
#include "stream/prompt.h"
#include "stream/summons.h"

enum {
    SHORTEST_NAP_NS = SL_NS_PER_MS,
    LONGEST_NAP_NS = 8 * SL_NS_PER_MS,
    SPINS = 1000, /* About what a peer needs to answer, if it is running. */
    TURNS_OF_A_HANDSHAKE = 3,

    /* A program that stays out of the engine for this long is taken to have gone. */
    GRACE_NS = 2 * SL_NS_PER_US
};

enum state {
    ABSENT,
    WATCHING,  /* Napping between glances, or running the engine. */
    LISTENING, /* Asleep on the transport, in the program's place. */
    PARKED,
    STOPPED
};

bool (*sl_agent_has_receives)(void);
void (*sl_agent_on_no_receives)(void);

/* These change only under the engine's ownership. The agent reads them at any time. */
static _Atomic uint32_t state = STOPPED;
static _Atomic uint32_t work_added, work_removed, holds;
static _Atomic bool minds_receives, minds_credit, has_network;

static _Atomic bool naps_long;
static _Atomic uint32_t runs_at_summons;

static uint32_t peek(_Atomic uint32_t *word)
{
    return atomic_load_explicit(word, memory_order_relaxed);
}

static void increment(_Atomic uint32_t *word)
{
    atomic_store_explicit(word, peek(word) + 1, memory_order_relaxed);
}

static uint32_t own_runs(void)
{
    return sl_presence_runs(sl_own_presence);
}

static bool has_work(void)
{
    return peek(&work_added) != peek(&work_removed);
}

/* Short receives need the agent from a summons until the program is back; and always where there
 * is a network, since no summons comes over that. */
static bool may_be_awaited(void)
{
    return minds_receives && (has_network || peek(&runs_at_summons) == own_runs());
}

static bool may_owe_credit(void)
{
    return minds_credit && (has_network || sl_own_presence->recalls > 0);
}

static bool has_reason_to_watch(void)
{
    return (has_work() || may_be_awaited() || may_owe_credit()) && sl_own_presence->sleepers == 0;
}

/* In the agent's thread. */

static void listen_for_peers(struct sl_waiter *waiter)
{
    /* Idle credit is not worth polling for as long as the program computes. */
    if (minds_credit && !has_work() && sl_transport_must_be_polled()) {
        minds_credit = false;
        return;
    }
    uint32_t ticket = sl_transport_arm();
    if (ticket != waiter->ticket) {
        *waiter = (struct sl_waiter){.ticket = ticket, .spins = SPINS};
        sl_outbox_await_space();
        return;
    }
    state = LISTENING;
    sl_engine_sleep(waiter, SL_FOREVER);
    if (state == LISTENING)
        state = WATCHING;
}

static bool is_needed(void)
{
    if (minds_receives && !sl_agent_has_receives()) {
        minds_receives = false;
        sl_agent_on_no_receives();
    }
    return has_reason_to_watch();
}

/* Runs the engine until the work is done or the program is back. Returns true if anything moved.
 * An intruder, which has a CPU only by taking it from a rank, spins only amid a stream. */
static bool stand_in(uint32_t runs, bool is_intruder)
{
    uint64_t turns = 0;
    sl_engine_enter();
    if (state == PARKED)
        state = WATCHING;
    if (atomic_exchange(&sl_own_presence->calls, 0) & SL_CALL_SUMMONED)
        runs_at_summons = own_runs();
    for (struct sl_waiter waiter = {0}; state != STOPPED && !sl_engine_is_wanted() &&
                                        !sl_presence_has_attended(sl_own_presence, runs) &&
                                        is_needed();) {
        if (sl_engine_turn(false)) {
            waiter = (struct sl_waiter){0};
            turns++;
        } else if (waiter.spins++ < SPINS && !sl_host_is_crowded() &&
                   (!is_intruder || turns > TURNS_OF_A_HANDSHAKE)) {
            sl_cpu_relax();
        } else {
            sl_summons_review(true);
            listen_for_peers(&waiter);
        }
    }
    if (!has_work())
        sl_own_presence->calls &= ~(uint32_t)SL_CALL_PROMPTED;
    sl_engine_leave();
    return turns > 0;
}

/* The program may be in the very call that prompted, and on this CPU: it goes first. */
static bool has_program_gone(uint32_t runs)
{
    int64_t ready_ns = sl_now_ns();
    sched_yield();
    if (sl_own_presence->calls & SL_CALL_SUMMONED)
        sl_prompt_note_delay(sl_now_ns() - ready_ns);
    for (uint32_t added = peek(&work_added) - 1; added != peek(&work_added);) {
        added = peek(&work_added);
        for (int64_t end_ns = sl_now_ns() + GRACE_NS; sl_now_ns() < end_ns;)
            sl_cpu_relax();
        if (sl_presence_has_attended(sl_own_presence, runs))
            return false;
    }
    return true;
}

static void answer_prompt(void)
{
    uint32_t runs = own_runs();
    if (has_program_gone(runs) && has_work() && stand_in(runs, false)) {
        sl_prompt_has_paid();
    } else {
        sl_prompt_was_vain();
        sl_own_presence->calls &= ~(uint32_t)SL_CALL_PROMPTED;
    }
}

/* A turn that finds a caller adds work, and so ends the parking. */
static void answer_door(void)
{
    sl_engine_enter();
    if (state == PARKED)
        sl_engine_turn(false);
    sl_engine_leave();
}

/* A prompt may have come on the way in. Left standing, it would end every doze at once. */
static void park(void)
{
    sl_engine_enter();
    if (state == WATCHING && !has_reason_to_watch()) {
        state = PARKED;
        sl_own_presence->calls &= ~(uint32_t)SL_CALL_PROMPTED;
    }
    sl_engine_leave();
}

/* Returns the calls that have come. A prompt stays set until it is heeded, to spare the next. */
static uint32_t doze(int64_t nap_ns)
{
    _Atomic uint32_t *calls = &sl_own_presence->calls;
    naps_long = nap_ns > SHORTEST_NAP_NS;
    if (state != PARKED)
        sl_futex_wait(calls, 0, nap_ns);
    else if (!sl_agent_thread_has_doors())
        sl_futex_wait(calls, 0, SL_FOREVER);
    else if (sl_agent_thread_watch_doors())
        answer_door();
    return atomic_fetch_and(calls, SL_CALL_PROMPTED);
}

struct glance {
    uint32_t runs, work_added, holds;
};

/* After a whole nap. Returns the length of the next. */
static int64_t glance_again(struct glance before, int64_t nap_ns)
{
    bool is_away = !sl_presence_has_attended(sl_own_presence, before.runs);
    if (is_away && has_work()) {
        if (stand_in(before.runs, false))
            sl_prompt_has_paid();
        return SHORTEST_NAP_NS;
    }
    if (peek(&holds) != before.holds)
        return SHORTEST_NAP_NS;
    if (nap_ns < LONGEST_NAP_NS)
        return 2 * nap_ns;
    if (!has_reason_to_watch() && peek(&work_added) == before.work_added) {
        park();
        return SHORTEST_NAP_NS;
    }
    if (is_away && has_reason_to_watch())
        stand_in(before.runs, !sl_agent_has_spare_cpu());
    return LONGEST_NAP_NS;
}

static void watch(void)
{
    for (int64_t nap_ns = SHORTEST_NAP_NS; state != STOPPED;) {
        struct glance before = {own_runs(), peek(&work_added), peek(&holds)};
        bool was_parked = state == PARKED;
        uint32_t calls = doze(nap_ns);
        if (state == STOPPED || (state == PARKED && !(calls & SL_CALL_SUMMONED)))
            continue;
        if (calls & SL_CALL_SUMMONED)
            runs_at_summons = own_runs();
        sl_agent_thread_take_seat();
        sl_prompt_review();
        if (calls & SL_CALL_SUMMONED && has_reason_to_watch())
            stand_in(runs_at_summons, !sl_agent_has_spare_cpu());
        else if (calls & SL_CALL_PROMPTED)
            answer_prompt();
        else if (calls & SL_CALL_ROUSED || was_parked)
            nap_ns = SHORTEST_NAP_NS;
        else
            nap_ns = glance_again(before, nap_ns);
    }
}

/* In the thread that owns the engine. */

/* If there can be no thread, operations still finish: when the program next waits for them. */
static void start(enum state first)
{
    state = first;
    if (!sl_agent_thread_start(watch))
        state = STOPPED;
}

void sl_agent_call(struct sl_presence *presence, enum sl_agent_call reason)
{
    if (atomic_fetch_or(&presence->calls, reason) == 0)
        sl_futex_wake_all(&presence->calls);
}

SL_COLD static void rouse(enum state next)
{
    enum state was = atomic_exchange(&state, next);
    if (was == LISTENING)
        sl_transport_wake();
    if (was == PARKED)
        sl_agent_thread_knock();
    if (was == PARKED || next == STOPPED)
        sl_agent_call(sl_own_presence, SL_CALL_ROUSED);
}

static void end_thread(void)
{
    if (state == ABSENT || state == STOPPED)
        return;
    rouse(STOPPED);
    sl_agent_thread_join();
    sl_own_presence->calls = 0;
}

sl_status sl_agent_prepare(void)
{
    state = sl_offload.pieces == SL_OFFLOAD_NONE ? STOPPED : ABSENT;
    work_added = work_removed = 0;
    minds_receives = minds_credit = false;
    runs_at_summons = own_runs() - 1;
    return sl_agent_thread_prepare();
}

void sl_agent_stop(void)
{
    end_thread();
    state = STOPPED;
    sl_agent_thread_close_doors();
}

/* A running agent reads the doors without owning the engine, so a new one takes over. */
void sl_agent_mind_door(int fd)
{
    has_network = sl_transport_polls_network();
    if (fd < 0 || state == STOPPED)
        return;
    end_thread();
    sl_agent_thread_add_door(fd);
    start(has_reason_to_watch() ? WATCHING : PARKED);
}

void sl_agent_add_work(void)
{
    increment(&work_added);
    uint32_t now = peek(&state);
    if (now == ABSENT)
        start(WATCHING);
    else if (now == PARKED || now == LISTENING)
        rouse(WATCHING);
}

void sl_agent_remove_work(void)
{
    increment(&work_removed);
}

void sl_agent_add_operation(size_t bytes)
{
    sl_agent_add_work();
    if (sl_prompt_is_due(bytes) && peek(&state) != STOPPED)
        sl_agent_call(sl_own_presence, SL_CALL_PROMPTED);
}

void sl_agent_add_duty(void)
{
    if (sl_offload.pieces >= SL_OFFLOAD_MATCHING)
        sl_agent_add_work();
}

void sl_agent_remove_duty(void)
{
    if (sl_offload.pieces >= SL_OFFLOAD_MATCHING)
        sl_agent_remove_work();
}

static void stand_by(_Atomic bool *concern)
{
    if (sl_offload.pieces < SL_OFFLOAD_MATCHING)
        return;
    *concern = true;
    if (state == ABSENT)
        start(PARKED);
    sl_agent_remind();
}

void sl_agent_mind_receives(void)
{
    stand_by(&minds_receives);
}

void sl_agent_mind_credit(void)
{
    stand_by(&minds_credit);
}

bool sl_agent_mind_held_bytes(bool is_holding)
{
    if (!is_holding) {
        sl_agent_remove_work();
        return true;
    }
    increment(&holds);
    /* The agent leaves the work to a thread that is waiting. */
    sl_engine_wake_sleepers();
    sl_agent_add_work();
    if (naps_long && atomic_exchange(&naps_long, false))
        sl_agent_call(sl_own_presence, SL_CALL_ROUSED);
    return peek(&state) != STOPPED;
}

void sl_agent_remind(void)
{
    if (peek(&state) == PARKED && has_reason_to_watch())
        rouse(WATCHING);
}
