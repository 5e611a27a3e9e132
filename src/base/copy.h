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

/* More than SL_SHORT_COPY_BYTES. */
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

#if defined(__x86_64__)
enum { SL_CAN_BYPASS_CACHES = true };
#else
enum { SL_CAN_BYPASS_CACHES = false };
#endif

/* Copies a cache line or more straight to memory. A release store may then publish the bytes. */
void sl_copy_past_caches(char *to, const char *from, size_t bytes);

/* Has the next load of this line come from memory, if SL_CAN_BYPASS_CACHES. */
void sl_evict_line(const void *line);

#endif
