/* Seeded random numbers (SplitMix64). A stream is one word. */
#ifndef SL_SIM_BASE_RANDOM_H
#define SL_SIM_BASE_RANDOM_H
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

#define SIM_GOLDEN_GAMMA UINT64_C(0x9e3779b97f4a7c15)

/* Also seeds stream `b` of the seed `a`. */
static inline uint64_t sim_hash(uint64_t a, uint64_t b)
{
    uint64_t bits = a + (b + 1) * SIM_GOLDEN_GAMMA;
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline uint64_t sim_random(uint64_t *stream)
{
    return sim_hash(*stream += SIM_GOLDEN_GAMMA, 0);
}

/* Maps random bits evenly onto 0 to bound - 1. */
static inline int sim_scale(uint64_t bits, int bound)
{
    return (int)((bits >> 32) * (uint64_t)bound >> 32);
}

static inline int sim_random_below(uint64_t *stream, int bound)
{
    return sim_scale(sim_random(stream), bound);
}

/* Above 0, and up to 1. */
static inline double sim_random_fraction(uint64_t *stream)
{
    return (double)(int64_t)((sim_random(stream) >> 11) + 1) * 0x1p-53;
}

static inline double sim_random_exponential(uint64_t *stream, double mean)
{
    return -mean * log(sim_random_fraction(stream));
}

static inline int sim_common_divisor(int one, int other)
{
    return other ? sim_common_divisor(other, one % other) : one;
}

/* More even than chance: steps of this size reach all of so many places in a ring, and any few in a
 * row lie far apart. */
static inline int sim_stride_through(int count)
{
    int stride = (int)(0.381966 * count);
    while (sim_common_divisor(count, stride) != 1)
        stride++;
    return stride;
}

static inline void sim_shuffle(uint64_t *stream, int *items, int count)
{
    for (int last = count - 1; last > 0; last--) {
        int other = sim_random_below(stream, last + 1), item = items[last];
        items[last] = items[other];
        items[other] = item;
    }
}

#endif
