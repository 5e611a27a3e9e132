/* The vector kernels again, at the width of AVX2. */
#include "mpi/op/kernels.h"

#if defined(__x86_64__)
#define VECTOR_BYTES 32
#define KERNEL_TARGET __attribute__((target("avx2")))
#include "mpi/op/vector_kernels.h"

sl_kernel *const sl_avx2_kernels[SL_VECTOR_NUMBERS][SL_PREDEFINED_OPS] = {VECTOR_ROWS};
#endif
