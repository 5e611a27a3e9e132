#include "mpi/sparse/shape.h"

#include "base/memory.h"
#include "base/text.h"
#include "mpi/construct/hints.h"

#include <stdlib.h>
#include <string.h>

static int64_t product(const struct sl_shape *shape, int from, int to)
{
    int64_t result = 1;
    for (int depth = from; depth < to; depth++)
        result *= shape->degrees[depth];
    return result;
}

static int start_of_run(int64_t run, int64_t run_count, int size)
{
    return (int)(run * size / run_count);
}

struct sl_layer sl_shape_layer(const struct sl_shape *shape, int depth, int rank, int size)
{
    int64_t run_count = product(shape, 1, shape->layer_count);
    int64_t run = ((rank + INT64_C(1)) * run_count - 1) / size;
    int start = start_of_run(run, run_count, size), position = rank - start;
    int degree = shape->degrees[depth];
    int count = depth == 0 ? start_of_run(run + 1, run_count, size) - start : degree;
    bool holds = position < shape->degrees[0];

    int *members = sl_resize(NULL, (size_t)count, sizeof *members);
    int64_t stride = product(shape, 1, depth), first_run = run - run / stride % degree * stride;
    for (int i = 0; i < count; i++)
        members[i] = depth == 0 ? start + i
                                : start_of_run(first_run + i * stride, run_count, size) + position;
    return (struct sl_layer){.members = members,
                             .holder_count = holds || depth == 0 ? degree : 0,
                             .source_count = holds ? count : 0,
                             .shares_above = (uint64_t)product(shape, 0, depth)};
}

sl_status sl_shape_parse(const char *text, int size, struct sl_shape *shape)
{
    static const char blanks[] = " \t", separators[] = ",xX*";
    struct sl_shape read = {0};
    bool is_over = sl_find_word(text, (const char *const[]){"auto", NULL}) == 0;
    for (const char *at = text; !is_over;) {
        char *end;
        long degree = strtol(at, &end, 10);
        if (degree < 1 || read.layer_count == SL_MOST_LAYERS)
            return sl_fail(SL_ERR_INFO_VALUE,
                           SL_DEGREES_KEY " is '%.64s', but takes 'auto' or up to %d positive "
                                          "numbers, as in '8,4,2'",
                           text, SL_MOST_LAYERS);
        if (degree > size / product(&read, 0, read.layer_count))
            return sl_fail(SL_ERR_INFO_VALUE,
                           SL_DEGREES_KEY " is '%.64s', whose product is more than the %d ranks",
                           text, size);
        read.degrees[read.layer_count++] = (int)degree;
        at = end + strspn(end, blanks);
        is_over = *at == '\0';
        at += !is_over && strchr(separators, *at);
    }
    *shape = read;
    return SL_OK;
}

/* The model uses integers, so that all ranks surely choose alike. Its unit of time is what one byte
 * of values costs in one layer, from gathering to combining. */
struct prices {
    int64_t message, round;
};

/* On a crowded host a round costs little, because other ranks work while this one waits. */
static struct prices prices_for(const struct sl_load *load)
{
    if (load->has_network)
        return (struct prices){.message = 25000, .round = load->is_crowded ? 1000 : 40000};
    return load->is_crowded ? (struct prices){.message = 4500, .round = 1000}
                            : (struct prices){.message = 3000, .round = 3000};
}

enum { WHOLE = 1 << 10 }; /* The denominator of fractions. */

/* The bytes that a rank holds once the indices of `merged` ranks are shared out among them. How
 * many of those ranks have a typical index is taken to grow evenly, from one to what all show. */
static int64_t bytes_held(struct sl_density density, int64_t value_bytes, int merged, int size)
{
    static const int64_t most_bytes = INT64_C(1) << 40;
    int64_t count = SL_MIN(density.most_of_one, most_bytes / SL_MAX(value_bytes, 1));
    if (count == 0)
        return 0;
    int64_t own_part = density.most_of_one * WHOLE / SL_MAX(density.of_all, density.most_of_one);
    int64_t sharers_of_all = SL_MAX(own_part * size, WHOLE);
    int64_t sharers = WHOLE + (sharers_of_all - WHOLE) * (merged - 1) / (size - 1);
    return count * value_bytes * WHOLE / sharers;
}

struct search {
    const struct sl_load *load;
    int size;
    struct sl_shape best;
    int64_t best_cost;
};

static int64_t layer_cost(const struct search *search, int merged, int holders, int sources)
{
    const struct sl_load *load = search->load;
    struct prices prices = prices_for(load);
    int64_t bytes = bytes_held(load->given, load->value_bytes, merged, search->size) +
                    bytes_held(load->wanted, load->value_bytes, merged, search->size);
    return 2 * (prices.round + (sources - 1) * prices.message) + bytes / holders * sources;
}

static struct sl_shape with_first_layer(int degree, const struct sl_shape *later)
{
    struct sl_shape shape = {.layer_count = later->layer_count + 1, .degrees = {degree}};
    memcpy(shape.degrees + 1, later->degrees, (size_t)later->layer_count * sizeof degree);
    return shape;
}

/* Tries every shape that ends in the layers `later`, which cost `cost`. */
static void try_shapes(struct search *search, const struct sl_shape *later, int64_t cost)
{
    int run_count = (int)product(later, 0, later->layer_count);
    int holders = search->size / run_count, sources = (search->size - 1) / run_count + 1;
    int64_t total = cost + layer_cost(search, 1, holders, sources);
    if (total < search->best_cost) {
        search->best = with_first_layer(holders, later);
        search->best_cost = total;
    }
    for (int degree = SL_MAX(later->degrees[0], 2); degree <= holders / degree; degree++) {
        int64_t more = cost + layer_cost(search, holders / degree, degree, degree);
        if (more + layer_cost(search, 1, degree, degree) >= search->best_cost)
            break;
        struct sl_shape longer = with_first_layer(degree, later);
        try_shapes(search, &longer, more);
    }
}

struct sl_shape sl_shape_for_load(const struct sl_load *load, int size)
{
    struct search search = {.load = load, .size = size, .best_cost = INT64_MAX};
    if (size > 1)
        try_shapes(&search, &(struct sl_shape){0}, 0);
    return search.best;
}

struct sl_shape sl_shape_for_size(int size)
{
    enum { MOST_FIRST_DEGREE = 16, LATER_DEGREE = 4 };
    struct sl_shape later = {0};
    for (; size > MOST_FIRST_DEGREE; size /= LATER_DEGREE)
        later.degrees[later.layer_count++] = LATER_DEGREE;
    return size > 1 ? with_first_layer(size, &later) : later;
}
