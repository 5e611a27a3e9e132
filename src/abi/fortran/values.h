/* Numbers that differ between the languages. */
#ifndef SL_ABI_FORTRAN_VALUES_H
#define SL_ABI_FORTRAN_VALUES_H
#include "abi/mpich/bridge.h"

/* C's number for a keyval. In MPICH's ABI each predefined one is greater by 1 in Fortran. */
int fortran_keyval(int keyval);

/* The attribute that C has found to be `value`. */
MPI_Aint fortran_attribute(enum sl_object_kind kind, int handle, int keyval, const void *value);

/* For the indices of requests. The count may be MPI_UNDEFINED. */
void fortran_count_from_1(int *indices, int count);

/* A copy, to be freed, of displacements that are INTEGERs as in MPI 1. */
MPI_Aint *fortran_widen(const int *numbers, int count);

#endif
