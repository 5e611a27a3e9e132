#include "sandia.h"

static const double UNCHANGED = 1.02, LONG_ENOUGH = 1.5;

/* Less work than this part of the transfer could not change the loop's time. */
static const double FIRST_PART = 1.0 / 64, LEAST_SECONDS = 1e-9, GROWTH = 1.5;

struct overlap find_overlap(loop_timer *time_loop)
{
    struct loop_times times = time_loop(0);
    double transfer = times.loop, work = FIRST_PART * transfer + LEAST_SECONDS;
    int unchanged = 1;
    /* A loop that is slow by chance, with work too short to hide the transfer, ends nothing. */
    while (times.loop <= LONG_ENOUGH * transfer || times.work < (LONG_ENOUGH - 1) * transfer) {
        times = time_loop(work);
        if (times.loop < UNCHANGED * transfer)
            transfer += (times.loop - transfer) / ++unchanged;
        work *= GROWTH;
    }
    return (struct overlap){transfer, times.loop - times.work, times.agent};
}
