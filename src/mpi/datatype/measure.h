/* Amounts of a type's data, in the two units that it is counted in. */
#ifndef SL_MPI_DATATYPE_MEASURE_H
#define SL_MPI_DATATYPE_MEASURE_H
#include "mpi/datatype/datatype.h"

enum sl_unit { SL_BYTES, SL_BASIC_ELEMENTS };

/* Takes the whole basic elements within the first `amount` of a row of elements, and returns how
 * much they are in another unit: SL_UNDEFINED if that is too much to count. */
sl_count sl_datatype_translate(const struct sl_datatype *type, sl_count amount, enum sl_unit from,
                               enum sl_unit to);

#endif
