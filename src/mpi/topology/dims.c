/* A branch-and-bound search over the ways to write a number as a product of rising factors. */
#include "mpi/topology/dims.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* No int has more distinct primes or divisors than this, nor so many factors above 1. */
enum { MAX_PRIMES = 9, MAX_DIVISORS = 1600, MAX_FACTORS = 31 };

struct search {
    int primes[MAX_PRIMES], prime_count;       /* Rising. */
    int divisors[MAX_DIVISORS], divisor_count; /* Rising. */
    int factor_count;
    int trial[MAX_FACTORS], best[MAX_FACTORS];
    int best_spread;
};

/* Returns what is left of the number once this prime is divided out. */
static int take_prime(struct search *search, int number, int prime)
{
    search->primes[search->prime_count++] = prime;
    int count_before = search->divisor_count;
    for (; number % prime == 0; number /= prime)
        for (int i = 0; i < count_before; i++, search->divisor_count++)
            search->divisors[search->divisor_count] =
                search->divisors[search->divisor_count - count_before] * prime;
    return number;
}

static int by_value(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void factorize(struct search *search, int number)
{
    search->divisors[search->divisor_count++] = 1;
    for (int prime = 2; prime <= number / prime; prime += prime == 2 ? 1 : 2)
        if (number % prime == 0)
            number = take_prime(search, number, prime);
    if (number > 1)
        take_prime(search, number, number);
    qsort(search->divisors, (size_t)search->divisor_count, sizeof(int), by_value);
}

static int largest_prime_of(const struct search *search, int divisor)
{
    for (int i = search->prime_count - 1; i >= 0; i--)
        if (divisor % search->primes[i] == 0)
            return search->primes[i];
    return 1;
}

/* Exact up to INT_MAX, and otherwise just larger than that. */
static int64_t power(int base, int exponent)
{
    int64_t result = 1;
    for (; exponent > 0 && result <= INT_MAX; exponent--)
        result *= base;
    return result;
}

/* Tries each way to finish the trial with factors of at least `least` whose product is `rest`.
 * Larger factors come first, so that a tie stays with the earlier shape. */
static void extend_trial(struct search *search, int depth, int rest, int least)
{
    if (depth == search->factor_count) {
        search->best_spread = search->trial[depth - 1] - search->trial[0];
        memcpy(search->best, search->trial, sizeof search->best);
        return;
    }
    int later = search->factor_count - depth - 1, prime = largest_prime_of(search, rest);
    for (int i = search->divisor_count - 1; i >= 0 && search->divisors[i] >= least; i--) {
        int factor = search->divisors[i];
        if (rest % factor != 0 || power(factor, later) > rest / factor)
            continue;
        search->trial[depth] = factor;
        /* Only factors up to this can beat the best. A smaller one here would leave them more. */
        int most = (int)SL_MIN((int64_t)search->trial[0] + search->best_spread - 1, INT_MAX);
        if (SL_MAX(factor, prime) > most || power(most, later) < rest / factor)
            return;
        extend_trial(search, depth + 1, rest / factor, factor);
    }
}

/* Gives what the extents that are 0 must multiply to, and how many of them there are. */
static sl_status find_freedom(int size, int dimension_count, const int *extents, int *rest,
                              int *free_count)
{
    if (size < 1)
        return sl_fail(SL_ERR_ARG, "nnodes is %d, but a grid has at least one node", size);
    *rest = size;
    *free_count = 0;
    for (int i = 0; i < dimension_count; i++) {
        if (extents[i] < 0)
            return sl_fail(SL_ERR_DIMS, "dims[%d] is %d, which is negative", i, extents[i]);
        if (extents[i] == 0)
            ++*free_count;
        else if (*rest % extents[i] == 0)
            *rest /= extents[i];
        else
            return sl_fail(SL_ERR_DIMS, "%d nodes are no multiple of the product of the given dims",
                           size);
    }
    if (*free_count == 0 && *rest != 1)
        return sl_fail(SL_ERR_DIMS, "dims has no 0 to fill, and makes %d nodes instead of %d",
                       size / *rest, size);
    return SL_OK;
}

sl_status sl_dims_create(int size, int dimension_count, int *extents)
{
    int rest = 1, free_count = 0;
    sl_status status = find_freedom(size, dimension_count, extents, &rest, &free_count);
    if (status != SL_OK || free_count == 0)
        return status;
    struct search search = {.factor_count = SL_MIN(free_count, MAX_FACTORS),
                            .best_spread = INT_MAX};
    factorize(&search, rest);
    extend_trial(&search, 0, rest, 1);
    for (int i = 0, left = search.factor_count; i < dimension_count; i++)
        if (extents[i] == 0)
            extents[i] = left > 0 ? search.best[--left] : 1;
    return SL_OK;
}
