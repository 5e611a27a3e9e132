/* The loops that apply a predefined operation to one kind of number.
 *
 * All kernels for a pair give the same bits, whatever the length and alignment, except that the
 * sum or product of two NaNs may carry the payload of either. Integers wrap. A minimum or maximum
 * with a NaN is a NaN, and comparing raises no floating-point exception. */
#ifndef SL_MPI_OP_KERNELS_H
#define SL_MPI_OP_KERNELS_H
#include "mpi/op/op.h"

#if defined(__FLT16_MAX__)
#define SL_HAVE_FLOAT16 1
#else
#define SL_HAVE_FLOAT16 0
#endif

enum sl_number {
    SL_INT8,
    SL_INT16,
    SL_INT32,
    SL_INT64,
    SL_UINT8,
    SL_UINT16,
    SL_UINT32,
    SL_UINT64,
    SL_FLOAT,
    SL_DOUBLE,
    SL_FLOAT_COMPLEX,
    SL_DOUBLE_COMPLEX,
    SL_VECTOR_NUMBERS, /* Processors have no vectors of those that follow. */

    SL_INT128 = SL_VECTOR_NUMBERS,
    SL_BFLOAT16,
    SL_FLOAT16,
    SL_LONG_DOUBLE,
    SL_FLOAT128,
    SL_FLOAT16_COMPLEX,
    SL_LONG_DOUBLE_COMPLEX,
    SL_FLOAT128_COMPLEX,
    SL_SHORT_INT,
    SL_INT_INT,
    SL_LONG_INT,
    SL_FLOAT_INT,
    SL_DOUBLE_INT,
    SL_LONG_DOUBLE_INT,
    SL_FLOAT_FLOAT,
    SL_DOUBLE_DOUBLE,
    SL_NUMBERS
};

/* For a type to which some predefined operation applies. */
enum sl_number sl_number_of(const struct sl_datatype *type);

/* out[i] = left[i] op right[i], over `bytes` of data, not counting the padding of pairs. `out` may
 * be either input. */
typedef void sl_kernel(const void *left, const void *right, void *out, sl_count bytes);

/* NULL where the operation does not apply to the number. */
extern sl_kernel *const sl_baseline_kernels[SL_NUMBERS][SL_PREDEFINED_OPS];

#if defined(__x86_64__)
/* Has a kernel wherever the baseline has. Only for a processor that has AVX2. */
extern sl_kernel *const sl_avx2_kernels[SL_VECTOR_NUMBERS][SL_PREDEFINED_OPS];
#endif

#endif
