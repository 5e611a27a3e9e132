/* The blocking collectives: each takes the direct path, or describes its call for a schedule.
 *
 * The limits of the direct path are checked here, so that no rule can send it more than it takes.
 */
#include "mpi/coll/coll.h"

#include "mpi/coll/blocking.h"
#include "mpi/direct/direct.h"
#include "mpi/op/op.h"

/* If this is true, the collective has begun. */
SL_INLINE bool goes_direct(enum sl_collective collective, sl_count bytes, struct sl_comm *comm)
{
    if (SL_UNLIKELY(!comm->board || !sl_prefers_direct(collective, comm->size, bytes)))
        return false;
    sl_begin_collective(comm);
    return true;
}

SL_INLINE bool fits_one_step(sl_count block_bytes, int block_count)
{
    return block_bytes <= SL_BOARD_STEP_BYTES && block_bytes * block_count <= SL_BOARD_STEP_BYTES;
}

/* Not for derived types: their layout may differ between members, and one element may be long. */
SL_INLINE bool reduces_directly(const struct sl_datatype *type, const struct sl_op *op)
{
    return type->dense && sl_object_is_predefined(&type->object) &&
           sl_object_is_predefined(&op->object);
}

static struct sl_rank_blocks even_blocks(const void *buffer, sl_count count,
                                         struct sl_datatype *type)
{
    return (struct sl_rank_blocks){.base = sl_user_data(buffer, count, type)};
}

static struct sl_rank_blocks uneven_blocks(const void *buffer, const sl_count *counts,
                                           const sl_count *displacements, struct sl_datatype *type)
{
    return (struct sl_rank_blocks){
        .base = sl_user_data(buffer, 0, type), .counts = counts, .displacements = displacements};
}

static sl_count mean_bytes(const sl_count *counts, const struct sl_datatype *type, int size)
{
    sl_count total = 0;
    for (int rank = 0; rank < size; rank++)
        total += counts[rank];
    return total * type->size / size;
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
    if (goes_direct(SL_BARRIER, 0, comm)) {
        sl_direct_barrier(comm);
        return SL_OK;
    }
    return sl_run_collective(SL_BARRIER, 0, &(struct sl_call){0}, NULL, comm);
}

sl_status sl_bcast(void *buffer, sl_count count, struct sl_datatype *type, int root,
                   struct sl_comm *comm)
{
    sl_count bytes = count * type->size;
    if (goes_direct(SL_BCAST, bytes, comm))
        return sl_direct_bcast(buffer, count, type, root, comm);
    struct sl_call call = {.root = root, .receive = even_blocks(buffer, count, type)};
    return sl_run_collective(SL_BCAST, bytes, &call, NULL, comm);
}

sl_status sl_gather(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                    void *receive_buffer, sl_count receive_count, struct sl_datatype *receive_type,
                    int root, struct sl_comm *comm)
{
    sl_count bytes = sent_bytes(send_buffer, send_count, send_type, receive_count, receive_type);
    if (fits_one_step(bytes, 1) && goes_direct(SL_GATHER, bytes, comm))
        return sl_direct_gather(send_buffer, send_count, send_type, receive_buffer, receive_count,
                                receive_type, root, comm);
    struct sl_call call = {.root = root,
                           .send = even_blocks(send_buffer, send_count, send_type),
                           .receive = even_blocks(receive_buffer, receive_count, receive_type)};
    return sl_run_collective(SL_GATHER, bytes, &call, NULL, comm);
}

sl_status sl_gatherv(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                     void *receive_buffer, const sl_count *receive_counts,
                     const sl_count *displacements, struct sl_datatype *receive_type, int root,
                     struct sl_comm *comm)
{
    struct sl_call call = {
        .root = root,
        .send = even_blocks(send_buffer, send_count, send_type),
        .receive = uneven_blocks(receive_buffer, receive_counts, displacements, receive_type)};
    return sl_run_collective(SL_GATHERV, 0, &call, NULL, comm);
}

