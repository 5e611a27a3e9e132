/* How the constructors make a type. */
#ifndef SL_MPI_DATATYPE_MAKE_H
#define SL_MPI_DATATYPE_MAKE_H
#include "mpi/datatype/datatype.h"

struct sl_type_bounds {
    sl_count lb, extent;
};

/* Makes an uncommitted type with a copy of `blocks`. Its bounds are `bounds`, and sticky, or with
 * NULL are those of the blocks. */
sl_status sl_datatype_make(enum sl_combiner combiner, const struct sl_blocks *blocks,
                           const struct sl_type_bounds *bounds, struct sl_datatype **made);

SL_COLD sl_status sl_datatype_fail_too_large(void);

#endif
