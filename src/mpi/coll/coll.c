/* The blocking collectives: each takes the direct path, or runs its schedule.
 *
 * The limits of the direct path are checked here, so that no rule can send it more than it takes.
 */
#include "mpi/coll/coll.h"

#include "mpi/coll/plan.h"
#include "mpi/direct/direct.h"
#include "mpi/op/op.h"

/* An intercommunicator never has one. After a failure or a revocation, the schedule says so. */
SL_INLINE bool has_board(const struct sl_comm *comm)
{
    return SL_LIKELY(comm->board != NULL && !comm->caution);
}

/* If this is true, the collective has begun. */
SL_INLINE bool goes_direct(enum sl_collective collective, sl_count bytes, struct sl_comm *comm)
{
    if (SL_UNLIKELY(!comm->plan || bytes >= comm->plan->direct_below[collective]) &&
        !sl_plan_prefers_direct(comm, collective, bytes))
        return false;
    sl_begin_collective(comm);
    return true;
}

SL_INLINE bool goes_in_one_step(enum sl_collective collective, sl_count bytes, struct sl_comm *comm)
{
    return bytes <= SL_BOARD_STEP_BYTES && goes_direct(collective, bytes, comm);
}

/* Not for derived types: their layout may differ between members, and one element may be long. */
SL_INLINE bool reduces_directly(const struct sl_datatype *type, const struct sl_op *op)
{
    return type->dense && sl_object_is_predefined(&type->object) &&
           sl_object_is_predefined(&op->object);
}

/* The length of a block that every rank sends. It is taken from the sending side, on which the
 * members agree even if one of them has too little room. */
SL_INLINE sl_count sent_bytes(const void *send_buffer, sl_count send_count,
                              const struct sl_datatype *send_type, sl_count receive_count,
                              const struct sl_datatype *receive_type)
{
    return send_buffer == SL_IN_PLACE ? receive_count * receive_type->size
                                      : send_count * send_type->size;
}

sl_status sl_barrier(struct sl_comm *comm)
{
    if (has_board(comm) && goes_direct(SL_BARRIER, 0, comm))
        return sl_direct_barrier(comm);
    return sl_operation_run(sl_barrier_of(comm));
}

sl_status sl_bcast(void *buffer, sl_count count, struct sl_datatype *type, int root,
                   struct sl_comm *comm)
{
    if (has_board(comm) && goes_direct(SL_BCAST, count * type->size, comm))
        return sl_direct_bcast(buffer, count, type, root, comm);
    return sl_operation_run(sl_bcast_of(buffer, count, type, root, comm));
}

sl_status sl_gather(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                    void *receive_buffer, sl_count receive_count, struct sl_datatype *receive_type,
                    int root, struct sl_comm *comm)
{
    if (has_board(comm) &&
        goes_in_one_step(
            SL_GATHER, sent_bytes(send_buffer, send_count, send_type, receive_count, receive_type),
            comm))
        return sl_direct_gather(send_buffer, send_count, send_type, receive_buffer, receive_count,
                                receive_type, root, comm);
    return sl_operation_run(sl_gather_of(send_buffer, send_count, send_type, receive_buffer,
                                         receive_count, receive_type, root, comm));
}

sl_status sl_gatherv(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                     void *receive_buffer, const sl_count *receive_counts,
                     const sl_count *displacements, struct sl_datatype *receive_type, int root,
                     struct sl_comm *comm)
{
    return sl_operation_run(sl_gatherv_of(send_buffer, send_count, send_type, receive_buffer,
                                          receive_counts, displacements, receive_type, root, comm));
}

sl_status sl_scatter(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                     void *receive_buffer, sl_count receive_count, struct sl_datatype *receive_type,
                     int root, struct sl_comm *comm)
{
    if (has_board(comm) && goes_direct(SL_SCATTER,
                                       comm->rank == root ? send_count * send_type->size
                                                          : receive_count * receive_type->size,
                                       comm))
        return sl_direct_scatter(send_buffer, send_count, send_type, receive_buffer, receive_count,
                                 receive_type, root, comm);
    return sl_operation_run(sl_scatter_of(send_buffer, send_count, send_type, receive_buffer,
                                          receive_count, receive_type, root, comm));
}

