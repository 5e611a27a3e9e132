/* MPI_Abi_get_version and its kin.
 *
 * Fortran's types are fixed, as gfortran has them by default. So the library knows them from the
 * start, and a program that tells it anything else gets SL_ERR_ABI. */
#ifndef SL_ABI_QUERIES_H
#define SL_ABI_QUERIES_H
#include "mpi/info/info.h"

/* -1 for both, unless this is the standard ABI. */
sl_status abi_get_version(int *major, int *minor);

sl_status abi_get_info(struct sl_info **info);
sl_status abi_get_fortran_info(struct sl_info **info);
sl_status abi_set_fortran_info(const struct sl_info *info);
sl_status abi_get_fortran_booleans(int bytes, void *truth, void *falsehood, int *is_set);
sl_status abi_set_fortran_booleans(int bytes, const void *truth, const void *falsehood);

#endif
