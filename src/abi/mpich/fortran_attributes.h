/* Keyvals and attributes as a Fortran program sees them. bridge.h has the contracts. */
#ifndef SL_ABI_MPICH_FORTRAN_ATTRIBUTES_H
#define SL_ABI_MPICH_FORTRAN_ATTRIBUTES_H
#include "abi/mpich/bridge.h"

void abi_adopt_keyval(int keyval, bool is_narrow);
void abi_mark_integer(enum sl_object_kind kind, int handle, int keyval);
MPI_Aint abi_get_integer(enum sl_object_kind kind, int handle, int keyval);

#endif
