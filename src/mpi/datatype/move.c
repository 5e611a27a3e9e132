/* Each loop here is compiled once for each width of move, so that a run costs one or two loads and
 * stores and no branch. A run between two widths is two moves that overlap within it. */
#include "mpi/datatype/move.h"

#include "mpi/datatype/datatype.h"

#include <string.h>

enum {
    ANY_WIDTH = 0,
    STEP_BYTES = 32,     /* A run longer than this is copied in steps of it, */
    LONG_RUN_BYTES = 256 /* and beyond this, memcpy repays its call. */
};

/* Copies from `width` to twice `width` bytes, or with ANY_WIDTH, more than STEP_BYTES. */
SL_INLINE void move(char *to, const char *from, sl_count bytes, sl_count width)
{
    if (width != ANY_WIDTH) {
        memcpy(to, from, (size_t)width);
        if (!__builtin_constant_p(bytes) || bytes > width)
            memcpy(to + bytes - width, from + bytes - width, (size_t)width);
    } else if (bytes <= LONG_RUN_BYTES) {
        for (sl_count done = 0; done < bytes - STEP_BYTES; done += STEP_BYTES)
            memcpy(to + done, from + done, STEP_BYTES);
        memcpy(to + bytes - STEP_BYTES, from + bytes - STEP_BYTES, STEP_BYTES);
    } else {
        memcpy(to, from, (size_t)bytes);
    }
}

/* Calls `function(..., bytes, width)` with a constant width, and constant bytes if they match. */
#define WITH_WIDTH(bytes, function, ...)                              \
    ((bytes) == 8           ? function(__VA_ARGS__, 8, 8)             \
     : (bytes) == 4         ? function(__VA_ARGS__, 4, 4)             \
     : (bytes) == 16        ? function(__VA_ARGS__, 16, 16)           \
     : (bytes) > STEP_BYTES ? function(__VA_ARGS__, bytes, ANY_WIDTH) \
     : (bytes) > 16         ? function(__VA_ARGS__, bytes, 16)        \
     : (bytes) > 8          ? function(__VA_ARGS__, bytes, 8)         \
     : (bytes) > 4          ? function(__VA_ARGS__, bytes, 4)         \
     : (bytes) == 3         ? function(__VA_ARGS__, 3, 2)             \
     : (bytes) == 2         ? function(__VA_ARGS__, 2, 2)             \
                            : function(__VA_ARGS__, 1, 1))

SL_INLINE void move_strided(char *to, sl_count to_stride, const char *from, sl_count from_stride,
                            sl_count count, sl_count bytes, sl_count width)
{
    for (; width != ANY_WIDTH && count >= 4; count -= 4) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            move(sl_displace(to, i * to_stride), sl_displace(from, i * from_stride), bytes, width);
        to = sl_displace(to, 4 * to_stride);
        from = sl_displace(from, 4 * from_stride);
    }
    for (; count > 0; count--) {
        move(to, from, bytes, width);
        to = sl_displace(to, to_stride);
        from = sl_displace(from, from_stride);
    }
}

/* Packs two words with each store, for stores set the pace while the data is in cache. */
static void gather_words(char *to, const char *from, sl_count stride, sl_count count)
{
    typedef uint64_t word __attribute__((aligned(1), may_alias));
    typedef uint64_t two_words __attribute__((vector_size(16), aligned(1), may_alias));
#pragma GCC unroll 2
    for (; count >= 2; count -= 2, to += sizeof(two_words)) {
        const char *second = sl_displace(from, stride);
        *(two_words *)to = (two_words){*(const word *)from, *(const word *)second};
        from = sl_displace(second, stride);
    }
    if (count > 0)
        memcpy(to, from, sizeof(word));
}

void sl_move_strided(char *to, sl_count to_stride, const char *from, sl_count from_stride,
                     sl_count bytes, sl_count count)
{
    if (bytes == sizeof(uint64_t) && to_stride == bytes)
        gather_words(to, from, from_stride, count);
    else
        WITH_WIDTH(bytes, move_strided, to, to_stride, from, from_stride, count);
}

SL_INLINE void move_either_way(char *user, char *packed, enum sl_direction direction,
                               sl_count bytes, sl_count width)
{
    if (direction == SL_PACK)
        move(packed, user, bytes, width);
    else
        move(user, packed, bytes, width);
}

SL_INLINE void move_even_runs(const sl_count *offsets, sl_count count, char *user, char *packed,
                              enum sl_direction direction, sl_count bytes, sl_count width)
{
#pragma GCC unroll 2
    for (sl_count i = 0; i < count; i++)
        move_either_way(sl_displace(user, offsets[i]), packed + i * bytes, direction, bytes, width);
}

SL_INLINE void move_listed(const struct sl_loop_list *list, sl_count first, sl_count end,
                           char *user, char *packed, enum sl_direction direction)
{
    const sl_count *offsets = list->offsets, *starts = list->starts;
    sl_count bytes = list->run_bytes;
    if (bytes > 0) {
        WITH_WIDTH(bytes, move_even_runs, offsets + first, end - first, user, packed, direction);
        return;
    }
    for (sl_count i = first; i < end; i++, packed += bytes) {
        bytes = starts[i + 1] - starts[i];
        WITH_WIDTH(bytes, move_either_way, sl_displace(user, offsets[i]), packed, direction);
    }
}

void sl_move_listed(const struct sl_loop_list *list, sl_count first, sl_count end, char *user,
                    char *packed, enum sl_direction direction)
{
    if (direction == SL_PACK)
        move_listed(list, first, end, user, packed, SL_PACK);
    else
        move_listed(list, first, end, user, packed, SL_UNPACK);
}
