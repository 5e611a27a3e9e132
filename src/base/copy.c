#include "base/copy.h"

#include "base/clock.h"

#if defined(__x86_64__)
#include <immintrin.h>

enum {
    STRING_MOVE_BYTES = 2048, /* From about here on, memcpy is `rep movsb`. */
    TWO_LINES = 2 * SL_CACHE_LINE,
    LOOKAHEAD_BYTES = 1024,
    BYPASS_BYTES = 4096,    /* Below this, the fence costs more than a bypass saves. */
    READER_PENALTY_NS = 64, /* What a bypass costs the reader for each KiB. */
    TRIAL_PERIOD = 256,     /* Copies from one trial to the next. */
    TRIAL_COPIES = 3        /* Of each kind. */
};

#define AVX2 __attribute__((target("avx2")))

AVX2 SL_INLINE void copy_line(char *to, const char *from)
{
    __m256i low = _mm256_loadu_si256((const __m256i *)from);
    __m256i high = _mm256_loadu_si256((const __m256i *)from + 1);
    _mm256_storeu_si256((__m256i *)to, low);
    _mm256_storeu_si256((__m256i *)to + 1, high);
}

/* It asks for the lines to write ahead of time, but none past the end: another core may be at work
 * there. The first and last lines overlap the aligned ones between. */
AVX2 static void copy_by_vectors(char *to, const char *from, size_t bytes)
{
    size_t done = SL_CACHE_LINE - (uintptr_t)to % SL_CACHE_LINE, last = bytes - SL_CACHE_LINE;
    sl_prefetch_for_write(to + done, LOOKAHEAD_BYTES);
    copy_line(to, from);
    for (; done < last - LOOKAHEAD_BYTES; done += TWO_LINES) {
        sl_prefetch_line_for_write(to + done + LOOKAHEAD_BYTES);
        sl_prefetch_line_for_write(to + done + LOOKAHEAD_BYTES + SL_CACHE_LINE);
        copy_line(to + done, from + done);
        copy_line(to + done + SL_CACHE_LINE, from + done + SL_CACHE_LINE);
    }
    for (; done < last; done += SL_CACHE_LINE)
        copy_line(to + done, from + done);
    copy_line(to + last, from + last);
}

void sl_copy_long(void *to, const void *from, size_t bytes)
{
    /* On Zen, `rep movsb` is five times slower for some distances between the two buffers. */
    if (bytes >= STRING_MOVE_BYTES && __builtin_cpu_is("amd") && __builtin_cpu_supports("avx2"))
        copy_by_vectors(to, from, bytes);
    else
        memcpy(to, from, bytes);
}

static void copy_past_caches(char *to, const char *from, size_t bytes)
{
    size_t done = -(uintptr_t)to % SL_CACHE_LINE;
    sl_copy_short(to, from, done);
    for (; done + SL_CACHE_LINE <= bytes; done += SL_CACHE_LINE) {
        const __m128i *source = (const __m128i *)(from + done);
        __m128i *line = (__m128i *)(to + done);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            _mm_stream_si128(line + i, _mm_loadu_si128(source + i));
    }
    sl_copy_short(to + done, from + done, bytes - done);
    /* A release store does not order these stores; this fence does. */
    _mm_sfence();
}

static void copy_with(bool bypass, void *to, const void *from, size_t bytes)
{
    if (bypass)
        copy_past_caches(to, from, bytes);
    else
        sl_copy_long(to, from, bytes);
}

static void copy_on_trial(struct sl_route *route, void *to, const void *from, size_t bytes)
{
    int turn = route->copies - TRIAL_PERIOD;
    bool bypass = turn >= TRIAL_COPIES;
    int64_t start_ns = sl_now_ns();
    copy_with(bypass, to, from, bytes);
    int64_t cost = SL_MIN((sl_now_ns() - start_ns) * SL_KIB / (int64_t)bytes, UINT16_MAX);
    if (turn % TRIAL_COPIES == 0 || cost < route->cost[bypass])
        route->cost[bypass] = (uint16_t)cost;

    if (turn == 2 * TRIAL_COPIES - 1) {
        route->bypass = route->cost[true] + READER_PENALTY_NS < route->cost[false];
        route->copies = 0;
    }
}

bool sl_route_wants_copy(struct sl_route *route, size_t bytes)
{
    if (bytes < BYPASS_BYTES)
        return false;
    if (route->bypass || route->copies + 1 >= TRIAL_PERIOD)
        return true;
    route->copies++;
    return false;
}

void sl_copy_long_to_reader(struct sl_route *route, void *to, const void *from, size_t bytes)
{
    if (bytes < BYPASS_BYTES)
        sl_copy_long(to, from, bytes);
    else if (++route->copies < TRIAL_PERIOD)
        copy_with(route->bypass, to, from, bytes);
    else
        copy_on_trial(route, to, from, bytes);
}

#else

bool sl_route_wants_copy(struct sl_route *route SL_UNUSED, size_t bytes SL_UNUSED)
{
    return false;
}

void sl_copy_long(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void sl_copy_long_to_reader(struct sl_route *route SL_UNUSED, void *to, const void *from,
                            size_t bytes)
{
    sl_copy_long(to, from, bytes);
}

#endif
