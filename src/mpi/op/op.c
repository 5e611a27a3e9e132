/* Operations: which apply to which types, and the way from a pair of them to a kernel. */
#include "mpi/op/op.h"

#include "base/call.h"
#include "mpi/datatype/type_calls.h"
#include "mpi/op/location.h"
#include "stream/owner.h"

#include <limits.h>

#define PREDEFINED(id, is_commutative)                          \
    [SL_OP_##id] = {.object = SL_PREDEFINED_OBJECT(SL_OP_##id), \
                    .commutative = (is_commutative),            \
                    .name = "MPI_" #id}

struct sl_op sl_predefined_ops[SL_PREDEFINED_OPS] = {
    PREDEFINED(SUM, true),      PREDEFINED(PROD, true),   PREDEFINED(MIN, true),
    PREDEFINED(MAX, true),      PREDEFINED(LAND, true),   PREDEFINED(LOR, true),
    PREDEFINED(LXOR, true),     PREDEFINED(BAND, true),   PREDEFINED(BOR, true),
    PREDEFINED(BXOR, true),     PREDEFINED(MINLOC, true), PREDEFINED(MAXLOC, true),
    PREDEFINED(REPLACE, false), PREDEFINED(NO_OP, false),
};

struct sl_table sl_ops = SL_TABLE("operations", struct sl_op, sl_predefined_ops, SL_PREDEFINED_OPS);

/* Sets of operations, named after the standard's groups of types. */
enum {
    COMPLEX = 1 << SL_OP_SUM | 1 << SL_OP_PROD,
    REAL = COMPLEX | 1 << SL_OP_MIN | 1 << SL_OP_MAX,
    LOGICAL = 1 << SL_OP_LAND | 1 << SL_OP_LOR | 1 << SL_OP_LXOR,
    BYTE = 1 << SL_OP_BAND | 1 << SL_OP_BOR | 1 << SL_OP_BXOR,
    FORTRAN_INTEGER = REAL | BYTE,
    C_INTEGER = FORTRAN_INTEGER | LOGICAL,
    PAIR = 1 << SL_OP_MINLOC | 1 << SL_OP_MAXLOC,
};

_Static_assert(sizeof(long) == 8 && sizeof(intptr_t) == 8, "the table below is for LP64");

/* Beyond the standard, and as in MPICH, MPI_CHAR and MPI_AINT and its kin count as C integers. */
static const struct arithmetic {
    uint16_t number; /* An enum sl_number. */
    uint16_t ops;
} arithmetic_of[SL_TYPE_MIXED + 1] = {
    [SL_TYPE_BYTE] = {SL_UINT8, BYTE},
    [SL_TYPE_AINT] = {SL_INT64, C_INTEGER},
    [SL_TYPE_COUNT] = {SL_INT64, C_INTEGER},
    [SL_TYPE_OFFSET] = {SL_INT64, C_INTEGER},

    [SL_TYPE_CHAR] = {CHAR_MIN < 0 ? SL_INT8 : SL_UINT8, C_INTEGER},
    [SL_TYPE_SIGNED_CHAR] = {SL_INT8, C_INTEGER},
    [SL_TYPE_UNSIGNED_CHAR] = {SL_UINT8, C_INTEGER},
    [SL_TYPE_SHORT] = {SL_INT16, C_INTEGER},
    [SL_TYPE_UNSIGNED_SHORT] = {SL_UINT16, C_INTEGER},
    [SL_TYPE_INT] = {SL_INT32, C_INTEGER},
    [SL_TYPE_UNSIGNED] = {SL_UINT32, C_INTEGER},
    [SL_TYPE_LONG] = {SL_INT64, C_INTEGER},
    [SL_TYPE_UNSIGNED_LONG] = {SL_UINT64, C_INTEGER},
    [SL_TYPE_LONG_LONG] = {SL_INT64, C_INTEGER},
    [SL_TYPE_UNSIGNED_LONG_LONG] = {SL_UINT64, C_INTEGER},
    [SL_TYPE_INT8_T] = {SL_INT8, C_INTEGER},
    [SL_TYPE_INT16_T] = {SL_INT16, C_INTEGER},
    [SL_TYPE_INT32_T] = {SL_INT32, C_INTEGER},
    [SL_TYPE_INT64_T] = {SL_INT64, C_INTEGER},
    [SL_TYPE_UINT8_T] = {SL_UINT8, C_INTEGER},
    [SL_TYPE_UINT16_T] = {SL_UINT16, C_INTEGER},
    [SL_TYPE_UINT32_T] = {SL_UINT32, C_INTEGER},
    [SL_TYPE_UINT64_T] = {SL_UINT64, C_INTEGER},
    [SL_TYPE_INTEGER] = {SL_INT32, FORTRAN_INTEGER},
    [SL_TYPE_INTEGER1] = {SL_INT8, FORTRAN_INTEGER},
    [SL_TYPE_INTEGER2] = {SL_INT16, FORTRAN_INTEGER},
    [SL_TYPE_INTEGER4] = {SL_INT32, FORTRAN_INTEGER},
    [SL_TYPE_INTEGER8] = {SL_INT64, FORTRAN_INTEGER},
    [SL_TYPE_INTEGER16] = {SL_INT128, FORTRAN_INTEGER},

    [SL_TYPE_C_BOOL] = {SL_UINT8, LOGICAL},
    [SL_TYPE_CXX_BOOL] = {SL_UINT8, LOGICAL},
    [SL_TYPE_LOGICAL] = {SL_INT32, LOGICAL},
    [SL_TYPE_LOGICAL1] = {SL_INT8, LOGICAL},
    [SL_TYPE_LOGICAL2] = {SL_INT16, LOGICAL},
    [SL_TYPE_LOGICAL4] = {SL_INT32, LOGICAL},
    [SL_TYPE_LOGICAL8] = {SL_INT64, LOGICAL},
    [SL_TYPE_LOGICAL16] = {SL_INT128, LOGICAL},

    [SL_TYPE_FLOAT] = {SL_FLOAT, REAL},
    [SL_TYPE_DOUBLE] = {SL_DOUBLE, REAL},
    [SL_TYPE_LONG_DOUBLE] = {SL_LONG_DOUBLE, REAL},
    [SL_TYPE_REAL] = {SL_FLOAT, REAL},
    [SL_TYPE_DOUBLE_PRECISION] = {SL_DOUBLE, REAL},
    [SL_TYPE_REAL4] = {SL_FLOAT, REAL},
    [SL_TYPE_REAL8] = {SL_DOUBLE, REAL},
    [SL_TYPE_REAL16] = {SL_FLOAT128, REAL},
    [SL_TYPE_BFLOAT16] = {SL_BFLOAT16, REAL},
#if SL_HAVE_FLOAT16
    [SL_TYPE_C_FLOAT16] = {SL_FLOAT16, REAL},
    [SL_TYPE_REAL2] = {SL_FLOAT16, REAL},
    [SL_TYPE_COMPLEX4] = {SL_FLOAT16_COMPLEX, COMPLEX},
#endif

    [SL_TYPE_C_FLOAT_COMPLEX] = {SL_FLOAT_COMPLEX, COMPLEX},
    [SL_TYPE_C_DOUBLE_COMPLEX] = {SL_DOUBLE_COMPLEX, COMPLEX},
    [SL_TYPE_C_LONG_DOUBLE_COMPLEX] = {SL_LONG_DOUBLE_COMPLEX, COMPLEX},
    [SL_TYPE_CXX_FLOAT_COMPLEX] = {SL_FLOAT_COMPLEX, COMPLEX},
    [SL_TYPE_CXX_DOUBLE_COMPLEX] = {SL_DOUBLE_COMPLEX, COMPLEX},
    [SL_TYPE_CXX_LONG_DOUBLE_COMPLEX] = {SL_LONG_DOUBLE_COMPLEX, COMPLEX},
    [SL_TYPE_COMPLEX] = {SL_FLOAT_COMPLEX, COMPLEX},
    [SL_TYPE_DOUBLE_COMPLEX] = {SL_DOUBLE_COMPLEX, COMPLEX},
    [SL_TYPE_COMPLEX8] = {SL_FLOAT_COMPLEX, COMPLEX},
    [SL_TYPE_COMPLEX16] = {SL_DOUBLE_COMPLEX, COMPLEX},
    [SL_TYPE_COMPLEX32] = {SL_FLOAT128_COMPLEX, COMPLEX},

    [SL_TYPE_SHORT_INT] = {SL_SHORT_INT, PAIR},
    [SL_TYPE_2INT] = {SL_INT_INT, PAIR},
    [SL_TYPE_LONG_INT] = {SL_LONG_INT, PAIR},
    [SL_TYPE_FLOAT_INT] = {SL_FLOAT_INT, PAIR},
    [SL_TYPE_DOUBLE_INT] = {SL_DOUBLE_INT, PAIR},
    [SL_TYPE_LONG_DOUBLE_INT] = {SL_LONG_DOUBLE_INT, PAIR},
    [SL_TYPE_2INTEGER] = {SL_INT_INT, PAIR},
    [SL_TYPE_2REAL] = {SL_FLOAT_FLOAT, PAIR},
    [SL_TYPE_2DOUBLE_PRECISION] = {SL_DOUBLE_DOUBLE, PAIR},
};

enum sl_number sl_number_of(const struct sl_datatype *type)
{
    return arithmetic_of[type->basic].number;
}

static SL_COLD sl_status check_unusual(const struct sl_op *op, const struct sl_datatype *type)
{
    if (op->object.index == SL_OP_REPLACE || op->object.index == SL_OP_NO_OP)
        return sl_fail(SL_ERR_OP, "%s is for one-sided calls, and cannot reduce %s", op->name,
                       type->name);
    if (type->recipe.combiner == SL_COMBINER_VALUE_INDEX && PAIR >> op->object.index & 1)
        return SL_OK;
    if (sl_datatype_is_predefined(type))
        return sl_fail(SL_ERR_OP, "%s does not apply to %s", op->name, type->name);
    if (type->size == 0)
        return SL_OK;
    return sl_fail(SL_ERR_OP, "%s does not apply to %s made of %s", op->name, type->name,
                   sl_element_name(type));
}

bool sl_op_applies(const struct sl_op *op, const struct sl_datatype *type)
{
    return !sl_object_is_predefined(&op->object) ||
           arithmetic_of[type->basic].ops >> op->object.index & 1;
}

sl_status sl_op_check(const struct sl_op *op, const struct sl_datatype *type)
{
    return sl_op_applies(op, type) ? SL_OK : check_unusual(op, type);
}

SL_INLINE sl_kernel *kernel_for(const struct sl_op *op, const struct sl_datatype *type,
                                sl_count bytes)
{
    enum sl_number number = arithmetic_of[type->basic].number;
#if defined(__x86_64__)
    if (bytes >= SL_CACHE_LINE && number < SL_VECTOR_NUMBERS && __builtin_cpu_supports("avx2"))
        return sl_avx2_kernels[number][op->object.index];
#else
    (void)bytes;
#endif
    return sl_baseline_kernels[number][op->object.index];
}

/* Applies a predefined operation to the elements `offset` bytes into the buffers, going down
 * through a derived type until the numbers lie as in an array. */
static void apply_to_blocks(const struct sl_op *op, const struct sl_datatype *type,
                            const struct sl_operands *buffers, sl_count offset, sl_count count)
{
    sl_count bytes = count * type->size;
    if (bytes == 0)
        return;
    if (type->recipe.combiner == SL_COMBINER_VALUE_INDEX) {
        sl_reduce_unnamed_pairs(op->object.index == SL_OP_MINLOC, type,
                                arithmetic_of[type->blocks.types[0]->basic].number,
                                arithmetic_of[type->blocks.types[1]->basic].number, *buffers,
                                count);
        return;
    }
    if (sl_object_is_predefined(&type->object) ||
        (type->dense && sl_predefined_datatypes[type->basic].dense)) {
        offset += type->true_lb;
        kernel_for(op, type, bytes)(sl_displace(buffers->left, offset),
                                    sl_displace(buffers->right, offset),
                                    sl_displace(buffers->out, offset), bytes);
        return;
    }
    for (sl_count i = 0; i < count; i++) {
        for (sl_count b = 0; b < type->blocks.count; b++) {
            struct sl_block block = sl_block_at(&type->blocks, b);
            apply_to_blocks(op, block.type, buffers, offset + i * type->extent + block.displacement,
                            block.length);
        }
    }
}

static SL_NOINLINE void apply_in_general(const struct sl_op *op, struct sl_datatype *type,
                                         const void *left, const void *right, void *out,
                                         sl_count count)
{
    if (sl_object_is_predefined(&op->object)) {
        apply_to_blocks(op, type, &(struct sl_operands){left, right, out}, 0, count);
    } else if (count > 0) {
        if (out != right)
            sl_datatype_copy(type, right, type, out, count * type->size);
        struct sl_call_note call = sl_call_now();
        /* It may need a lock, such as Python's, whose holder is about to call MPI. */
        unsigned depth = sl_engine_step_out();
        op->user.invoke(op->user.function, left, out, count, type);
        sl_engine_step_in(depth);
        /* The agent is in no call, and the program may have begun another meanwhile. */
        if (sl_visitor.is_program)
            sl_call_resume(call);
    }
}

void sl_op_apply(const struct sl_op *op, struct sl_datatype *type, const void *left,
                 const void *right, void *out, sl_count count)
{
    if (SL_LIKELY(sl_object_is_predefined(&op->object) && sl_object_is_predefined(&type->object))) {
        sl_count bytes = count * type->size;
        kernel_for(op, type, bytes)(left, right, out, bytes);
    } else {
        apply_in_general(op, type, left, right, out, count);
    }
}

static bool is_ordered(const struct sl_datatype *type, unsigned ops)
{
    struct arithmetic arithmetic = arithmetic_of[type->basic];
    return sl_datatype_is_predefined(type) && (arithmetic.ops & ops) == ops &&
           sl_fits_unnamed_pair(arithmetic.number);
}

sl_status sl_type_get_value_index(struct sl_datatype *value, struct sl_datatype *index,
                                  struct sl_datatype **pair)
{
    *pair = sl_named_pair(value, index);
    if (!*pair && is_ordered(value, REAL) && is_ordered(index, FORTRAN_INTEGER))
        return sl_unnamed_pair(value, index, pair);
    return SL_OK;
}

sl_status sl_op_create(struct sl_user_function function, bool commutative, struct sl_op **op)
{
    if (!function.function)
        return sl_fail(SL_ERR_ARG, "user_fn is NULL");
    struct sl_op *made = sl_table_new(&sl_ops);
    made->commutative = commutative;
    made->user = function;
    made->name = "a user's operation";
    *op = made;
    return SL_OK;
}

sl_status sl_op_free(struct sl_op **op)
{
    if (sl_object_is_predefined(&(*op)->object))
        return sl_fail(SL_ERR_OP, "%s is predefined and cannot be freed", (*op)->name);
    sl_op_release(*op);
    *op = NULL;
    return SL_OK;
}

sl_status sl_op_commutative(const struct sl_op *op, bool *commutative)
{
    *commutative = op->commutative;
    return SL_OK;
}

sl_status sl_reduce_local(const void *in, void *inout, sl_count count, struct sl_datatype *type,
                          const struct sl_op *op)
{
    if (in == SL_IN_PLACE || inout == SL_IN_PLACE)
        return sl_fail(SL_ERR_BUFFER, "MPI_IN_PLACE is not allowed in a local reduction");
    sl_status status = sl_op_check(op, type);
    if (status == SL_OK)
        sl_op_apply(op, type, in, inout, inout, count);
    return status;
}
