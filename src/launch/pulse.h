/* Telling that the far end of a link has gone silent. No I/O, and the caller tells the time.
 *
 * Each end beats ten times in the timeout, and any byte counts as a sign of life. Silence is
 * counted in our own beats, so time in which we did not run ourselves is not held against it. */
#ifndef SL_LAUNCH_PULSE_H
#define SL_LAUNCH_PULSE_H
#include "base/clock.h"

#include <stdbool.h>

/* The last tenth of the timeout is left for ending the job. */
enum { SL_BEATS_PER_TIMEOUT = 10, SL_BEATS_UNTIL_LOST = 8 };

struct sl_pulse {
    int64_t due_ns;
    int silent_beats; /* Make it 0 at a sign of life. */
};

/* Returns whether it is time to beat, and counts the beat if so. */
static inline bool sl_pulse_beat(struct sl_pulse *pulse, int timeout_s, int64_t now_ns)
{
    if (now_ns < pulse->due_ns)
        return false;
    pulse->due_ns = now_ns + (int64_t)timeout_s * SL_NS_PER_S / SL_BEATS_PER_TIMEOUT;
    pulse->silent_beats++;
    return true;
}

#endif
