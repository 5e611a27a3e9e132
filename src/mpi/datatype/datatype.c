/* The birth and death of a derived datatype: its size and bounds, and what it holds on to.
 *
 * Sums are taken in 128 bits and checked once, so the rest of the engine may compute the place of
 * any byte of an element, or the distance between two, in 64. */
#include "mpi/datatype/make.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef __int128 wide;

struct sl_table sl_datatypes =
    SL_TABLE("datatypes", struct sl_datatype, sl_predefined_datatypes, SL_PREDEFINED_TYPES);

static const char *const names[] = {
    [SL_COMBINER_F90_INTEGER] = "a kind of Fortran integer",
    [SL_COMBINER_F90_REAL] = "a kind of Fortran real",
    [SL_COMBINER_F90_COMPLEX] = "a kind of Fortran complex",
    [SL_COMBINER_VALUE_INDEX] = "a pair of a value and an index",
    [SL_COMBINER_DUP] = "a duplicated type",
    [SL_COMBINER_CONTIGUOUS] = "a contiguous type",
    [SL_COMBINER_VECTOR] = "a vector type",
    [SL_COMBINER_HVECTOR] = "an hvector type",
    [SL_COMBINER_INDEXED] = "an indexed type",
    [SL_COMBINER_HINDEXED] = "an hindexed type",
    [SL_COMBINER_INDEXED_BLOCK] = "an indexed-block type",
    [SL_COMBINER_HINDEXED_BLOCK] = "an hindexed-block type",
    [SL_COMBINER_STRUCT] = "a struct type",
    [SL_COMBINER_SUBARRAY] = "a subarray type",
    [SL_COMBINER_DARRAY] = "a darray type",
    [SL_COMBINER_RESIZED] = "a resized type",
};

/* The least and the greatest of some addresses. */
struct range {
    bool any;
    wide least, most;
};

/* What the blocks of a new type add up to. */
struct totals {
    wide size, external_size, basic_count;
    struct range data;
    struct range lbs, ubs;               /* Of all the elements. */
    struct range sticky_lbs, sticky_ubs; /* These, if there are any, overrule the rest. */
    uint8_t alignment, basic;
};

static bool fits(wide value)
{
    return value >= -INT64_MAX && value <= INT64_MAX;
}

static void include(struct range *range, wide least, wide most)
{
    range->least = range->any ? SL_MIN(range->least, least) : least;
    range->most = range->any ? SL_MAX(range->most, most) : most;
    range->any = true;
}

/* Adds `count` elements whose addresses go from `least` to `most`. Returns false on overflow. */
static bool add_elements(struct totals *totals, const struct sl_datatype *type, wide count,
                         wide least, wide most)
{
    if (!fits(least) || !fits(most) || (type->size > 0 && !fits(count)))
        return false;
    wide ub = (wide)type->lb + type->extent;
    include(&totals->lbs, least + type->lb, most + type->lb);
    include(&totals->ubs, least + ub, most + ub);
    if (type->sticky_lb)
        include(&totals->sticky_lbs, least + type->lb, most + type->lb);
    if (type->sticky_ub)
        include(&totals->sticky_ubs, least + ub, most + ub);
    if (type->size == 0)
        return true;

    bool alike = !totals->data.any || totals->basic == type->basic;
    totals->basic = alike ? type->basic : SL_TYPE_MIXED;
    totals->alignment = SL_MAX(totals->alignment, type->alignment);
    include(&totals->data, least + type->true_lb, most + type->true_lb + type->true_extent);
    totals->size += count * type->size;
    totals->external_size += count * type->external_size;
    totals->basic_count += count * type->basic_count;
    return fits(totals->size);
}

/* Adds `repeats` blocks like the one at `index`, a stride apart. Returns false on overflow. */
static bool add_blocks(struct totals *totals, const struct sl_blocks *blocks, sl_count index,
                       sl_count repeats)
{
    const struct sl_datatype *type = blocks->types ? blocks->types[index] : blocks->type;
    sl_count length = blocks->lengths ? blocks->lengths[index] : blocks->length;
    if (length == 0 || (type->size == 0 && !type->sticky_lb && !type->sticky_ub))
        return true;

    wide unit = blocks->in_extents ? type->extent : 1;
    wide first = blocks->displacements ? blocks->displacements[index] * unit : 0;
    wide along = (wide)(length - 1) * type->extent;
    wide strides = (wide)(repeats - 1) * blocks->stride;
    if (!fits(first) || !fits(along) || !fits(strides))
        return false;
    wide across = strides * unit;
    return add_elements(totals, type, (wide)repeats * length,
                        first + SL_MIN(along, 0) + SL_MIN(across, 0),
                        first + SL_MAX(along, 0) + SL_MAX(across, 0));
}

static bool add_all_blocks(struct totals *totals, const struct sl_blocks *blocks)
{
    if (!blocks->displacements)
        return blocks->count == 0 || add_blocks(totals, blocks, 0, blocks->count);
    for (sl_count i = 0; i < blocks->count; i++)
        if (!add_blocks(totals, blocks, i, 1))
            return false;
    return true;
}

