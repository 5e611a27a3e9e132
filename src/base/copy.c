#include "base/copy.h"

#if defined(__x86_64__)
#include <immintrin.h>

enum {
    STRING_MOVE_BYTES = 2048, /* From about here on, memcpy is `rep movsb`. */
    LEAST_HALVED_BYTES = 32 * SL_KIB,
    TWO_LINES = 2 * SL_CACHE_LINE,
    LOOKAHEAD_BYTES = 1024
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

/* The hardware's prefetcher follows each half, so twice as many lines are on their way from memory
 * or another die. */
AVX2 static void copy_by_halves(char *to, const char *from, size_t bytes)
{
    size_t done = SL_CACHE_LINE - (uintptr_t)to % SL_CACHE_LINE, last = bytes - SL_CACHE_LINE;
    size_t half = (last - done) / TWO_LINES * SL_CACHE_LINE;
    copy_line(to, from);
    for (size_t middle = done + half; done < middle; done += SL_CACHE_LINE) {
        copy_line(to + done, from + done);
        copy_line(to + half + done, from + half + done);
    }
    for (done += half; done < last; done += SL_CACHE_LINE)
        copy_line(to + done, from + done);
    copy_line(to + last, from + last);
}

/* With one store to a line, enough of them are under way that asking ahead gains nothing. */
__attribute__((target("avx512f"))) static void copy_by_lines(char *to, const char *from,
                                                             size_t bytes)
{
    size_t done = SL_CACHE_LINE - (uintptr_t)to % SL_CACHE_LINE, last = bytes - SL_CACHE_LINE;
    _mm512_storeu_si512(to, _mm512_loadu_si512(from));
#pragma GCC unroll 2
    for (; done < last; done += SL_CACHE_LINE)
        _mm512_store_si512(to + done, _mm512_loadu_si512(from + done));
    _mm512_storeu_si512(to + last, _mm512_loadu_si512(from + last));
}

void sl_copy_long(void *to, const void *from, size_t bytes)
{
    /* On Zen, `rep movsb` is five times slower for some distances between the two buffers. */
    bool is_amd = __builtin_cpu_is("amd");
    if (is_amd && __builtin_cpu_supports("avx512f"))
        copy_by_lines(to, from, bytes);
    else if (is_amd && bytes >= LEAST_HALVED_BYTES && __builtin_cpu_supports("avx2"))
        copy_by_halves(to, from, bytes);
    else if (is_amd && bytes >= STRING_MOVE_BYTES && __builtin_cpu_supports("avx2"))
        copy_by_vectors(to, from, bytes);
    else
        memcpy(to, from, bytes);
}

void sl_copy_past_caches(char *to, const char *from, size_t bytes)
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

void sl_evict_line(const void *line)
{
    _mm_clflush(line);
    _mm_mfence();
}

#else

void sl_copy_long(void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void sl_copy_past_caches(char *to, const char *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

void sl_evict_line(const void *line SL_UNUSED)
{
}

#endif
