/* Reduction operations. */
#ifndef SL_MPI_OP_H
#define SL_MPI_OP_H
#include "base/table.h"
#include "mpi/types.h"

/* A user's function, and the ABI's way to call it: `invoke` converts the count and the type. */
struct sl_user_function {
    void (*invoke)(void (*function)(void), const void *in, void *inout, sl_count count,
                   struct sl_datatype *type);
    void (*function)(void);
};

struct sl_op {
    struct sl_object object;
    bool commutative;
    struct sl_user_function user;
};

extern struct sl_table sl_ops;

/* SL_ERR_OP, with both named, unless a reduction may apply this operation to this type. */
sl_status sl_op_check(const struct sl_op *op, const struct sl_datatype *type);

/* out[i] = left[i] op right[i], for a pair that sl_op_check allows. `out` may be `right`; for a
 * predefined operation it may be `left` too. The buffers overlap in no other way. */
void sl_op_apply(const struct sl_op *op, struct sl_datatype *type, const void *left,
                 const void *right, void *out, sl_count count);

#endif
