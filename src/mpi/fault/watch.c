#include "mpi/fault/watch.h"

#include "base/futex.h"
#include "mpi/comm/health.h"
#include "mpi/comm/revocations.h"
#include "mpi/fault/agree.h"
#include "mpi/fault/revoke.h"
#include "mpi/fault/sweep.h"
#include "stream/engine.h"

enum {
    /* Nobody rings for the roll, and a rank may die just as it should have woken another. */
    LOOK_PERIOD_NS = 10 * SL_NS_PER_MS,
    /* For the survivors to finish a collective in which the dead rank had done its part. */
    GRACE_NS = 20 * SL_NS_PER_MS,
    BURIAL_PERIOD_NS = SL_NS_PER_MS / 4
};

/* Of the roll, so many have been seen, and so many have had their grace. */
static int seen_count, due_count;
static int64_t grace_end_ns, next_sweep_ns;

static void sweep(struct sl_chore *unused SL_UNUSED)
{
    sl_revocations_relay();
    sl_sweep_transfers();
    sl_end_job_if_stranded();
    next_sweep_ns = sl_now_ns() + LOOK_PERIOD_NS;
}

static struct sl_chore sweeping = {.run = sweep};

void sl_sweep_soon(void)
{
    sl_chore_defer(&sweeping);
}

/* Returns true if it has buried anyone. */
static bool bury_up_to(int count)
{
    int before = sl_failure_count;
    while (sl_failure_count < count && sl_try_burial()) {
        sl_note_fault();
        sweep(NULL);
        sl_agreements_note_failures();
    }
    return sl_failure_count > before;
}

static int64_t look(int64_t now_ns)
{
    if (due_count == seen_count && sl_roll_count() > seen_count) {
        seen_count = sl_roll_count();
        grace_end_ns = now_ns + GRACE_NS;
    }
    if (now_ns >= grace_end_ns)
        due_count = seen_count;
    if (bury_up_to(due_count))
        return 0;
    /* A transfer may have matched a dead rank's offer since, or a stray message may have come. */
    if (sl_fault_count > 0 && now_ns >= next_sweep_ns) {
        sweep(NULL);
        return 0;
    }
    if (sl_failure_count < due_count)
        return BURIAL_PERIOD_NS;
    return sl_roll ? LOOK_PERIOD_NS : SL_FOREVER;
}

int64_t sl_faults_watch(void)
{
    if (sl_fault_count == 0 && sl_roll_count() == 0)
        return sl_roll ? LOOK_PERIOD_NS : SL_FOREVER;
    return look(sl_now_ns());
}

void sl_faults_hasten(struct sl_waiter *waiter)
{
    due_count = seen_count = sl_roll_count();
    if (!bury_up_to(due_count))
        sl_engine_step(waiter);
}

void sl_faults_catch_up(void)
{
    struct sl_waiter waiter = {0};
    for (int count = sl_roll_count(); sl_failure_count < count;)
        sl_faults_hasten(&waiter);
}

void sl_faults_start(void)
{
    seen_count = due_count = 0;
    sweeping.is_due = false;
    sl_revocations_start();
    sl_agreements_start();
    /* The predefined communicators have outlived what was known of them. */
    if (sl_fault_count > 0)
        sl_note_fault();
}

void sl_faults_stop(void)
{
    sl_agreements_stop();
    sl_revocations_forget();
}
