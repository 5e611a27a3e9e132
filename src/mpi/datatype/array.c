/* Subarrays and distributed arrays.
 *
 * Both pick evenly spaced blocks along each dimension of an array. The type is built from the
 * fastest dimension outwards, and at each step has the bounds of the whole array so far. */
#include "base/memory.h"
#include "mpi/datatype/make.h"
#include "mpi/datatype/type_calls.h"

#include <inttypes.h>
#include <string.h>

/* Along a dimension of `size` places: `count` blocks of `length` places, `stride` apart from
 * `start` on, and a stride after the last of them a shorter block of `rest` places. */
struct selection {
    sl_count size, start, count, length, stride, rest;
};

static sl_status make_selection(enum sl_combiner combiner, struct selection selection,
                                struct sl_datatype *element, struct sl_datatype **made)
{
    struct sl_type_bounds bounds = {0};
    if (__builtin_mul_overflow(selection.size, element->extent, &bounds.extent))
        return sl_datatype_fail_too_large();

    struct sl_datatype *whole_blocks;
    struct sl_blocks blocks = {.count = selection.count,
                               .length = selection.length,
                               .stride = selection.stride,
                               .type = element,
                               .in_extents = true};
    sl_status status = sl_datatype_make(SL_COMBINER_VECTOR, &blocks, NULL, &whole_blocks);
    if (status != SL_OK)
        return status;

    sl_count rest_start = selection.rest ? selection.start + selection.count * selection.stride : 0;
    sl_count places[] = {selection.start * element->extent, rest_start * element->extent};
    struct sl_blocks parts = {.count = 2,
                              .lengths = (sl_count[]){1, selection.rest},
                              .displacements = places,
                              .types = (struct sl_datatype *[]){whole_blocks, element}};
    status = sl_datatype_make(combiner, &parts, &bounds, made);
    sl_datatype_release(whole_blocks);
    return status;
}

/* Replaces *type, an element of the dimension, with the selection from it. The old reference is
 * given up even on failure. */
static sl_status select_along(enum sl_combiner combiner, struct selection selection,
                              struct sl_datatype **type)
{
    struct sl_datatype *element = *type;
    sl_status status = make_selection(combiner, selection, element, type);
    sl_datatype_release(element);
    return status;
}

/* Gives room for the numbers that decoding the type returns, in the order of the arguments. */
static sl_count *start_recipe(struct sl_datatype *type, struct sl_datatype *element, size_t count)
{
    type->recipe.element = element;
    type->recipe.numbers = sl_alloc_zeroed(count, sizeof(sl_count));
    return type->recipe.numbers;
}

/* The dimension that is `step` places from the fastest. */
static int dimension_at(int step, int dimensions, enum sl_order order)
{
    return order == SL_ORDER_FORTRAN ? step : dimensions - 1 - step;
}

static sl_status check_dimensions(int dimensions)
{
    if (dimensions < 1)
        return sl_fail(SL_ERR_ARG, "ndims is %d, but must be at least 1", dimensions);
    return SL_OK;
}

static sl_status check_entry(const char *array, int index, sl_count value, sl_count least,
                             sl_count most)
{
    if (value >= least && value <= most)
        return SL_OK;
    return sl_fail(SL_ERR_ARG, "array_of_%s[%d] is %" PRId64 ", but must be at %s %" PRId64, array,
                   index, value, value < least ? "least" : "most", value < least ? least : most);
}

/* As in MPICH, a subarray may be empty. */
static sl_status check_subarray(int dimensions, const sl_count *sizes, const sl_count *subsizes,
                                const sl_count *starts)
{
    sl_status status = check_dimensions(dimensions);
    for (int d = 0; d < dimensions && status == SL_OK; d++) {
        status = check_entry("sizes", d, sizes[d], 0, INT64_MAX);
        if (status == SL_OK)
            status = check_entry("subsizes", d, subsizes[d], 0, sizes[d]);
        if (status == SL_OK)
            status = check_entry("starts", d, starts[d], 0, sizes[d] - subsizes[d]);
    }
    return status;
}

sl_status sl_type_create_subarray(int dimensions, const sl_count *sizes, const sl_count *subsizes,
                                  const sl_count *starts, enum sl_order order,
                                  struct sl_datatype *old, struct sl_datatype **made)
{
    sl_status status = check_subarray(dimensions, sizes, subsizes, starts);
    if (status != SL_OK)
        return status;
    struct sl_datatype *type = old;
    sl_datatype_retain(type);
    for (int step = 0; step < dimensions; step++) {
        int d = dimension_at(step, dimensions, order);
        struct selection selection = {
            .size = sizes[d], .start = starts[d], .count = 1, .length = subsizes[d]};
        status = select_along(SL_COMBINER_SUBARRAY, selection, &type);
        if (status != SL_OK)
            return status;
    }

