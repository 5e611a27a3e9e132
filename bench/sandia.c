#include "sandia.h"

static const double UNCHANGED = 1.02, LONG_ENOUGH = 1.5;

/* Less work than this part of the transfer could not change the loop's time. */
static const double FIRST_PART = 1.0 / 64, LEAST_SECONDS = 1e-9, GROWTH = 1.5;

/* A loop that is slow with work too short to hide the transfer ends nothing. */
static bool is_long_enough(struct loop_times times, double transfer)
{
    return times.loop > LONG_ENOUGH * transfer && times.work >= (LONG_ENOUGH - 1) * transfer;
}

struct overlap find_overlap(loop_timer *time_loop)
{
    double transfer = time_loop(0, false).loop, work = FIRST_PART * transfer + LEAST_SECONDS;
    for (int unchanged = 1;;) {
        struct loop_times times = time_loop(work, false);
        if (times.loop < UNCHANGED * transfer)
            transfer += (times.loop - transfer) / ++unchanged;
        if (is_long_enough(times, transfer))
            times = time_loop(work, true);
        if (is_long_enough(times, transfer))
            return (struct overlap){transfer, times.loop - times.work, times.agent};
        work *= GROWTH;
    }
}
