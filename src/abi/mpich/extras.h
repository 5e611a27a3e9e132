/* The functions that MPICH's ABI has and the standard ABI lacks, where no other does their work. */
#ifndef SL_ABI_MPICH_EXTRAS_H
#define SL_ABI_MPICH_EXTRAS_H
#include "mpi/datatype/datatype.h"

/* A status has one layout in C and in both of Fortran's forms. */
sl_status abi_require_fortran_status(const char *name, const void *status);
sl_status abi_copy_status(const void *from, void *to);

/* MPI_Type_extent, MPI_Type_lb and MPI_Type_ub, which MPI 3.0 removed. */
sl_status abi_type_extent(const struct sl_datatype *type, sl_count *extent);
sl_status abi_type_lb(const struct sl_datatype *type, sl_count *lb);
sl_status abi_type_ub(const struct sl_datatype *type, sl_count *ub);

#endif
