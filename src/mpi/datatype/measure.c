/* The sizes and bounds of datatypes, and counts of elements in a number of bytes. */
#include "mpi/datatype/measure.h"

#include "mpi/datatype/type_calls.h"

#include <inttypes.h>

sl_status sl_type_size(const struct sl_datatype *type, sl_count *size)
{
    *size = type->size;
    return SL_OK;
}

sl_status sl_type_get_extent(const struct sl_datatype *type, sl_count *lb, sl_count *extent)
{
    *lb = type->lb;
    *extent = type->extent;
    return SL_OK;
}

sl_status sl_type_get_true_extent(const struct sl_datatype *type, sl_count *lb, sl_count *extent)
{
    *lb = type->true_lb;
    *extent = type->true_extent;
    return SL_OK;
}

void sl_datatype_span(const struct sl_datatype *type, sl_count count, sl_count *lowest,
                      sl_count *bytes)
{
    sl_count step = SL_MAX(type->extent, -type->extent), reach;
    if (count == 0 || type->size == 0) {
        *lowest = *bytes = 0;
    } else if (__builtin_mul_overflow(count - 1, step, &reach) ||
               __builtin_add_overflow(reach, type->true_extent, bytes) ||
               __builtin_sub_overflow(type->true_lb, type->extent < 0 ? reach : 0, lowest)) {
        *lowest = 0;
        *bytes = INT64_MAX;
    }
}

sl_status sl_get_count(const struct sl_outcome *outcome, const struct sl_datatype *type,
                       sl_count *count)
{
    if (type->size == 0)
        *count = outcome->bytes == 0 ? 0 : SL_UNDEFINED;
    else
        *count = outcome->bytes % type->size == 0 ? outcome->bytes / type->size : SL_UNDEFINED;
    return SL_OK;
}

static sl_count amount_in(const struct sl_datatype *type, enum sl_unit unit)
{
    return unit == SL_BYTES ? type->size : type->basic_count;
}

sl_count sl_datatype_translate(const struct sl_datatype *type, sl_count amount, enum sl_unit from,
                               enum sl_unit to)
{
    if (type->size == 0)
        return 0;
    __int128 result = 0;
    for (;;) {
        result += (__int128)(amount / amount_in(type, from)) * amount_in(type, to);
        amount %= amount_in(type, from);
        if (amount == 0 || type->basic_count == 1)
            return result <= INT64_MAX ? (sl_count)result : SL_UNDEFINED;

        /* Go down to the type of the block in which the rest ends. */
        const struct sl_blocks *blocks = &type->blocks;
        struct sl_block block = sl_block_at(blocks, 0);
        for (sl_count i = 1; blocks->types && amount >= block.length * amount_in(block.type, from);
             i++) {
            amount -= block.length * amount_in(block.type, from);
            result += (__int128)block.length * amount_in(block.type, to);
            block = sl_block_at(blocks, i);
        }
        type = block.type;
    }
}

sl_status sl_get_elements(const struct sl_outcome *outcome, const struct sl_datatype *type,
                          sl_count *count)
{
    bool is_whole =
        sl_datatype_translate(type, outcome->bytes, SL_BYTES, SL_BYTES) == outcome->bytes;
    *count = is_whole ? sl_datatype_translate(type, outcome->bytes, SL_BYTES, SL_BASIC_ELEMENTS)
                      : SL_UNDEFINED;
    return SL_OK;
}

sl_status sl_status_set_elements(struct sl_outcome *outcome, const struct sl_datatype *type,
                                 sl_count count)
{
    sl_count bytes = sl_datatype_translate(type, count, SL_BASIC_ELEMENTS, SL_BYTES);
    if (bytes == SL_UNDEFINED)
        return sl_fail(SL_ERR_COUNT,
                       "%" PRId64 " basic elements of %s are more bytes than fit in 64 bits", count,
                       type->name);
    outcome->bytes = bytes;
    return SL_OK;
}
