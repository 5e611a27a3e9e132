/* Time that never steps back, and is the same for every process of a host. */
#ifndef SL_BASE_CLOCK_H
#define SL_BASE_CLOCK_H
#include <stdint.h>
#include <time.h>

enum { SL_NS_PER_US = 1000, SL_NS_PER_MS = 1000 * 1000, SL_NS_PER_S = 1000 * 1000 * 1000 };

static inline int64_t sl_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * (int64_t)SL_NS_PER_S + now.tv_nsec;
}

/* The same clock, some milliseconds behind at most, for a fraction of the cost. */
static inline int64_t sl_roughly_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * (int64_t)SL_NS_PER_S + now.tv_nsec;
}

#endif
