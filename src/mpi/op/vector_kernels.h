/* The kernels that use vectors. A file defines VECTOR_BYTES and KERNEL_TARGET, includes this, and
 * puts VECTOR_ROWS in its table.
 *
 * The vectors are spelled out, so they depend on no compiler option. Each operation has a form for
 * vectors, where a comparison gives a mask, and one for the numbers that are left over. */
#ifndef SL_MPI_OP_VECTOR_KERNELS_H
#define SL_MPI_OP_VECTOR_KERNELS_H
#include "mpi/op/kernels.h"

#include <math.h>

/* For types through which a user's buffer is read: it may lie anywhere and hold anything. */
#define LOOSE __attribute__((aligned(1), may_alias))

#define SUM(a, b) ((a) + (b))
#define PROD(a, b) ((a) * (b))
#define WRAPPING_PROD(a, b) (1U * (a) * (b)) /* Or 16-bit factors would be promoted to int. */
#define LAND(a, b) (((a) != 0) & ((b) != 0) & 1)
#define LOR(a, b) ((((a) | (b)) != 0) & 1)
#define LXOR(a, b) ((((a) != 0) ^ ((b) != 0)) & 1)
#define BAND(a, b) ((a) & (b))
#define BOR(a, b) ((a) | (b))
#define BXOR(a, b) ((a) ^ (b))
#define REAL_MIN(a, b) (isless(a, b) || isnan(a) ? (a) : (b))
#define REAL_MAX(a, b) (isgreater(a, b) || isnan(a) ? (a) : (b))

#define KEEP(mask, a) ((vector)((mask) & (masks)(a)))
#define SELECT(mask, a, b) ((vector)(((mask) & (masks)(a)) | (~(mask) & (masks)(b))))
#define VECTOR_MIN(a, b) SELECT((a) < (b), a, b)
#define VECTOR_MAX(a, b) SELECT((a) > (b), a, b)

/* Testing a NaN for equality is quiet but ordering one is not, so those lanes are zeroed first. */
#define ORDERED(a, b) (((a) == (a)) & ((b) == (b)))
#define QUIETLY_LESS(a, b) (KEEP(ORDERED(a, b), a) < KEEP(ORDERED(a, b), b))
#define VECTOR_REAL_MIN(a, b) SELECT(QUIETLY_LESS(a, b) | ((a) != (a)), a, b)
#define VECTOR_REAL_MAX(a, b) SELECT(QUIETLY_LESS(b, a) | ((a) != (a)), a, b)

/* Combines one `unit`, which is `done` bytes into the buffers. */
#define STEP(unit, combine, done)                               \
    do {                                                        \
        unit a = *(const unit *)((const char *)left + (done));  \
        unit b = *(const unit *)((const char *)right + (done)); \
        *(unit *)((char *)out + (done)) = (unit)combine(a, b);  \
    } while (0)

#define VECTOR_KERNEL(name, type, combine_vectors, combine)                                        \
    KERNEL_TARGET static void name(const void *left, const void *right, void *out, sl_count bytes) \
    {                                                                                              \
        typedef type number LOOSE;                                                                 \
        typedef type vector __attribute__((vector_size(VECTOR_BYTES))) LOOSE;                      \
        typedef __typeof__((vector){0} == (vector){1}) masks __attribute__((unused));              \
        sl_count done = 0;                                                                         \
        for (; done + 2L * VECTOR_BYTES <= bytes; done += 2L * VECTOR_BYTES) {                     \
            STEP(vector, combine_vectors, done);                                                   \
            STEP(vector, combine_vectors, done + VECTOR_BYTES);                                    \
        }                                                                                          \
        for (; done < bytes; done += sizeof(number))                                               \
            STEP(number, combine, done);                                                           \
    }

