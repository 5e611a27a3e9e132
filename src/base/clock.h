/* Time that never steps back, and is the same for every process of a host. */
#ifndef SL_BASE_CLOCK_H
#define SL_BASE_CLOCK_H
#include <stdint.h>
#include <time.h>

enum { SL_NS_PER_US = 1000, SL_NS_PER_MS = 1000 * 1000, SL_NS_PER_S = 1000 * 1000 * 1000 };

/* A deadline that does not come. */
#define SL_NEVER INT64_MAX

static inline int64_t sl_ns_of(struct timespec time)
{
    return time.tv_sec * (int64_t)SL_NS_PER_S + time.tv_nsec;
}

static inline struct timespec sl_timespec_of(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / SL_NS_PER_S, .tv_nsec = ns % SL_NS_PER_S};
}

/* For a clock that is always there. */
static inline int64_t sl_read_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return sl_ns_of(now);
}

static inline int64_t sl_now_ns(void)
{
    return sl_read_clock_ns(CLOCK_MONOTONIC);
}

/* The same clock, some milliseconds behind at most, for a fraction of the cost. */
static inline int64_t sl_roughly_now_ns(void)
{
    return sl_read_clock_ns(CLOCK_MONOTONIC_COARSE);
}

#endif
