#include "stream/soak/soak.h"
#include "support/random.h"

#include <time.h>

enum { SHORT_US = 2000, LONG_US = 30000 /* Enough for an agent to go to sleep for good. */ };

uint64_t common, own;

void start_draws(uint64_t seed, long round)
{
    common = random_next(&seed) ^ (uint64_t)round;
    common = random_next(&common);
    own = common ^ (uint64_t)(rank + 1);
    own = random_next(&own);
}

int draw_length(uint64_t *seed, int most)
{
    int halvings = 0;
    while (most >> halvings > 1)
        halvings++;
    int bound = most >> random_below(seed, halvings + 1);
    /* Limits within the library are powers of two, as `most` is. */
    if (random_below(seed, 4) > 0)
        return random_below(seed, bound + 1);
    int length = bound - 1 + random_below(seed, 3);
    return length < 0 || length > most ? most : length;
}

const unsigned char *noise(uint64_t key)
{
    enum { STARTS = 1 << 16 };
    static uint64_t words[MOST_BYTES / sizeof(uint64_t) + STARTS], seed;
    if (seed == 0)
        for (size_t i = 0; i < sizeof words / sizeof *words; i++)
            words[i] = random_next(&seed);
    return (const unsigned char *)&words[random_below(&key, STARTS)];
}

static long now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

static void sleep_us(int us)
{
    nanosleep(&(struct timespec){.tv_nsec = 1000L * us}, NULL);
}

void dawdle(void)
{
    int choice = random_below(&own, 100), found;
    if (choice < 1) {
        sleep_us(random_below(&own, LONG_US));
    } else if (choice < 20) {
        sleep_us(random_below(&own, SHORT_US));
    } else if (choice < 35) {
        sleep_us(draw_length(&own, SHORT_US));
    } else if (choice < 50) {
        for (long end = now_us() + draw_length(&own, SHORT_US); now_us() < end;)
            continue;
    } else if (choice < 60) {
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &found, MPI_STATUS_IGNORE);
    }
}
