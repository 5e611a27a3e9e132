/* The kernels that every processor can run: those on 16-byte vectors, and those on numbers that
 * have no vectors. */
#define VECTOR_BYTES 16
#define KERNEL_TARGET
#include "mpi/op/vector_kernels.h"

#include "mpi/datatype/float128.h"

#include <string.h>

typedef __int128 int128;
typedef unsigned __int128 uint128;
typedef long double long_double;
#if SL_HAVE_FLOAT16
typedef _Float16 float16;
#endif

/* A bfloat16 is the upper half of a float. */
static float widen(uint16_t half)
{
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Rounds to nearest, ties to even. A NaN that comes of widened numbers has an empty lower half. */
static uint16_t narrow(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

#define BFLOAT_SUM(a, b) narrow(widen(a) + widen(b))
#define BFLOAT_PROD(a, b) narrow(widen(a) * widen(b))
#define BFLOAT_MIN(a, b) narrow(REAL_MIN(widen(a), widen(b)))
#define BFLOAT_MAX(a, b) narrow(REAL_MAX(widen(a), widen(b)))

#define SCALAR_KERNEL(name, type, combine)                                           \
    static void name(const void *left, const void *right, void *out, sl_count bytes) \
    {                                                                                \
        typedef type number LOOSE;                                                   \
        for (sl_count done = 0; done < bytes; done += sizeof(number))                \
            STEP(number, combine, done);                                             \
    }

#define SCALAR_REAL_KERNELS(type)             \
    SCALAR_KERNEL(sum_##type, type, SUM)      \
    SCALAR_KERNEL(prod_##type, type, PROD)    \
    SCALAR_KERNEL(min_##type, type, REAL_MIN) \
    SCALAR_KERNEL(max_##type, type, REAL_MAX) \
    COMPLEX_KERNEL(type)

/* Whether one value beats another. As in a minimum or maximum, a NaN beats every number. */
#define LESS(a, b) ((a) < (b))
#define GREATER(a, b) ((a) > (b))
#define REAL_LESS(a, b) (isless(a, b) || (isnan(a) && !isnan(b)))
#define REAL_GREATER(a, b) (isgreater(a, b) || (isnan(a) && !isnan(b)))

/* A tie goes to the lower index. The padding of a pair is not the library's to touch. */
#define LOCATION_KERNEL(name, value_type, index_type, beats)                              \
    static void name(const void *left, const void *right, void *out, sl_count bytes)      \
    {                                                                                     \
        typedef struct {                                                                  \
            value_type value;                                                             \
            index_type index;                                                             \
        } pair;                                                                           \
        typedef value_type value LOOSE;                                                   \
        typedef index_type index LOOSE;                                                   \
        const size_t to_index = offsetof(pair, index);                                    \
        for (size_t at = 0; bytes > 0;                                                    \
             bytes -= sizeof(value) + sizeof(index), at += sizeof(pair)) {                \
            const char *x = (const char *)left + at, *y = (const char *)right + at;       \
            value a = *(const value *)x, b = *(const value *)y;                           \
            index i = *(const index *)(x + to_index), j = *(const index *)(y + to_index); \
            bool left_wins = beats(a, b) || (!beats(b, a) && i < j);                      \
            *(value *)((char *)out + at) = left_wins ? a : b;                             \
            *(index *)((char *)out + at + to_index) = left_wins ? i : j;                  \
        }                                                                                 \
    }

#define PAIR_KERNELS(value, index, less, greater)                 \
    LOCATION_KERNEL(minloc_##value##_##index, value, index, less) \
    LOCATION_KERNEL(maxloc_##value##_##index, value, index, greater)

/* clang-format off */
#define PAIR_ROW(value, index) \
    {[SL_OP_MINLOC] = minloc_##value##_##index, [SL_OP_MAXLOC] = maxloc_##value##_##index}

SCALAR_KERNEL(sum_u128, uint128, SUM)
SCALAR_KERNEL(prod_u128, uint128, PROD)
SCALAR_KERNEL(min_i128, int128, SL_MIN)
SCALAR_KERNEL(max_i128, int128, SL_MAX)
SCALAR_KERNEL(land_u128, uint128, LAND)
SCALAR_KERNEL(lor_u128, uint128, LOR)
SCALAR_KERNEL(lxor_u128, uint128, LXOR)
SCALAR_KERNEL(band_u128, uint128, BAND)
SCALAR_KERNEL(bor_u128, uint128, BOR)
SCALAR_KERNEL(bxor_u128, uint128, BXOR)

SCALAR_KERNEL(sum_bfloat16, uint16_t, BFLOAT_SUM)
SCALAR_KERNEL(prod_bfloat16, uint16_t, BFLOAT_PROD)
SCALAR_KERNEL(min_bfloat16, uint16_t, BFLOAT_MIN)
SCALAR_KERNEL(max_bfloat16, uint16_t, BFLOAT_MAX)

SCALAR_REAL_KERNELS(long_double)
SCALAR_REAL_KERNELS(float128)
#if SL_HAVE_FLOAT16
SCALAR_REAL_KERNELS(float16)
#endif

PAIR_KERNELS(short, int, LESS, GREATER)
PAIR_KERNELS(int, int, LESS, GREATER)
PAIR_KERNELS(long, int, LESS, GREATER)
PAIR_KERNELS(float, int, REAL_LESS, REAL_GREATER)
PAIR_KERNELS(double, int, REAL_LESS, REAL_GREATER)
PAIR_KERNELS(long_double, int, REAL_LESS, REAL_GREATER)
PAIR_KERNELS(float, float, REAL_LESS, REAL_GREATER)
PAIR_KERNELS(double, double, REAL_LESS, REAL_GREATER)

sl_kernel *const sl_baseline_kernels[SL_NUMBERS][SL_PREDEFINED_OPS] = {
    VECTOR_ROWS,
    [SL_INT128] = INTEGER_ROW(i, 128),
    [SL_BFLOAT16] = REAL_ROW(bfloat16),
#if SL_HAVE_FLOAT16
    [SL_FLOAT16] = REAL_ROW(float16),
    [SL_FLOAT16_COMPLEX] = COMPLEX_ROW(float16),
#endif
    [SL_LONG_DOUBLE] = REAL_ROW(long_double),
    [SL_LONG_DOUBLE_COMPLEX] = COMPLEX_ROW(long_double),
    [SL_FLOAT128] = REAL_ROW(float128),
    [SL_FLOAT128_COMPLEX] = COMPLEX_ROW(float128),
    [SL_SHORT_INT] = PAIR_ROW(short, int),
    [SL_INT_INT] = PAIR_ROW(int, int),
    [SL_LONG_INT] = PAIR_ROW(long, int),
    [SL_FLOAT_INT] = PAIR_ROW(float, int),
    [SL_DOUBLE_INT] = PAIR_ROW(double, int),
    [SL_LONG_DOUBLE_INT] = PAIR_ROW(long_double, int),
    [SL_FLOAT_FLOAT] = PAIR_ROW(float, float),
    [SL_DOUBLE_DOUBLE] = PAIR_ROW(double, double),
};
/* clang-format on */
