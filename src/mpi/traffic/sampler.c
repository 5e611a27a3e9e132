#include "mpi/traffic/sampler.h"

#include "base/clock.h"
#include "base/futex.h"
#include "base/guest.h"
#include "stream/owner.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    SAMPLES_IN_INTERVAL = 16,
    SHORTEST_PAUSE_NS = 2 * SL_NS_PER_MS,
    LONGEST_PAUSE_NS = 10 * SL_NS_PER_MS
};

static pthread_t thread;
static _Atomic uint32_t is_stopping;

/* Pauses vary, so that the samples do not fall into step with a loop of the program's. */
static void pause_a_while(const struct sl_recording *recording, unsigned *seed)
{
    int64_t mean_ns = sl_recording_interval_ns(recording) / SAMPLES_IN_INTERVAL;
    mean_ns = SL_MIN(SL_MAX(mean_ns, SHORTEST_PAUSE_NS), LONGEST_PAUSE_NS);
    int64_t pause_ns = mean_ns / 2 + rand_r(seed) % mean_ns;
    int64_t left_ns = sl_recording_due_ns(recording) - sl_now_ns();
    sl_futex_wait(&is_stopping, 0, SL_MAX(SL_MIN(pause_ns, left_ns), 0));
}

static void *sample(void *recording)
{
    sl_visitor.is_counted = true;
    unsigned seed = (unsigned)sl_now_ns();
    while (!is_stopping) {
        pause_a_while(recording, &seed);
        int64_t now_ns = sl_now_ns();
        sl_recording_sample(recording, now_ns);
        if (now_ns < sl_recording_due_ns(recording))
            continue;
        sl_engine_enter();
        sl_recording_read_counters(recording, sl_now_ns());
        sl_engine_leave();
        sl_recording_read_ports(recording);
    }
    return NULL;
}

sl_status sl_sampler_start(struct sl_recording *recording)
{
    is_stopping = 0;
    errno = sl_start_own_thread(&thread, "sluice-sampler", sample, recording);
    return errno ? sl_fail_errno("cannot start the thread that samples for the report") : SL_OK;
}

void sl_sampler_stop(void)
{
    is_stopping = 1;
    sl_futex_wake_all(&is_stopping);
    unsigned depth = sl_engine_step_out();
    pthread_join(thread, NULL);
    sl_engine_step_in(depth);
}
