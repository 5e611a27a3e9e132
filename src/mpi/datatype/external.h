/* The portable representation "external32": big-endian numbers of fixed sizes, with no gaps.
 *
 * A long has 4 bytes and a wchar_t 2, and a value that needs more is SL_ERR_CONVERSION. A long
 * double is IEEE's binary128. Every other type keeps its size. */
#ifndef SL_MPI_DATATYPE_EXTERNAL_H
#define SL_MPI_DATATYPE_EXTERNAL_H
#include "mpi/datatype/measure.h"

/* Convert `count` basic elements of the elements at `buffer`, after skipping `first` of them. The
 * first to be converted is at `external`. The type is committed. */
sl_status sl_external_pack(const struct sl_datatype *type, const void *buffer, sl_count first,
                           sl_count count, void *external);
sl_status sl_external_unpack(const struct sl_datatype *type, void *buffer, sl_count first,
                             sl_count count, const void *external);

#endif