    sl_count *numbers = start_recipe(type, old, 3 * (size_t)dimensions + 2);
    *numbers++ = dimensions;
    numbers = mempcpy(numbers, sizes, dimensions * sizeof *sizes);
    numbers = mempcpy(numbers, subsizes, dimensions * sizeof *subsizes);
    numbers = mempcpy(numbers, starts, dimensions * sizeof *starts);
    *numbers = order;
    *made = type;
    return SL_OK;
}

/* The shortest blocks with which one round of the processes covers a dimension. */
static sl_count even_share(sl_count size, int processes)
{
    return SL_MAX(size / processes + (size % processes != 0), 1);
}

static sl_status check_distribution(int d, sl_count size, enum sl_distribution distribution,
                                    int length, int processes)
{
    sl_status status = check_entry("gsizes", d, size, 0, INT64_MAX);
    if (status == SL_OK)
        status = check_entry("psizes", d, processes, 1, INT32_MAX);
    if (status != SL_OK || distribution == SL_DISTRIBUTE_NONE || length == SL_DISTRIBUTE_DFLT_DARG)
        return status;
    sl_count least = distribution == SL_DISTRIBUTE_BLOCK ? even_share(size, processes) : 1;
    return check_entry("dargs", d, length, least, INT32_MAX);
}

static sl_status check_grid(int size, int rank, int dimensions, const int *grid)
{
    sl_count processes = 1;
    for (int d = 0; d < dimensions && processes <= INT32_MAX; d++)
        processes *= grid[d];
    if (processes != size)
        return sl_fail(SL_ERR_ARG, "size is %d, which is not the product of array_of_psizes", size);
    if (rank < 0 || rank >= size)
        return sl_fail(SL_ERR_RANK, "rank is %d, but must be from 0 to %d", rank, size - 1);
    return SL_OK;
}

/* Every distribution deals blocks of some length to the processes in turn. */
static sl_count dealt_length(sl_count size, enum sl_distribution distribution, int length,
                             int processes)
{
    if (distribution == SL_DISTRIBUTE_NONE)
        return SL_MAX(size, 1);
    if (length != SL_DISTRIBUTE_DFLT_DARG)
        return length;
    return distribution == SL_DISTRIBUTE_BLOCK ? even_share(size, processes) : 1;
}

static struct selection deal(sl_count size, sl_count length, int processes, int process)
{
    sl_count blocks = size / length; /* Whole ones; the short one would come next. */
    struct selection hand = {.size = size, .length = length};
    hand.count = blocks / processes + (process < blocks % processes);
    hand.rest = process == blocks % processes ? size % length : 0;
    /* These are left at 0 where they would lie past the end, and so might overflow. */
    if (process <= blocks)
        hand.start = process * length;
    if (processes <= blocks)
        hand.stride = processes * length;
    return hand;
}

/* The grid of processes is in C's order, whatever the array's. */
static int coordinate(int rank, int d, int dimensions, const int *grid)
{
    for (int faster = dimensions - 1; faster > d; faster--)
        rank /= grid[faster];
    return rank % grid[d];
}

sl_status sl_type_create_darray(int size, int rank, int dimensions, const sl_count *sizes,
                                const enum sl_distribution *distributions, const int *block_lengths,
                                const int *grid, enum sl_order order, struct sl_datatype *old,
                                struct sl_datatype **made)
{
    sl_status status = check_dimensions(dimensions);
    for (int d = 0; d < dimensions && status == SL_OK; d++)
        status = check_distribution(d, sizes[d], distributions[d], block_lengths[d], grid[d]);
    if (status == SL_OK)
        status = check_grid(size, rank, dimensions, grid);
    if (status != SL_OK)
        return status;

    struct sl_datatype *type = old;
    sl_datatype_retain(type);
    for (int step = 0; step < dimensions; step++) {
        int d = dimension_at(step, dimensions, order);
        sl_count length = dealt_length(sizes[d], distributions[d], block_lengths[d], grid[d]);
        struct selection hand =
            deal(sizes[d], length, grid[d], coordinate(rank, d, dimensions, grid));
        status = select_along(SL_COMBINER_DARRAY, hand, &type);
        if (status != SL_OK)
            return status;
    }

    sl_count *numbers = start_recipe(type, old, 4 * (size_t)dimensions + 4);
    numbers = mempcpy(numbers, (sl_count[]){size, rank, dimensions}, 3 * sizeof *numbers);
    numbers = mempcpy(numbers, sizes, dimensions * sizeof *sizes);
    for (int d = 0; d < dimensions; d++)
        *numbers++ = distributions[d];
    for (int d = 0; d < dimensions; d++)
        *numbers++ = block_lengths[d];
    for (int d = 0; d < dimensions; d++)
        *numbers++ = grid[d];
    *numbers = order;
    *made = type;
    return SL_OK;
}
