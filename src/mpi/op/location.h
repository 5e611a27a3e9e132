/* MPI_MINLOC and MPI_MAXLOC on the pairs that have no name, and so no kernel of their own. */
#ifndef SL_MPI_OP_LOCATION_H
#define SL_MPI_OP_LOCATION_H
#include "mpi/op/kernels.h"

/* The three buffers of a reduction. */
struct sl_operands {
    const void *left, *right;
    void *out;
};

bool sl_fits_unnamed_pair(enum sl_number number);

/* As sl_op_apply, by the rules of the kernels. */
void sl_reduce_unnamed_pairs(bool seeks_least, const struct sl_datatype *pair, enum sl_number value,
                             enum sl_number index, struct sl_operands buffers, sl_count count);

#endif
