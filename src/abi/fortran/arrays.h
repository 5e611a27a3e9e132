/* The choice buffers of mpi_f08, which may be array sections with gaps. */
#ifndef SL_ABI_FORTRAN_ARRAYS_H
#define SL_ABI_FORTRAN_ARRAYS_H
#include "abi/mpich/bridge.h"

/* gfortran's descriptor, since version 8. MPICH's interfaces are not BIND(C), so they pass this one
 * and not the CFI_cdesc_t of the Fortran standard. */
struct fortran_array {
    char *first;
    size_t offset;
    size_t element_bytes;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span_bytes; /* The unit of the strides. */
    struct fortran_bounds {
        ptrdiff_t stride, lower, upper;
    } bounds[];
};

/* The address of the first element, or C's form of a sentinel. */
void *fortran_first(const struct fortran_array *array);

/* Each of these is the same for an array that has no gaps. Otherwise it adds to `held`. */

/* Fails. */
void *fortran_whole(struct abi_held *held, const char *name, const struct fortran_array *array);

/* Gives a copy. */
void *fortran_contiguous(struct abi_held *held, const struct fortran_array *array,
                         enum abi_use use);

/* Gives a datatype that passes over the gaps. */
struct abi_message fortran_message(struct abi_held *held, const char *name,
                                   const struct fortran_array *array, MPI_Count count,
                                   MPI_Datatype type);

#endif
