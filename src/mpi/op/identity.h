/* The identities of the predefined operations. */
#ifndef SL_MPI_OP_IDENTITY_H
#define SL_MPI_OP_IDENTITY_H
#include "mpi/op/op.h"

/* Writes the packed form of the one element that changes nothing it is combined with. The
 * operation is predefined, and sl_op_check allows the pair. A minimum's identity is the type's
 * greatest value, or infinity; the index of a pair is the greatest, so it loses every tie. */
void sl_op_identity(const struct sl_op *op, const struct sl_datatype *type, void *packed);

#endif
