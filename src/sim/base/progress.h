/* How long work tells a user how far it is. */
#ifndef SL_SIM_BASE_PROGRESS_H
#define SL_SIM_BASE_PROGRESS_H
#include <stddef.h>
#include <stdint.h>

/* The fraction is negative if nobody knows it, and the time if none is simulated. */
typedef void sim_progress_shower(double fraction, int64_t now_ps);

/* For each turn of a loop that simulates no time. `show` may be NULL. */
static inline void sim_count_progress(sim_progress_shower *show, size_t done, size_t count)
{
    enum { TURNS_BETWEEN_CALLS = 256 };
    if (show && done % TURNS_BETWEEN_CALLS == 0)
        show((double)done / (double)count, -1);
}

#endif
