/* From an operation on a communicator to a schedule. */
#include "mpi/coll/operation.h"

#include "base/memory.h"
#include "mpi/coll/algorithms/algorithms.h"
#include "mpi/coll/plan.h"

#include <stdlib.h>

static sl_count total_bytes(const struct sl_rank_blocks *blocks, int size)
{
    sl_count count = blocks->counts ? 0 : blocks->base.count;
    for (int rank = 0; blocks->counts && rank < size; rank++)
        count += blocks->counts[rank];
    return count == 0 ? 0 : count * blocks->base.type->size;
}

/* Where it can, this goes by the sending side, so that too little room is the failure of only the
 * member that has it. */
static sl_signature sign_bytes(const struct sl_operation *operation)
{
    const struct sl_rank_blocks *send = &operation->send, *receive = &operation->receive;
    bool is_inter = sl_comm_is_inter(operation->comm);
    switch (operation->collective) {
    case SL_BCAST:
    case SL_REDUCE:
    case SL_ALLREDUCE:
    case SL_SCAN:
    case SL_EXSCAN:
        return sl_sign_bytes(sl_data_bytes(receive->base));
    case SL_SCATTER:
        return sl_sign_bytes(
            sl_data_bytes(sl_operation_is_at_root(operation) ? send->base : receive->base));
    case SL_GATHER:
    case SL_ALLGATHER:
    case SL_ALLTOALL:
        return is_inter
                   ? SL_SIGN_VARYING_BYTES
                   : sl_sign_bytes(sl_data_bytes((sl_is_in_place(send) ? receive : send)->base));
    case SL_ALLGATHERV:
    case SL_REDUCE_SCATTER:
        return is_inter ? SL_SIGN_VARYING_BYTES
                        : sl_sign_bytes(total_bytes(receive, operation->comm->size));
    case SL_BARRIER:
        return 0;
    default:
        return SL_SIGN_VARYING_BYTES;
    }
}

static sl_signature sign_op(const struct sl_op *op, const struct sl_datatype *type)
{
    if (!op || !type)
        return 0;
    if (sl_object_is_predefined(&op->object))
        return sl_sign_predefined_op(op, type);
    return (sl_signature)(op->commutative ? SL_COMMUTATIVE_USER_OP : SL_USER_OP) << SL_OP_BIT;
}

/* As a rank of sl_comm_all. */
static int root_of(const struct sl_operation *operation)
{
    if (!sl_comm_is_inter(operation->comm))
        return operation->root;
    if (operation->root == SL_ROOT)
        return operation->comm->whole->rank;
    return sl_has_root(operation->collective) && operation->root >= 0
               ? sl_first_remote_in_all(operation->comm) + operation->root
               : 0;
}

sl_signature sl_operation_sign(const struct sl_operation *operation, enum sl_manner manner)
{
    return sl_sign_form(sl_comm_all(operation->comm), operation->form) | sl_sign_manner(manner) |
           sl_sign_root(root_of(operation)) | sign_op(operation->op, operation->receive.base.type) |
           sign_bytes(operation);
}

static void write_between_groups(const struct sl_call *call, const struct sl_comm *comm,
                                 struct sl_schedule *schedule)
{
    sl_between_groups(schedule, call, comm->remote_size);
    if (sl_comm_is_local_first(comm))
        return;
    int *ranks = sl_alloc((size_t)comm->whole->size * sizeof *ranks);
    for (int peer = 0; peer < comm->whole->size; peer++)
        ranks[peer] = peer < comm->size ? comm->remote_size + peer : peer - comm->size;
    sl_schedule_renumber(schedule, 0, ranks);
    free(ranks);
}

void sl_operation_write(const struct sl_operation *operation, const struct sl_forced *forced,
                        struct sl_schedule *schedule)
{
    enum sl_collective collective = operation->collective;
    struct sl_comm *comm =
        collective == SL_BARRIER ? sl_comm_all(operation->comm) : operation->comm;
    const struct sl_comm_plan *plan = sl_plan_of(comm);
    struct sl_call call = {.collective = collective,
                           .rank = comm->rank,
                           .size = comm->size,
                           .root = operation->root,
                           .send = operation->send,
                           .receive = operation->receive,
                           .spread = plan->spread,
                           .map = plan->map,
                           .topology = comm->topology};
    sl_schedule_init(schedule, operation->op);
    if (sl_comm_is_inter(comm)) {
        write_between_groups(&call, comm, schedule);
        return;
    }
    enum sl_method method = sl_select(&call, operation->op, forced->method[collective]);
    sl_algorithms[collective][method](schedule, &call);
}
