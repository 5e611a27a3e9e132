#include "mpi/op/location.h"

#include "mpi/datatype/datatype.h"

#include <math.h>
#include <string.h>

/* Negative, zero or positive as `a` is below, at or above `b`. A NaN counts as `nan_side`. */
typedef int comparison(const void *a, const void *b, int nan_side);

#define COMPARISON(name, type, result)                                    \
    static int name(const void *a, const void *b, int nan_side SL_UNUSED) \
    {                                                                     \
        type x, y;                                                        \
        memcpy(&x, a, sizeof x);                                          \
        memcpy(&y, b, sizeof y);                                          \
        return (result);                                                  \
    }
#define INTEGER_COMPARISON(name, type) COMPARISON(name, type, (x > y) - (x < y))
#define REAL_COMPARISON(name, type) \
    COMPARISON(name, type, isgreater(x, y) - isless(x, y) + (!isnan(y) - !isnan(x)) * nan_side)

INTEGER_COMPARISON(compare_int8, int8_t)
INTEGER_COMPARISON(compare_int16, int16_t)
INTEGER_COMPARISON(compare_int32, int32_t)
INTEGER_COMPARISON(compare_int64, int64_t)
INTEGER_COMPARISON(compare_int128, __int128)
INTEGER_COMPARISON(compare_uint8, uint8_t)
INTEGER_COMPARISON(compare_uint16, uint16_t)
INTEGER_COMPARISON(compare_uint32, uint32_t)
INTEGER_COMPARISON(compare_uint64, uint64_t)
REAL_COMPARISON(compare_float, float)
REAL_COMPARISON(compare_double, double)
REAL_COMPARISON(compare_long_double, long double)

static comparison *const comparisons[SL_NUMBERS] = {
    [SL_INT8] = compare_int8,     [SL_INT16] = compare_int16,
    [SL_INT32] = compare_int32,   [SL_INT64] = compare_int64,
    [SL_INT128] = compare_int128, [SL_UINT8] = compare_uint8,
    [SL_UINT16] = compare_uint16, [SL_UINT32] = compare_uint32,
    [SL_UINT64] = compare_uint64, [SL_FLOAT] = compare_float,
    [SL_DOUBLE] = compare_double, [SL_LONG_DOUBLE] = compare_long_double,
};

bool sl_fits_unnamed_pair(enum sl_number number)
{
    return comparisons[number];
}

void sl_reduce_unnamed_pairs(bool seeks_least, const struct sl_datatype *pair, enum sl_number value,
                             enum sl_number index, struct sl_operands buffers, sl_count count)
{
    int better = seeks_least ? -1 : 1;
    struct sl_block first = sl_block_at(&pair->blocks, 0), second = sl_block_at(&pair->blocks, 1);
    for (sl_count at = 0; count > 0; count--, at += pair->extent) {
        const char *left = sl_displace(buffers.left, at), *right = sl_displace(buffers.right, at);
        int lead = better * comparisons[value](left, right, better);
        if (lead == 0)
            lead = comparisons[index](right + second.displacement, left + second.displacement, 0);
        const char *winner = lead > 0 ? left : right;
        char *out = sl_displace(buffers.out, at);
        memmove(out, winner, (size_t)first.type->size);
        memmove(out + second.displacement, winner + second.displacement, (size_t)second.type->size);
    }
}
