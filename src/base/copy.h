/* Copying payloads, where memcpy's choices for one core and one cache are the wrong ones. */
#ifndef SL_BASE_COPY_H
#define SL_BASE_COPY_H
#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { SL_SHORT_COPY_BYTES = 64 };

/* Copies from `width` to 2 * `width` bytes as two moves that may overlap. */
SL_INLINE void sl_copy_both_ends(char *to, const char *from, size_t bytes, size_t width)
{
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): NULL comes only with no bytes.
    memcpy(to, from, width);
    memcpy(to + bytes - width, from + bytes - width, width);
}

/* At most SL_SHORT_COPY_BYTES, with no call. */
SL_INLINE void sl_copy_short(void *to, const void *from, size_t bytes)
{
    if (bytes <= 16) {
        if (bytes >= 8)
            sl_copy_both_ends(to, from, bytes, 8);
        else if (bytes >= 4)
            sl_copy_both_ends(to, from, bytes, 4);
        else if (bytes >= 2)
            sl_copy_both_ends(to, from, bytes, 2);
        else if (bytes == 1)
            sl_copy_both_ends(to, from, 1, 1);
    } else if (bytes <= 32) {
        sl_copy_both_ends(to, from, bytes, 16);
    } else {
        sl_copy_both_ends(to, from, bytes, 32);
    }
}

void sl_copy_long(void *to, const void *from, size_t bytes);

/* As memcpy, but the pointers may be NULL where there are no bytes. */
SL_INLINE void sl_copy(void *to, const void *from, size_t bytes)
{
    if (bytes <= SL_SHORT_COPY_BYTES)
        sl_copy_short(to, from, bytes);
    else
        sl_copy_long(to, from, bytes);
}

/* Start to take lines from the caches that hold them, for a write that will come. */
SL_INLINE void sl_prefetch_line_for_write(const char *line)
{
#if defined(__x86_64__)
    /* The builtin gives a read prefetch unless the whole build asks for this instruction. */
    __asm__ volatile("prefetchw (%0)" : : "r"(line));
#else
    __builtin_prefetch(line, 1);
#endif
}

SL_INLINE void sl_prefetch_for_write(const char *start, size_t bytes)
{
    for (size_t done = 0; done < bytes; done += SL_CACHE_LINE)
        sl_prefetch_line_for_write(start + done);
}

/* How to write to one reader. Between cores that share a cache, ordinary stores are fastest.
 * Between dies or sockets, stores that bypass the caches are twice as fast. A virtual machine
 * hides which is the case and changes it at will, so both ways are timed now and then.
 * It starts zeroed. */
struct sl_route {
    uint16_t copies;  /* Since the last trial. */
    uint16_t cost[2]; /* Least nanoseconds a KiB in this trial, by `bypass`. */
    bool bypass;
};

/* For bytes that are computed, not copied: true if they are best made aside and then passed to
 * sl_copy_to_reader. Otherwise the caller makes them in place. */
bool sl_route_wants_copy(struct sl_route *route, size_t bytes);

void sl_copy_long_to_reader(struct sl_route *route, void *to, const void *from, size_t bytes);

/* Copies into memory that another core reads next. A release store then publishes the bytes. */
SL_INLINE void sl_copy_to_reader(struct sl_route *route, void *to, const void *from, size_t bytes)
{
    if (bytes <= SL_SHORT_COPY_BYTES)
        sl_copy_short(to, from, bytes);
    else
        sl_copy_long_to_reader(route, to, from, bytes);
}

#endif