sl_status sl_scatter(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                     void *receive_buffer, sl_count receive_count, struct sl_datatype *receive_type,
                     int root, struct sl_comm *comm)
{
    sl_count bytes =
        comm->rank == root ? send_count * send_type->size : receive_count * receive_type->size;
    if (fits_one_step(bytes, comm->size) && goes_direct(SL_SCATTER, bytes, comm))
        return sl_direct_scatter(send_buffer, send_count, send_type, receive_buffer, receive_count,
                                 receive_type, root, comm);
    struct sl_call call = {.root = root,
                           .send = even_blocks(send_buffer, send_count, send_type),
                           .receive = even_blocks(receive_buffer, receive_count, receive_type)};
    return sl_run_collective(SL_SCATTER, bytes, &call, NULL, comm);
}

sl_status sl_scatterv(const void *send_buffer, const sl_count *send_counts,
                      const sl_count *displacements, struct sl_datatype *send_type,
                      void *receive_buffer, sl_count receive_count,
                      struct sl_datatype *receive_type, int root, struct sl_comm *comm)
{
    struct sl_call call = {.root = root,
                           .send =
                               uneven_blocks(send_buffer, send_counts, displacements, send_type),
                           .receive = even_blocks(receive_buffer, receive_count, receive_type)};
    return sl_run_collective(SL_SCATTERV, 0, &call, NULL, comm);
}

sl_status sl_allgather(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                       void *receive_buffer, sl_count receive_count,
                       struct sl_datatype *receive_type, struct sl_comm *comm)
{
    sl_count bytes = sent_bytes(send_buffer, send_count, send_type, receive_count, receive_type);
    if (goes_direct(SL_ALLGATHER, bytes, comm))
        return sl_direct_allgather(send_buffer, send_count, send_type, receive_buffer,
                                   receive_count, receive_type, comm);
    struct sl_call call = {.send = even_blocks(send_buffer, send_count, send_type),
                           .receive = even_blocks(receive_buffer, receive_count, receive_type)};
    return sl_run_collective(SL_ALLGATHER, bytes, &call, NULL, comm);
}

sl_status sl_allgatherv(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                        void *receive_buffer, const sl_count *receive_counts,
                        const sl_count *displacements, struct sl_datatype *receive_type,
                        struct sl_comm *comm)
{
    struct sl_call call = {
        .send = even_blocks(send_buffer, send_count, send_type),
        .receive = uneven_blocks(receive_buffer, receive_counts, displacements, receive_type)};
    return sl_run_collective(SL_ALLGATHERV, mean_bytes(receive_counts, receive_type, comm->size),
                             &call, NULL, comm);
}

sl_status sl_alltoall(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                      void *receive_buffer, sl_count receive_count,
                      struct sl_datatype *receive_type, struct sl_comm *comm)
{
    sl_count bytes = sent_bytes(send_buffer, send_count, send_type, receive_count, receive_type);
    if (fits_one_step(bytes, comm->size) && goes_direct(SL_ALLTOALL, bytes, comm))
        return sl_direct_alltoall(send_buffer, send_count, send_type, receive_buffer, receive_count,
                                  receive_type, comm);
    struct sl_call call = {.send = even_blocks(send_buffer, send_count, send_type),
                           .receive = even_blocks(receive_buffer, receive_count, receive_type)};
    return sl_run_collective(SL_ALLTOALL, bytes, &call, NULL, comm);
}

sl_status sl_alltoallv(const void *send_buffer, const sl_count *send_counts,
                       const sl_count *send_displacements, struct sl_datatype *send_type,
                       void *receive_buffer, const sl_count *receive_counts,
                       const sl_count *receive_displacements, struct sl_datatype *receive_type,
                       struct sl_comm *comm)
{
    struct sl_call call = {
        .send = uneven_blocks(send_buffer, send_counts, send_displacements, send_type),
        .receive =
            uneven_blocks(receive_buffer, receive_counts, receive_displacements, receive_type)};
    return sl_run_collective(SL_ALLTOALLV, 0, &call, NULL, comm);
}