/* Only order depends on the sign; the rest is done unsigned, where overflow is defined. */
#define INTEGER_KERNELS(bits)                                        \
    VECTOR_KERNEL(sum_u##bits, uint##bits##_t, SUM, SUM)             \
    VECTOR_KERNEL(prod_u##bits, uint##bits##_t, PROD, WRAPPING_PROD) \
    VECTOR_KERNEL(land_u##bits, uint##bits##_t, LAND, LAND)          \
    VECTOR_KERNEL(lor_u##bits, uint##bits##_t, LOR, LOR)             \
    VECTOR_KERNEL(lxor_u##bits, uint##bits##_t, LXOR, LXOR)          \
    VECTOR_KERNEL(band_u##bits, uint##bits##_t, BAND, BAND)          \
    VECTOR_KERNEL(bor_u##bits, uint##bits##_t, BOR, BOR)             \
    VECTOR_KERNEL(bxor_u##bits, uint##bits##_t, BXOR, BXOR)          \
    VECTOR_KERNEL(min_u##bits, uint##bits##_t, VECTOR_MIN, SL_MIN)   \
    VECTOR_KERNEL(max_u##bits, uint##bits##_t, VECTOR_MAX, SL_MAX)   \
    VECTOR_KERNEL(min_i##bits, int##bits##_t, VECTOR_MIN, SL_MIN)    \
    VECTOR_KERNEL(max_i##bits, int##bits##_t, VECTOR_MAX, SL_MAX)

#define REAL_KERNELS(type)                                     \
    VECTOR_KERNEL(sum_##type, type, SUM, SUM)                  \
    VECTOR_KERNEL(prod_##type, type, PROD, PROD)               \
    VECTOR_KERNEL(min_##type, type, VECTOR_REAL_MIN, REAL_MIN) \
    VECTOR_KERNEL(max_##type, type, VECTOR_REAL_MAX, REAL_MAX)

/* The schoolbook product, as in Fortran. A complex sum is a sum of twice as many reals. */
#define COMPLEX_KERNEL(type)                                                             \
    KERNEL_TARGET static void prod_##type##_complex(const void *left, const void *right, \
                                                    void *out, sl_count bytes)           \
    {                                                                                    \
        typedef type part LOOSE;                                                         \
        const part *a = left, *b = right;                                                \
        part *c = out;                                                                   \
        for (; bytes > 0; bytes -= 2 * sizeof(part), a += 2, b += 2, c += 2) {           \
            part real = (part)(a[0] * b[0] - a[1] * b[1]);                               \
            part imaginary = (part)(a[0] * b[1] + a[1] * b[0]);                          \
            c[0] = real;                                                                 \
            c[1] = imaginary;                                                            \
        }                                                                                \
    }

/* clang-format off */
INTEGER_KERNELS(8)
INTEGER_KERNELS(16)
INTEGER_KERNELS(32)
INTEGER_KERNELS(64)
REAL_KERNELS(float)
REAL_KERNELS(double)
COMPLEX_KERNEL(float)
COMPLEX_KERNEL(double)

#define INTEGER_ROW(sign, bits)                                                              \
    {[SL_OP_SUM] = sum_u##bits, [SL_OP_PROD] = prod_u##bits,                                 \
     [SL_OP_MIN] = min_##sign##bits, [SL_OP_MAX] = max_##sign##bits,                         \
     [SL_OP_LAND] = land_u##bits, [SL_OP_LOR] = lor_u##bits, [SL_OP_LXOR] = lxor_u##bits,    \
     [SL_OP_BAND] = band_u##bits, [SL_OP_BOR] = bor_u##bits, [SL_OP_BXOR] = bxor_u##bits}
#define REAL_ROW(type)                                     \
    {[SL_OP_SUM] = sum_##type, [SL_OP_PROD] = prod_##type, \
     [SL_OP_MIN] = min_##type, [SL_OP_MAX] = max_##type}
#define COMPLEX_ROW(type) {[SL_OP_SUM] = sum_##type, [SL_OP_PROD] = prod_##type##_complex}

#define VECTOR_ROWS                                                     \
    [SL_INT8] = INTEGER_ROW(i, 8),   [SL_UINT8] = INTEGER_ROW(u, 8),    \
    [SL_INT16] = INTEGER_ROW(i, 16), [SL_UINT16] = INTEGER_ROW(u, 16),  \
    [SL_INT32] = INTEGER_ROW(i, 32), [SL_UINT32] = INTEGER_ROW(u, 32),  \
    [SL_INT64] = INTEGER_ROW(i, 64), [SL_UINT64] = INTEGER_ROW(u, 64),  \
    [SL_FLOAT] = REAL_ROW(float),    [SL_FLOAT_COMPLEX] = COMPLEX_ROW(float), \
    [SL_DOUBLE] = REAL_ROW(double),  [SL_DOUBLE_COMPLEX] = COMPLEX_ROW(double)
/* clang-format on */

#endif
