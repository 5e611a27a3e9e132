#include "stream/owner.h"

#include "base/clock.h"
#include "base/status.h"

#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    VISITS_TO_EARN_FAVOUR = 64,  /* In a row. Ending a favour costs about as much as these do. */
    TRIES_BEFORE_BLOCKING = 100, /* A few microseconds, which is what blocking costs. */
    YIELDS_BEFORE_NAPS = 100,
    NAP_NS = 50 * SL_NS_PER_US
};

SL_THREAD_LOCAL struct sl_visitor sl_visitor;
_Atomic(struct sl_visitor *) sl_favoured;
_Atomic int sl_takers;
unsigned sl_visitor_count;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* These are under the mutex. */
static bool favours_allowed;
static pthread_key_t exit_key;
static const struct sl_visitor *last_visitor;
static unsigned visits_in_a_row;

/* Present in a program built with ThreadSanitizer, whether or not the library was. */
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern void __tsan_init(void) __attribute__((weak, visibility("default")));

static bool membarrier(int command)
{
    return syscall(SYS_membarrier, command, 0, 0) == 0;
}

/* A taker must not look at the storage of a thread that has ended. */
static void renounce_at_exit(void *visitor)
{
    pthread_mutex_lock(&mutex);
    if (sl_favoured == visitor)
        sl_favoured = NULL;
    last_visitor = NULL;
    pthread_mutex_unlock(&mutex);
}

/* The agent may be the owner when the program forks, and the child has no agent. */
static void disown_in_child(void)
{
    pthread_mutex_init(&mutex, NULL);
    sl_takers = 0;
    if (sl_favoured != &sl_visitor)
        sl_favoured = NULL;
}

void sl_owner_start(void)
{
    static bool has_started;
    if (has_started)
        return;
    has_started = true;
    pthread_atfork(NULL, NULL, disown_in_child);
    favours_allowed = !__tsan_init && membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) &&
                      pthread_key_create(&exit_key, renounce_at_exit) == 0;
}

static void end_favour(void)
{
    struct sl_visitor *favoured = sl_favoured;
    if (!favoured)
        return;
    sl_favoured = NULL;
    /* After this, either its entry is visible here or it will see that its favour has ended. */
    if (!membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED))
        sl_die("membarrier worked when MPI started, and is now denied");
    for (int tries = 0; atomic_load_explicit(&favoured->depth, memory_order_acquire); tries++)
        if (tries < YIELDS_BEFORE_NAPS)
            sched_yield();
        else
            nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
}

static bool earns_favour(void)
{
    visits_in_a_row = last_visitor == &sl_visitor ? visits_in_a_row + 1 : 0;
    last_visitor = &sl_visitor;
    return visits_in_a_row >= VISITS_TO_EARN_FAVOUR && favours_allowed && !sl_engine_is_wanted() &&
           pthread_setspecific(exit_key, &sl_visitor) == 0;
}

/* An owner that is running steps out as soon as it has nothing to do. */
static void lock_eagerly(void)
{
    for (int tries = 0; tries < TRIES_BEFORE_BLOCKING; tries++) {
        if (pthread_mutex_trylock(&mutex) == 0)
            return;
        sl_cpu_relax();
    }
    pthread_mutex_lock(&mutex);
}

void sl_owner_take(void)
{
    if (atomic_load_explicit(&sl_visitor.depth, memory_order_relaxed) > 1)
        return;
    /* Whoever has the mutex may be waiting for this thread to be outside. */
    atomic_store_explicit(&sl_visitor.depth, 0, memory_order_release);
    sl_takers++;
    lock_eagerly();
    end_favour();
    sl_takers--;
    sl_visitor_count += !sl_visitor.is_counted;
    sl_visitor.is_program |= !sl_visitor.is_counted;
    sl_visitor.is_counted = true;
    atomic_store_explicit(&sl_visitor.depth, 1, memory_order_relaxed);

    sl_visitor.holds_mutex = !earns_favour();
    if (!sl_visitor.holds_mutex) {
        sl_favoured = &sl_visitor;
        pthread_mutex_unlock(&mutex);
    }
}

void sl_owner_unlock(void)
{
    if (atomic_load_explicit(&sl_visitor.depth, memory_order_relaxed) > 0)
        return;
    sl_visitor.holds_mutex = false;
    pthread_mutex_unlock(&mutex);
}

unsigned sl_engine_step_out(void)
{
    unsigned depth = atomic_load_explicit(&sl_visitor.depth, memory_order_relaxed);
    sl_visitor.call = sl_call_now();
    atomic_store_explicit(&sl_visitor.depth, 1, memory_order_relaxed);
    sl_engine_leave();
    return depth;
}

void sl_engine_step_in(unsigned depth)
{
    sl_engine_enter();
    atomic_store_explicit(&sl_visitor.depth, depth, memory_order_relaxed);
    if (sl_visitor.is_program)
        sl_call_resume(sl_visitor.call);
}
