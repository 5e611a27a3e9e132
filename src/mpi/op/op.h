/* Reduction operations. */
#ifndef SL_MPI_OP_H
#define SL_MPI_OP_H
#include "base/table.h"
#include "mpi/types.h"

/* The indices of the predefined operations: SL_OP_SUM is MPI_SUM, and so on. */
enum sl_predefined_op {
    SL_OP_SUM,
    SL_OP_PROD,
    SL_OP_MIN,
    SL_OP_MAX,
    SL_OP_LAND,
    SL_OP_LOR,
    SL_OP_LXOR,
    SL_OP_BAND,
    SL_OP_BOR,
    SL_OP_BXOR,
    SL_OP_MINLOC,
    SL_OP_MAXLOC,
    SL_OP_REPLACE,
    SL_OP_NO_OP,
    SL_PREDEFINED_OPS
};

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
    const char *name; /* For messages: "MPI_SUM", "a user's operation". */
};

extern struct sl_op sl_predefined_ops[SL_PREDEFINED_OPS];
extern struct sl_table sl_ops;

static inline void sl_op_retain(struct sl_op *op)
{
    sl_object_retain(&op->object);
}

static inline void sl_op_release(struct sl_op *op)
{
    if (sl_object_release(&op->object))
        sl_table_delete(&sl_ops, op);
}

/* True if a reduction may apply this operation to this type. */
bool sl_op_applies(const struct sl_op *op, const struct sl_datatype *type);

/* SL_ERR_OP, with both named, unless a reduction may apply this operation to this type. */
sl_status sl_op_check(const struct sl_op *op, const struct sl_datatype *type);

/* out[i] = left[i] op right[i], for a pair that sl_op_check allows. `out` may be `right`; for a
 * predefined operation it may be `left` too. The buffers overlap in no other way. */
void sl_op_apply(const struct sl_op *op, struct sl_datatype *type, const void *left,
                 const void *right, void *out, sl_count count);

/* The MPI calls. A predefined operation cannot be freed. */
sl_status sl_op_create(struct sl_user_function function, bool commutative, struct sl_op **op);
sl_status sl_op_free(struct sl_op **op);
sl_status sl_op_commutative(const struct sl_op *op, bool *commutative);
sl_status sl_reduce_local(const void *in, void *inout, sl_count count, struct sl_datatype *type,
                          const struct sl_op *op);

/* The predefined pair for MPI_MINLOC and MPI_MAXLOC, or NULL. There is one for each integer index
 * beside an integer, a float, a double or a long double. */
sl_status sl_type_get_value_index(struct sl_datatype *value, struct sl_datatype *index,
                                  struct sl_datatype **pair);

#endif