sl_status sl_scatterv(const void *send_buffer, const sl_count *send_counts,
                      const sl_count *displacements, struct sl_datatype *send_type,
                      void *receive_buffer, sl_count receive_count,
                      struct sl_datatype *receive_type, int root, struct sl_comm *comm)
{
    return sl_operation_run(sl_scatterv_of(send_buffer, send_counts, displacements, send_type,
                                           receive_buffer, receive_count, receive_type, root,
                                           comm));
}

sl_status sl_allgather(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                       void *receive_buffer, sl_count receive_count,
                       struct sl_datatype *receive_type, struct sl_comm *comm)
{
    if (has_board(comm) &&
        goes_direct(SL_ALLGATHER,
                    sent_bytes(send_buffer, send_count, send_type, receive_count, receive_type),
                    comm))
        return sl_direct_allgather(send_buffer, send_count, send_type, receive_buffer,
                                   receive_count, receive_type, comm);
    return sl_operation_run(sl_allgather_of(send_buffer, send_count, send_type, receive_buffer,
                                            receive_count, receive_type, comm));
}

sl_status sl_allgatherv(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                        void *receive_buffer, const sl_count *receive_counts,
                        const sl_count *displacements, struct sl_datatype *receive_type,
                        struct sl_comm *comm)
{
    return sl_operation_run(sl_allgatherv_of(send_buffer, send_count, send_type, receive_buffer,
                                             receive_counts, displacements, receive_type, comm));
}

sl_status sl_alltoall(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                      void *receive_buffer, sl_count receive_count,
                      struct sl_datatype *receive_type, struct sl_comm *comm)
{
    if (has_board(comm) &&
        goes_direct(SL_ALLTOALL,
                    sent_bytes(send_buffer, send_count, send_type, receive_count, receive_type),
                    comm))
        return sl_direct_alltoall(send_buffer, send_count, send_type, receive_buffer, receive_count,
                                  receive_type, comm);
    return sl_operation_run(sl_alltoall_of(send_buffer, send_count, send_type, receive_buffer,
                                           receive_count, receive_type, comm));
}

sl_status sl_alltoallv(const void *send_buffer, const sl_count *send_counts,
                       const sl_count *send_displacements, struct sl_datatype *send_type,
                       void *receive_buffer, const sl_count *receive_counts,
                       const sl_count *receive_displacements, struct sl_datatype *receive_type,
                       struct sl_comm *comm)
{
    return sl_operation_run(sl_alltoallv_of(send_buffer, send_counts, send_displacements, send_type,
                                            receive_buffer, receive_counts, receive_displacements,
                                            receive_type, comm));
}

sl_status sl_alltoallw(const void *send_buffer, const sl_count *send_counts,
                       const sl_count *send_displacements, struct sl_datatype *const *send_types,
                       void *receive_buffer, const sl_count *receive_counts,
                       const sl_count *receive_displacements,
                       struct sl_datatype *const *receive_types, struct sl_comm *comm)
{
    return sl_operation_run(sl_alltoallw_of(send_buffer, send_counts, send_displacements,
                                            send_types, receive_buffer, receive_counts,
                                            receive_displacements, receive_types, comm));
}

sl_status sl_reduce(const void *send_buffer, void *receive_buffer, sl_count count,
                    struct sl_datatype *type, const struct sl_op *op, int root,
                    struct sl_comm *comm)
{
    if (has_board(comm) && reduces_directly(type, op) &&
        goes_direct(SL_REDUCE, count * type->size, comm))
        return sl_direct_reduce(send_buffer, receive_buffer, count, type, op, root, comm);
    return sl_operation_run(sl_reduce_of(send_buffer, receive_buffer, count, type, op, root, comm));
}

