/* IEEE 754's binary128, which is a long double on some processors only. */
#ifndef SL_MPI_DATATYPE_FLOAT128_H
#define SL_MPI_DATATYPE_FLOAT128_H
#include <float.h>

#if LDBL_MANT_DIG == 113
typedef long double float128;
#else
typedef __float128 float128;
#endif

#endif