sl_status sl_alltoallw(const void *send_buffer, const sl_count *send_counts,
                       const sl_count *send_displacements, struct sl_datatype *const *send_types,
                       void *receive_buffer, const sl_count *receive_counts,
                       const sl_count *receive_displacements,
                       struct sl_datatype *const *receive_types, struct sl_comm *comm)
{
    struct sl_call call = {
        .send = uneven_blocks(send_buffer, send_counts, send_displacements, NULL),
        .receive = uneven_blocks(receive_buffer, receive_counts, receive_displacements, NULL)};
    call.send.types = send_types;
    call.receive.types = receive_types;
    return sl_run_collective(SL_ALLTOALLV, 0, &call, NULL, comm);
}

static sl_status run_reduction(enum sl_collective collective, const void *send_buffer,
                               void *receive_buffer, sl_count count, struct sl_datatype *type,
                               const struct sl_op *op, int root, struct sl_comm *comm)
{
    struct sl_call call = {.root = root,
                           .send = even_blocks(send_buffer, count, type),
                           .receive = even_blocks(receive_buffer, count, type)};
    return sl_run_collective(collective, count * type->size, &call, op, comm);
}

sl_status sl_reduce(const void *send_buffer, void *receive_buffer, sl_count count,
                    struct sl_datatype *type, const struct sl_op *op, int root,
                    struct sl_comm *comm)
{
    if (reduces_directly(type, op) && goes_direct(SL_REDUCE, count * type->size, comm)) {
        sl_direct_reduce(send_buffer, receive_buffer, count, type, op, root, comm);
        return SL_OK;
    }
    return run_reduction(SL_REDUCE, send_buffer, receive_buffer, count, type, op, root, comm);
}

sl_status sl_allreduce(const void *send_buffer, void *receive_buffer, sl_count count,
                       struct sl_datatype *type, const struct sl_op *op, struct sl_comm *comm)
{
    if (reduces_directly(type, op) && goes_direct(SL_ALLREDUCE, count * type->size, comm)) {
        sl_direct_allreduce(send_buffer, receive_buffer, count, type, op, comm);
        return SL_OK;
    }
    return run_reduction(SL_ALLREDUCE, send_buffer, receive_buffer, count, type, op, 0, comm);
}

sl_status sl_reduce_scatter(const void *send_buffer, void *receive_buffer,
                            const sl_count *receive_counts, struct sl_datatype *type,
                            const struct sl_op *op, struct sl_comm *comm)
{
    struct sl_call call = {.send = even_blocks(send_buffer, 0, type),
                           .receive = uneven_blocks(receive_buffer, receive_counts, NULL, type)};
    return sl_run_collective(SL_REDUCE_SCATTER, mean_bytes(receive_counts, type, comm->size), &call,
                             op, comm);
}

sl_status sl_reduce_scatter_block(const void *send_buffer, void *receive_buffer,
                                  sl_count receive_count, struct sl_datatype *type,
                                  const struct sl_op *op, struct sl_comm *comm)
{
    return run_reduction(SL_REDUCE_SCATTER, send_buffer, receive_buffer, receive_count, type, op, 0,
                         comm);
}

sl_status sl_scan(const void *send_buffer, void *receive_buffer, sl_count count,
                  struct sl_datatype *type, const struct sl_op *op, struct sl_comm *comm)
{
    return run_reduction(SL_SCAN, send_buffer, receive_buffer, count, type, op, 0, comm);
}

sl_status sl_exscan(const void *send_buffer, void *receive_buffer, sl_count count,
                    struct sl_datatype *type, const struct sl_op *op, struct sl_comm *comm)
{
    return run_reduction(SL_EXSCAN, send_buffer, receive_buffer, count, type, op, 0, comm);
}