sl_status sl_allreduce(const void *send_buffer, void *receive_buffer, sl_count count,
                       struct sl_datatype *type, const struct sl_op *op, struct sl_comm *comm)
{
    if (has_board(comm) && reduces_directly(type, op) &&
        goes_direct(SL_ALLREDUCE, count * type->size, comm))
        return sl_direct_allreduce(send_buffer, receive_buffer, count, type, op, comm);
    return sl_operation_run(sl_allreduce_of(send_buffer, receive_buffer, count, type, op, comm));
}

sl_status sl_reduce_scatter(const void *send_buffer, void *receive_buffer,
                            const sl_count *receive_counts, struct sl_datatype *type,
                            const struct sl_op *op, struct sl_comm *comm)
{
    return sl_operation_run(
        sl_reduce_scatter_of(send_buffer, receive_buffer, receive_counts, type, op, comm));
}

sl_status sl_reduce_scatter_block(const void *send_buffer, void *receive_buffer,
                                  sl_count receive_count, struct sl_datatype *type,
                                  const struct sl_op *op, struct sl_comm *comm)
{
    return sl_operation_run(
        sl_reduce_scatter_block_of(send_buffer, receive_buffer, receive_count, type, op, comm));
}

sl_status sl_scan(const void *send_buffer, void *receive_buffer, sl_count count,
                  struct sl_datatype *type, const struct sl_op *op, struct sl_comm *comm)
{
    return sl_operation_run(sl_scan_of(send_buffer, receive_buffer, count, type, op, comm));
}

sl_status sl_exscan(const void *send_buffer, void *receive_buffer, sl_count count,
                    struct sl_datatype *type, const struct sl_op *op, struct sl_comm *comm)
{
    return sl_operation_run(sl_exscan_of(send_buffer, receive_buffer, count, type, op, comm));
}

sl_status sl_neighbor_allgather(const void *send_buffer, sl_count send_count,
                                struct sl_datatype *send_type, void *receive_buffer,
                                sl_count receive_count, struct sl_datatype *receive_type,
                                struct sl_comm *comm)
{
    return sl_operation_run(sl_neighbor_allgather_of(
        send_buffer, send_count, send_type, receive_buffer, receive_count, receive_type, comm));
}

sl_status sl_neighbor_allgatherv(const void *send_buffer, sl_count send_count,
                                 struct sl_datatype *send_type, void *receive_buffer,
                                 const sl_count *receive_counts, const sl_count *displacements,
                                 struct sl_datatype *receive_type, struct sl_comm *comm)
{
    return sl_operation_run(sl_neighbor_allgatherv_of(send_buffer, send_count, send_type,
                                                      receive_buffer, receive_counts, displacements,
                                                      receive_type, comm));
}

sl_status sl_neighbor_alltoall(const void *send_buffer, sl_count send_count,
                               struct sl_datatype *send_type, void *receive_buffer,
                               sl_count receive_count, struct sl_datatype *receive_type,
                               struct sl_comm *comm)
{
    return sl_operation_run(sl_neighbor_alltoall_of(
        send_buffer, send_count, send_type, receive_buffer, receive_count, receive_type, comm));
}

sl_status sl_neighbor_alltoallv(const void *send_buffer, const sl_count *send_counts,
                                const sl_count *send_displacements, struct sl_datatype *send_type,
                                void *receive_buffer, const sl_count *receive_counts,
                                const sl_count *receive_displacements,
                                struct sl_datatype *receive_type, struct sl_comm *comm)
{
    return sl_operation_run(sl_neighbor_alltoallv_of(send_buffer, send_counts, send_displacements,
                                                     send_type, receive_buffer, receive_counts,
                                                     receive_displacements, receive_type, comm));
}

sl_status sl_neighbor_alltoallw(const void *send_buffer, const sl_count *send_counts,
                                const sl_count *send_displacements,
                                struct sl_datatype *const *send_types, void *receive_buffer,
                                const sl_count *receive_counts,
                                const sl_count *receive_displacements,
                                struct sl_datatype *const *receive_types, struct sl_comm *comm)
{
    return sl_operation_run(sl_neighbor_alltoallw_of(send_buffer, send_counts, send_displacements,
                                                     send_types, receive_buffer, receive_counts,
                                                     receive_displacements, receive_types, comm));
}
