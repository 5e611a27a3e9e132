/* The constructors that list a type's blocks outright, and commit and free. */
#include "mpi/datatype/make.h"
#include "mpi/datatype/type_calls.h"

sl_status sl_type_contiguous(sl_count count, struct sl_datatype *old, struct sl_datatype **made)
{
    struct sl_blocks blocks = {
        .count = count, .length = 1, .stride = 1, .type = old, .in_extents = true};
    return sl_datatype_make(SL_COMBINER_CONTIGUOUS, &blocks, NULL, made);
}

sl_status sl_type_vector(sl_count count, sl_count length, sl_count stride, struct sl_datatype *old,
                         struct sl_datatype **made)
{
    struct sl_blocks blocks = {
        .count = count, .length = length, .stride = stride, .type = old, .in_extents = true};
    return sl_datatype_make(SL_COMBINER_VECTOR, &blocks, NULL, made);
}

sl_status sl_type_create_hvector(sl_count count, sl_count length, sl_count stride,
                                 struct sl_datatype *old, struct sl_datatype **made)
{
    struct sl_blocks blocks = {.count = count, .length = length, .stride = stride, .type = old};
    return sl_datatype_make(SL_COMBINER_HVECTOR, &blocks, NULL, made);
}

sl_status sl_type_indexed(sl_count count, const sl_count *lengths, const sl_count *displacements,
                          struct sl_datatype *old, struct sl_datatype **made)
{
    struct sl_blocks blocks = {.count = count,
                               .lengths = lengths,
                               .displacements = displacements,
                               .type = old,
                               .in_extents = true};
    return sl_datatype_make(SL_COMBINER_INDEXED, &blocks, NULL, made);
}

sl_status sl_type_create_hindexed(sl_count count, const sl_count *lengths,
                                  const sl_count *displacements, struct sl_datatype *old,
                                  struct sl_datatype **made)
{
    struct sl_blocks blocks = {
        .count = count, .lengths = lengths, .displacements = displacements, .type = old};
    return sl_datatype_make(SL_COMBINER_HINDEXED, &blocks, NULL, made);
}

sl_status sl_type_create_indexed_block(sl_count count, sl_count length,
                                       const sl_count *displacements, struct sl_datatype *old,
                                       struct sl_datatype **made)
{
    struct sl_blocks blocks = {.count = count,
                               .length = length,
                               .displacements = displacements,
                               .type = old,
                               .in_extents = true};
    return sl_datatype_make(SL_COMBINER_INDEXED_BLOCK, &blocks, NULL, made);
}

sl_status sl_type_create_hindexed_block(sl_count count, sl_count length,
                                        const sl_count *displacements, struct sl_datatype *old,
                                        struct sl_datatype **made)
{
    struct sl_blocks blocks = {
        .count = count, .length = length, .displacements = displacements, .type = old};
    return sl_datatype_make(SL_COMBINER_HINDEXED_BLOCK, &blocks, NULL, made);
}

sl_status sl_type_create_struct(sl_count count, const sl_count *lengths,
                                const sl_count *displacements, struct sl_datatype *const *types,
                                struct sl_datatype **made)
{
    struct sl_blocks blocks = {
        .count = count, .lengths = lengths, .displacements = displacements, .types = types};
    return sl_datatype_make(SL_COMBINER_STRUCT, &blocks, NULL, made);
}

sl_status sl_type_create_resized(struct sl_datatype *old, sl_count lb, sl_count extent,
                                 struct sl_datatype **made)
{
    struct sl_blocks blocks = {.count = 1, .length = 1, .type = old};
    return sl_datatype_make(SL_COMBINER_RESIZED, &blocks, &(struct sl_type_bounds){lb, extent},
                            made);
}

sl_status sl_type_dup(struct sl_datatype *old, struct sl_datatype **made)
{
    struct sl_blocks blocks = {.count = 1, .length = 1, .type = old};
    struct sl_datatype *copy;
    *made = NULL;
    sl_status status = sl_datatype_make(SL_COMBINER_DUP, &blocks, NULL, &copy);
    if (status != SL_OK)
        return status;
    copy->committed = old->committed;
    status = sl_attributes_copy(&old->attributes, old, &copy->attributes, copy);
    if (status == SL_OK)
        *made = copy;
    else
        sl_datatype_release(copy);
    return status;
}

/* A type has its layout from birth, because the types made of it build on that. */
sl_status sl_type_commit(struct sl_datatype *type)
{
    type->committed = true;
    return SL_OK;
}

sl_status sl_type_free(struct sl_datatype **type)
{
    if (sl_datatype_is_predefined(*type))
        return sl_fail(SL_ERR_TYPE, "%s is predefined and cannot be freed", (*type)->name);
    if ((*type)->handle_count == 1) {
        sl_status status = sl_attributes_clear(&(*type)->attributes, *type);
        if (status != SL_OK)
            return status;
    }
    (*type)->handle_count--;
    sl_datatype_release(*type);
    *type = NULL;
    return SL_OK;
}
