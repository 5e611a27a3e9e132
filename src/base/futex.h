/* Sleeping on a word of memory, which other processes may share. */
#ifndef SL_BASE_FUTEX_H
#define SL_BASE_FUTEX_H
#include "base/clock.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SL_FOREVER = -1 };

/* Returns at once unless the word holds `expected`, and may return early for no reason. */
static inline void sl_futex_wait(_Atomic uint32_t *word, uint32_t expected, int64_t timeout_ns)
{
    struct timespec timeout = sl_timespec_of(timeout_ns);
    syscall(SYS_futex, word, FUTEX_WAIT, expected, timeout_ns == SL_FOREVER ? NULL : &timeout);
}

static inline void sl_futex_wake_all(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX);
}

#endif
