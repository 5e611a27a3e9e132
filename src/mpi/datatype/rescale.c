/* Makes a type again from the bottom up. A part that it has many times is made once. */
#include "base/memo.h"
#include "base/memory.h"
#include "mpi/datatype/make.h"
#include "mpi/datatype/recipe.h"
#include "mpi/datatype/type_calls.h"

#include <stdlib.h>

struct rescaling {
    sl_size_function *size_of;
    void *argument;
    struct sl_memo made; /* Types, by their originals. Each holds a reference. */
};

static sl_status rescale(struct rescaling *rescaling, struct sl_datatype *type,
                         struct sl_datatype **made);

/* A pair loses its padding. */
static sl_status rescale_pair(struct rescaling *rescaling, const struct sl_datatype *pair,
                              struct sl_datatype **made)
{
    struct sl_datatype *halves[2];
    sl_status status = rescale(rescaling, pair->blocks.types[0], &halves[0]);
    if (status == SL_OK)
        status = rescale(rescaling, pair->blocks.types[1], &halves[1]);
    if (status != SL_OK)
        return status;
    return sl_type_create_struct(2, (sl_count[]){1, 1}, (sl_count[]){0, halves[0]->size}, halves,
                                 made);
}

static sl_status rescale_predefined(struct rescaling *rescaling, struct sl_datatype *type,
                                    struct sl_datatype **made)
{
    if (type->basic_count == 2)
        return rescale_pair(rescaling, type, made);
    if (type->size == 0)
        return sl_type_contiguous(1, type, made);
    sl_count bytes;
    sl_status status = rescaling->size_of(type, rescaling->argument, &bytes);
    if (status == SL_OK)
        status = sl_type_contiguous(bytes, SL_BYTE, made);
    if (status == SL_OK)
        (*made)->basic_count = 1;
    return status;
}

/* One dimension of an array has two blocks. Their places and the type's extent are in bytes, but
 * count elements, which are the type of the second block. */
static sl_status make_dimension(const struct sl_datatype *type, struct sl_blocks blocks,
                                struct sl_datatype **made)
{
    sl_count from = type->blocks.types[1]->extent, to = blocks.types[1]->extent;
    sl_count places[] = {blocks.displacements[0], blocks.displacements[1], type->extent};
    for (size_t i = 0; i < SL_COUNT_OF(places) && from != 0; i++)
        if (__builtin_mul_overflow(places[i] / from, to, &places[i]))
            return sl_datatype_fail_too_large();
    blocks.displacements = places;
    return sl_datatype_make(SL_COMBINER_STRUCT, &blocks, &(struct sl_type_bounds){0, places[2]},
                            made);
}

static sl_status make_alike(const struct sl_datatype *type, struct sl_datatype **older,
                            struct sl_datatype **made)
{
    struct sl_blocks blocks = type->blocks;
    if (blocks.type)
        blocks.type = older[0];
    else
        blocks.types = older;

    enum sl_combiner combiner = type->recipe.combiner;
    if (combiner == SL_COMBINER_SUBARRAY || combiner == SL_COMBINER_DARRAY)
        return make_dimension(type, blocks, made);
    struct sl_type_bounds bounds = {type->lb, type->extent};
    return sl_datatype_make(combiner, &blocks, combiner == SL_COMBINER_RESIZED ? &bounds : NULL,
                            made);
}

static sl_status rescale_derived(struct rescaling *rescaling, const struct sl_datatype *type,
                                 struct sl_datatype **made)
{
    sl_count count;
    struct sl_datatype *const *older = sl_older_types(&type->blocks, &count);
    struct sl_datatype **rescaled = sl_alloc_zeroed((size_t)count + 1, sizeof(void *));
    sl_status status = SL_OK;
    for (sl_count i = 0; i < count && status == SL_OK; i++)
        status = rescale(rescaling, older[i], &rescaled[i]);
    if (status == SL_OK)
        status = make_alike(type, rescaled, made);
    free(rescaled);
    return status;
}

/* Gives a borrowed reference, or NULL on failure. */
static sl_status rescale(struct rescaling *rescaling, struct sl_datatype *type,
                         struct sl_datatype **made)
{
    struct sl_datatype **known = sl_memo_value(&rescaling->made, type, sizeof(void *));
    sl_status status = SL_OK;
    if (!*known)
        status = sl_datatype_is_predefined(type) ? rescale_predefined(rescaling, type, known)
                                                 : rescale_derived(rescaling, type, known);
    *made = *known;
    return status;
}

static void release_made(void *place)
{
    struct sl_datatype **made = place;
    if (*made)
        sl_datatype_release(*made);
}

sl_status sl_datatype_rescale(struct sl_datatype *type, sl_size_function *size_of, void *argument,
                              struct sl_datatype **made)
{
    struct rescaling rescaling = {.size_of = size_of, .argument = argument};
    struct sl_datatype *rescaled;
    sl_status status = rescale(&rescaling, type, &rescaled);
    if (rescaled) {
        rescaled->committed = true;
        sl_datatype_retain(rescaled);
        *made = rescaled;
    }
    sl_memo_clear(&rescaling.made, release_made);
    return status;
}
