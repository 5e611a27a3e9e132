#include "stream/agent.h"

#include "base/futex.h"
#include "base/settings.h"
#include "stream/engine.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    SHORTEST_NAP_NS = SL_NS_PER_MS,
    LONGEST_NAP_NS = 8 * SL_NS_PER_MS,
    SPINS = 1000 /* About what a peer needs to answer, if it is running. */
};

enum state {
    ABSENT,
    WATCHING,  /* Napping between glances, or running the engine. */
    LISTENING, /* Asleep on the transport, in the application's place. */
    PARKED,
    STOPPED
};

static pthread_t thread;
static SL_THREAD_LOCAL bool is_agent;
/* These change only under the engine's ownership. The agent reads them at any time. */
static _Atomic uint32_t state;
static _Atomic uint32_t work_added, work_removed, holds;
static _Atomic bool naps_long;

/* With a door to watch, the agent parks on that, and is roused through a descriptor. */
static int door_fd = -1, other_door_fd = -1, rousing_fd = -1;

static uint32_t peek(_Atomic uint32_t *word)
{
    return atomic_load_explicit(word, memory_order_relaxed);
}

static void increment(_Atomic uint32_t *word)
{
    atomic_store_explicit(word, peek(word) + 1, memory_order_relaxed);
}

/* Work that no application thread is asleep on. */
static bool has_work(void)
{
    return peek(&work_added) != peek(&work_removed) && sl_engine_sleepers == 0;
}

static void listen_for_peers(struct sl_waiter *waiter)
{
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

/* Runs the engine until the work is done or the application is back. */
static void stand_in(uint32_t runs)
{
    struct sl_waiter waiter = {0};
    while (state != STOPPED && has_work() && peek(&sl_engine_runs) == runs &&
           !sl_engine_is_wanted()) {
        if (sl_engine_turn(false))
            waiter = (struct sl_waiter){0};
        else if (waiter.spins++ < SPINS && !sl_host_is_crowded())
            sl_cpu_relax();
        else
            listen_for_peers(&waiter);
    }
}

/* A turn that finds a caller adds work, and so ends the parking. */
static void watch_door(void)
{
    struct pollfd watched[] = {
        {door_fd, POLLIN, 0}, {rousing_fd, POLLIN, 0}, {other_door_fd, POLLIN, 0}};
    poll(watched, SL_COUNT_OF(watched), -1);
    if (watched[1].revents) {
        eventfd_read(rousing_fd, &(eventfd_t){0});
    } else if (watched[0].revents || watched[2].revents) {
        sl_engine_enter();
        if (state == PARKED)
            sl_engine_turn(false);
        sl_engine_leave();
    }
}

static void stay_parked(void)
{
    while (state == PARKED) {
        if (door_fd >= 0)
            watch_door();
        else
            sl_futex_wait(&state, PARKED, SL_FOREVER);
    }
}

static void park(void)
{
    sl_engine_enter();
    if (state == WATCHING && !has_work())
        state = PARKED;
    sl_engine_leave();
    stay_parked();
}

static void *watch(void *unused SL_UNUSED)
{
    is_agent = sl_visitor.is_counted = true;
    int64_t nap_ns = SHORTEST_NAP_NS;
    stay_parked();
    while (state != STOPPED) {
        uint32_t runs = peek(&sl_engine_runs), added = peek(&work_added), held = peek(&holds);
        naps_long = nap_ns > SHORTEST_NAP_NS;
        sl_futex_wait(&state, WATCHING, nap_ns);
        if (has_work() && peek(&sl_engine_runs) == runs) {
            sl_engine_enter();
            stand_in(runs);
            sl_engine_leave();
            nap_ns = SHORTEST_NAP_NS;
        } else if (peek(&holds) != held) {
            nap_ns = SHORTEST_NAP_NS;
        } else if (!has_work() && peek(&work_added) == added && nap_ns == LONGEST_NAP_NS) {
            park();
            nap_ns = SHORTEST_NAP_NS;
        } else {
            nap_ns = SL_MIN(2 * nap_ns, LONGEST_NAP_NS);
        }
    }
    return NULL;
}

/* If there can be no thread, operations still finish: when the program next waits for them. */
static void start(enum state first)
{
    state = STOPPED;
    if (sl_settings.offload == SL_OFFLOAD_NONE)
        return;
    /* The program's signals are for the program's threads. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    state = first;
    if (pthread_create(&thread, NULL, watch, NULL) == 0)
        pthread_setname_np(thread, "sluice-agent");
    else
        state = STOPPED;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

SL_COLD static void rouse(enum state next)
{
    enum state was = atomic_exchange(&state, next);
    if (was == LISTENING)
        sl_transport_wake();
    else if (was == PARKED && door_fd >= 0)
        eventfd_write(rousing_fd, 1);
    else
        sl_futex_wake_all(&state);
}

void sl_agent_mind_door(int fd)
{
    if (fd < 0 || state == STOPPED || sl_settings.offload == SL_OFFLOAD_NONE)
        return;
    /* An agent that has begun cannot park before the caller leaves the engine. */
    rousing_fd = eventfd(0, EFD_CLOEXEC);
    door_fd = rousing_fd >= 0 ? fd : -1;
    if (state == ABSENT)
        start(PARKED);
}

/* A running agent reads the descriptors without owning the engine, so a new one takes over. */
void sl_agent_mind_outer_door(int fd)
{
    if (state == STOPPED || sl_settings.offload == SL_OFFLOAD_NONE)
        return;
    int inner_fd = door_fd;
    sl_agent_stop();
    rousing_fd = eventfd(0, EFD_CLOEXEC);
    door_fd = rousing_fd >= 0 ? fd : -1;
    other_door_fd = inner_fd;
    start(WATCHING);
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
        sl_futex_wake_all(&state);
    return peek(&state) != STOPPED;
}

void sl_agent_remind(void)
{
    if (peek(&state) == PARKED && has_work())
        rouse(WATCHING);
}

bool sl_agent_is_caller(void)
{
    return is_agent;
}

void sl_agent_reset(void)
{
    state = ABSENT;
    work_added = work_removed = 0;
}

void sl_agent_stop(void)
{
    if (state == ABSENT || state == STOPPED)
        return;
    rouse(STOPPED);
    unsigned depth = sl_engine_step_out();
    pthread_join(thread, NULL);
    sl_engine_step_in(depth);
    if (rousing_fd >= 0)
        close(rousing_fd);
    door_fd = other_door_fd = rousing_fd = -1;
}
