/* Accumulates lose nothing, however their origins reach the target. */
#include "windows.h"

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

enum { ROUNDS = 60, COUNTERS = 600, SHORT_UPDATES = 8 };

/* Short updates go by the CPU's atomics and long ones under the guard, onto the same counters. */
static void count_in_every_way(const struct window *w)
{
    static int64_t ones[COUNTERS];
    for (int i = 0; i < COUNTERS; i++)
        ones[i] = 1;
    MPI_Datatype even;
    MPI_Type_vector(COUNTERS / 2, 1, 2, MPI_INT64_T, &even);
    MPI_Type_commit(&even);
    MPI_Aint start = w->starts[0];
    int64_t seen[SHORT_UPDATES], last = -1;
    MPI_Win_lock_all(0, w->win);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Accumulate(ones, COUNTERS, MPI_INT64_T, 0, start, COUNTERS, MPI_INT64_T, MPI_SUM,
                       w->win);
        MPI_Accumulate(ones, COUNTERS / 2, MPI_INT64_T, 0, start, 1, even, MPI_SUM, w->win);
        for (int i = 0; i < SHORT_UPDATES; i++)
            MPI_Fetch_and_op(ones, &seen[i], MPI_INT64_T, 0, start, MPI_SUM, w->win);
        MPI_Win_flush_local(0, w->win);
        CHECK(seen[0] >= last + 3);
        for (int i = 0; i < SHORT_UPDATES; last = seen[i++])
            CHECK(seen[i] > last);
    }
    MPI_Win_unlock_all(w->win);
    MPI_Type_free(&even);
    MPI_Barrier(WORLD);
    const int64_t *counters = w->base;
    for (int i = 0; rank == 0 && i < COUNTERS; i++)
        CHECK_EQUAL(counters[i], size * ROUNDS * (2 - i % 2 + (i == 0) * SHORT_UPDATES));
}

JOB_TEST(short_and_long_accumulates_are_atomic_and_ordered)
{
    on_each_kind(COUNTERS * sizeof(int64_t), count_in_every_way);
}

struct __attribute__((packed)) numbers {
    long double wide;
    double real;
    uint16_t bits;
    int8_t tiny;
    int32_t unaligned;
    char padding[1];
};

#define ACCUMULATE(member, value, type, op)                                                     \
    MPI_Accumulate(value, 1, type, 0, w->starts[0] + offsetof(struct numbers, member), 1, type, \
                   op, w->win)

static void update_each_width(const struct window *w)
{
    static const long double wide = 0.25L;
    static const double real = 0.5;
    static const int32_t unaligned = -3;
    uint16_t bit = (uint16_t)(1 << rank);
    int8_t tiny = (int8_t)rank;
    MPI_Win_fence(0, w->win);
    for (int round = 0; round < ROUNDS + 1; round++) {
        ACCUMULATE(wide, &wide, MPI_LONG_DOUBLE, MPI_SUM);
        ACCUMULATE(real, &real, MPI_DOUBLE, MPI_SUM);
        ACCUMULATE(bits, &bit, MPI_UINT16_T, MPI_BXOR);
        ACCUMULATE(tiny, &tiny, MPI_INT8_T, MPI_MAX);
        ACCUMULATE(unaligned, &unaligned, MPI_INT32_T, MPI_SUM);
    }
    MPI_Win_fence(0, w->win);
    const struct numbers *got = w->base;
    int all = size * (ROUNDS + 1);
    if (rank == 0)
        CHECK(got->wide == all * wide && got->real == all * real && got->bits == (1 << size) - 1 &&
              got->tiny == size - 1 && got->unaligned == all * unaligned && got->padding[0] == 0);
}

JOB_TEST(elements_of_each_width_accumulate)
{
    on_each_kind(sizeof(struct numbers), update_each_width);
}

enum { PAIRS = 12000 };
struct short_int {
    short value, gap;
    int index;
};

/* Enough for several pieces, none of which may end inside a pair. */
static void find_maxima(const struct window *w)
{
    static struct short_int pairs[PAIRS];
    for (int i = 0; i < PAIRS; i++)
        pairs[i] = (struct short_int){(short)(1 + (i + rank) % size), -1, rank};
    MPI_Win_fence(0, w->win);
    MPI_Accumulate(pairs, PAIRS, MPI_SHORT_INT, 0, w->starts[0], PAIRS, MPI_SHORT_INT, MPI_MAXLOC,
                   w->win);
    MPI_Win_fence(0, w->win);
    const struct short_int *got = w->base;
    for (int i = 0; rank == 0 && i < PAIRS; i++)
        CHECK(got[i].value == size && got[i].gap == 0 && got[i].index == size - 1 - i % size);
}

JOB_TEST(pairs_with_gaps_accumulate)
{
    on_each_kind(PAIRS * sizeof(struct short_int), find_maxima);
}

static void count_by_swapping(const struct window *w)
{
    MPI_Win_lock_all(0, w->win);
    for (int won = 0, guess = 0, found; won < ROUNDS / 4; guess = found) {
        MPI_Compare_and_swap(&(int){guess + 1}, &guess, &found, MPI_INT, 0, w->starts[0], w->win);
        MPI_Win_flush(0, w->win);
        won += found == guess;
    }
    MPI_Win_unlock_all(w->win);
    MPI_Barrier(WORLD);
    CHECK_EQUAL(*(int *)w->base, rank == 0 ? size * (ROUNDS / 4) : 0);
}

JOB_TEST(one_swap_wins_each_value)
{
    on_each_kind(sizeof(int), count_by_swapping);
}

/* The second element is not aligned, so the CPU's atomics cannot serve. */
static void swap_in_place(const struct window *w)
{
    MPI_Win_lock_all(0, w->win);
    for (MPI_Aint offset = 0; offset <= 5; offset += 5) {
        for (int step = 0; step < 3; step++) {
            int value = step == 0 ? 7 : 0;
            MPI_Compare_and_swap(&(int){step + 1}, &value, &value, MPI_INT, w->right,
                                 w->starts[w->right] + offset, w->win);
            MPI_Win_flush(w->right, w->win);
            CHECK_EQUAL(value, step == 2 ? 2 : 0);
        }
    }
    MPI_Win_unlock_all(w->win);
}

JOB_TEST(a_swap_may_fetch_into_the_value_that_it_compares)
{
    on_each_kind(3 * sizeof(int), swap_in_place);
}

static void *draw_tickets(void *window)
{
    const struct window *w = window;
    for (int round = 0, last = -1, ticket; round < ROUNDS / 4; round++, last = ticket) {
        MPI_Fetch_and_op(&(int){1}, &ticket, MPI_INT, w->right, w->starts[w->right], MPI_SUM,
                         w->win);
        if (round % 2)
            MPI_Win_flush(w->right, w->win);
        else
            MPI_Win_flush_local_all(w->win);
        CHECK(ticket > last);
    }
    return NULL;
}

static void draw_from_two_threads(const struct window *w)
{
    pthread_t other;
    MPI_Win_lock_all(0, w->win);
    CHECK_EQUAL(pthread_create(&other, NULL, draw_tickets, (void *)w), 0);
    draw_tickets((void *)w);
    pthread_join(other, NULL);
    MPI_Win_unlock_all(w->win);
    MPI_Barrier(WORLD);
    CHECK_EQUAL(*(int *)w->base, 2 * (ROUNDS / 4));
}

JOB_TEST(threads_share_an_epoch)
{
    on_each_kind(sizeof(int), draw_from_two_threads);
}