/* Sets the size and bounds of a type from its blocks. Returns false on overflow. */
static bool measure(struct sl_datatype *type, const struct sl_blocks *blocks,
                    const struct sl_type_bounds *bounds)
{
    struct totals totals = {.alignment = 1, .basic = SL_TYPE_MIXED};
    if (!add_all_blocks(&totals, blocks))
        return false;

    wide lb = totals.sticky_lbs.any ? totals.sticky_lbs.least : totals.lbs.least;
    wide extent = (totals.sticky_ubs.any ? totals.sticky_ubs.most : totals.ubs.most) - lb;
    if (!totals.sticky_ubs.any && extent > 0)
        extent = SL_ROUND_UP(extent, totals.alignment);
    if (bounds) {
        lb = bounds->lb;
        extent = bounds->extent;
    }
    wide true_extent = totals.data.most - totals.data.least;
    if (!fits(lb) || !fits(extent) || !fits(lb + extent) || !fits(totals.data.least) ||
        !fits(totals.data.most) || !fits(true_extent))
        return false;

    type->size = (sl_count)totals.size;
    type->external_size = (sl_count)totals.external_size;
    type->basic_count = (sl_count)totals.basic_count;
    type->basic = totals.basic;
    type->alignment = totals.alignment;
    type->lb = (sl_count)lb;
    type->extent = (sl_count)extent;
    type->true_lb = (sl_count)totals.data.least;
    type->true_extent = (sl_count)true_extent;
    type->sticky_lb = bounds || totals.sticky_lbs.any;
    type->sticky_ub = bounds || totals.sticky_ubs.any;
    return true;
}

sl_status sl_datatype_fail_too_large(void)
{
    return sl_fail(SL_ERR_ARG, "the size or bounds of the new datatype do not fit in 64 bits");
}

static sl_status check_counts(const struct sl_blocks *blocks)
{
    if (blocks->count < 0)
        return sl_fail(SL_ERR_COUNT, "count is %" PRId64 ", which is negative", blocks->count);
    if (blocks->length < 0)
        return sl_fail(SL_ERR_COUNT, "blocklength is %" PRId64 ", which is negative",
                       blocks->length);
    for (sl_count i = 0; blocks->lengths && i < blocks->count; i++)
        if (blocks->lengths[i] < 0)
            return sl_fail(SL_ERR_COUNT,
                           "array_of_blocklengths[%" PRId64 "] is %" PRId64 ", which is negative",
                           i, blocks->lengths[i]);
    return SL_OK;
}

static int depth_of(const struct sl_blocks *blocks)
{
    sl_count count;
    struct sl_datatype *const *types = sl_older_types(blocks, &count);
    int deepest = 0;
    for (sl_count i = 0; i < count; i++)
        deepest = SL_MAX(deepest, types[i]->depth);
    return deepest + 1;
}

/* NULL for no array, and for no memory, which also clears *ok. */
static void *duplicate(const void *array, sl_count count, size_t item_bytes, bool *ok)
{
    if (!array || count == 0)
        return NULL;
    void *copy = reallocarray(NULL, (size_t)count, item_bytes);
    *ok = *ok && copy;
    return copy ? memcpy(copy, array, (size_t)count * item_bytes) : NULL;
}

static void free_arrays(const struct sl_blocks *blocks)
{
    free((void *)blocks->lengths);
    free((void *)blocks->displacements);
    free((void *)blocks->types);
}

/* Gives a type its own copy of the blocks, and its layout. On failure it holds no memory. */
static bool furnish(struct sl_datatype *type, const struct sl_blocks *blocks)
{
    bool ok = true;
    struct sl_blocks *own = &type->blocks;
    *own = *blocks;
    own->lengths = duplicate(blocks->lengths, blocks->count, sizeof(sl_count), &ok);
    own->displacements = duplicate(blocks->displacements, blocks->count, sizeof(sl_count), &ok);
    own->types = duplicate(blocks->types, blocks->count, sizeof(struct sl_datatype *), &ok);
    if (ok && sl_layout_build(type))
        return true;
    sl_layout_free(&type->layout);
    free_arrays(own);
    return false;
}

sl_status sl_datatype_make(enum sl_combiner combiner, const struct sl_blocks *blocks,
                           const struct sl_type_bounds *bounds, struct sl_datatype **made)
{
    sl_status status = check_counts(blocks);
    if (status != SL_OK)
        return status;
    struct sl_datatype draft = {.name = names[combiner],
                                .recipe.combiner = combiner,
                                .handle_count = 1,
                                .depth = (uint16_t)depth_of(blocks)};
    if (draft.depth > SL_TYPE_DEPTH_LIMIT)
        return sl_fail(SL_ERR_TYPE, "the new datatype would be nested more than %d deep",
                       SL_TYPE_DEPTH_LIMIT);
    if (!measure(&draft, blocks, bounds))
        return sl_datatype_fail_too_large();
    if (!furnish(&draft, blocks))
        return sl_fail(SL_ERR_NO_MEM, "no memory for a datatype of %" PRId64 " blocks",
                       blocks->count);

    sl_count count;
    struct sl_datatype *const *older = sl_older_types(blocks, &count);
    for (sl_count i = 0; i < count; i++)
        sl_datatype_retain(older[i]);
    struct sl_datatype *type = sl_table_new(&sl_datatypes);
    draft.object = type->object;
    *type = draft;
    *made = type;
    return SL_OK;
}

void sl_datatype_destroy(struct sl_datatype *type)
{
    sl_count count;
    struct sl_datatype *const *older = sl_older_types(&type->blocks, &count);
    for (sl_count i = 0; i < count; i++)
        sl_datatype_release(older[i]);
    sl_name_free(&type->given_name);
    sl_layout_free(&type->layout);
    free_arrays(&type->blocks);
    free(type->recipe.numbers);
    sl_table_delete(&sl_datatypes, type);
}
