#include "mpi/coll/describe.h"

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

static struct sl_rank_blocks typed_blocks(const void *buffer, const sl_count *counts,
                                          const sl_count *displacements,
                                          struct sl_datatype *const *types)
{
    return (struct sl_rank_blocks){sl_user_data(buffer, 0, NULL), counts, displacements, types};
}

static struct sl_operation reduction(enum sl_collective collective, enum sl_form form,
                                     const void *send_buffer, void *receive_buffer, sl_count count,
                                     struct sl_datatype *type, const struct sl_op *op, int root,
                                     struct sl_comm *comm)
{
    return (struct sl_operation){collective,
                                 root,
                                 even_blocks(send_buffer, count, type),
                                 even_blocks(receive_buffer, count, type),
                                 op,
                                 comm,
                                 form};
}

static struct sl_operation among_neighbors(enum sl_form form, struct sl_operation operation)
{
    bool is_gather = operation.collective == SL_ALLGATHER || operation.collective == SL_ALLGATHERV;
    operation.collective = is_gather ? SL_NEIGHBOR_ALLGATHER : SL_NEIGHBOR_ALLTOALL;
    operation.form = form;
    return operation;
}

struct sl_operation sl_barrier_of(struct sl_comm *comm)
{
    return (struct sl_operation){.collective = SL_BARRIER, .comm = comm, .form = SL_FORM_BARRIER};
}

struct sl_operation sl_bcast_of(void *buffer, sl_count count, struct sl_datatype *type, int root,
                                struct sl_comm *comm)
{
    return (struct sl_operation){.collective = SL_BCAST,
                                 .root = root,
                                 .receive = even_blocks(buffer, count, type),
                                 .comm = comm,
                                 .form = SL_FORM_BCAST};
}

struct sl_operation sl_gather_of(const void *send_buffer, sl_count send_count,
                                 struct sl_datatype *send_type, void *receive_buffer,
                                 sl_count receive_count, struct sl_datatype *receive_type, int root,
                                 struct sl_comm *comm)
{
    return (struct sl_operation){SL_GATHER,
                                 root,
                                 even_blocks(send_buffer, send_count, send_type),
                                 even_blocks(receive_buffer, receive_count, receive_type),
                                 NULL,
                                 comm,
                                 SL_FORM_GATHER};
}

struct sl_operation sl_gatherv_of(const void *send_buffer, sl_count send_count,
                                  struct sl_datatype *send_type, void *receive_buffer,
                                  const sl_count *receive_counts, const sl_count *displacements,
                                  struct sl_datatype *receive_type, int root, struct sl_comm *comm)
{
    return (struct sl_operation){
        SL_GATHERV,
        root,
        even_blocks(send_buffer, send_count, send_type),
        uneven_blocks(receive_buffer, receive_counts, displacements, receive_type),
        NULL,
        comm,
        SL_FORM_GATHERV};
}

struct sl_operation sl_scatter_of(const void *send_buffer, sl_count send_count,
                                  struct sl_datatype *send_type, void *receive_buffer,
                                  sl_count receive_count, struct sl_datatype *receive_type,
                                  int root, struct sl_comm *comm)
{
    return (struct sl_operation){SL_SCATTER,
                                 root,
                                 even_blocks(send_buffer, send_count, send_type),
                                 even_blocks(receive_buffer, receive_count, receive_type),
                                 NULL,
                                 comm,
                                 SL_FORM_SCATTER};
}

struct sl_operation sl_scatterv_of(const void *send_buffer, const sl_count *send_counts,
                                   const sl_count *displacements, struct sl_datatype *send_type,
                                   void *receive_buffer, sl_count receive_count,
                                   struct sl_datatype *receive_type, int root, struct sl_comm *comm)
{
    return (struct sl_operation){SL_SCATTERV,
                                 root,
                                 uneven_blocks(send_buffer, send_counts, displacements, send_type),
                                 even_blocks(receive_buffer, receive_count, receive_type),
                                 NULL,
                                 comm,
                                 SL_FORM_SCATTERV};
}

struct sl_operation sl_allgather_of(const void *send_buffer, sl_count send_count,
                                    struct sl_datatype *send_type, void *receive_buffer,
                                    sl_count receive_count, struct sl_datatype *receive_type,
                                    struct sl_comm *comm)
{
    return (struct sl_operation){SL_ALLGATHER,
                                 0,
                                 even_blocks(send_buffer, send_count, send_type),
                                 even_blocks(receive_buffer, receive_count, receive_type),
                                 NULL,
                                 comm,
                                 SL_FORM_ALLGATHER};
}

struct sl_operation sl_allgatherv_of(const void *send_buffer, sl_count send_count,
                                     struct sl_datatype *send_type, void *receive_buffer,
                                     const sl_count *receive_counts, const sl_count *displacements,
                                     struct sl_datatype *receive_type, struct sl_comm *comm)
{
    return (struct sl_operation){
        SL_ALLGATHERV,
        0,
        even_blocks(send_buffer, send_count, send_type),
        uneven_blocks(receive_buffer, receive_counts, displacements, receive_type),
        NULL,
        comm,
        SL_FORM_ALLGATHERV};
}

struct sl_operation sl_alltoall_of(const void *send_buffer, sl_count send_count,
                                   struct sl_datatype *send_type, void *receive_buffer,
                                   sl_count receive_count, struct sl_datatype *receive_type,
                                   struct sl_comm *comm)
{
    return (struct sl_operation){SL_ALLTOALL,
                                 0,
                                 even_blocks(send_buffer, send_count, send_type),
                                 even_blocks(receive_buffer, receive_count, receive_type),
                                 NULL,
                                 comm,
                                 SL_FORM_ALLTOALL};
}

struct sl_operation sl_alltoallv_of(const void *send_buffer, const sl_count *send_counts,
                                    const sl_count *send_displacements,
                                    struct sl_datatype *send_type, void *receive_buffer,
                                    const sl_count *receive_counts,
                                    const sl_count *receive_displacements,
                                    struct sl_datatype *receive_type, struct sl_comm *comm)
{
    return (struct sl_operation){
        SL_ALLTOALLV,
        0,
        uneven_blocks(send_buffer, send_counts, send_displacements, send_type),
        uneven_blocks(receive_buffer, receive_counts, receive_displacements, receive_type),
        NULL,
        comm,
        SL_FORM_ALLTOALLV};
}

struct sl_operation sl_alltoallw_of(const void *send_buffer, const sl_count *send_counts,
                                    const sl_count *send_displacements,
                                    struct sl_datatype *const *send_types, void *receive_buffer,
                                    const sl_count *receive_counts,
                                    const sl_count *receive_displacements,
                                    struct sl_datatype *const *receive_types, struct sl_comm *comm)
{
    return (struct sl_operation){
        SL_ALLTOALLV,
        0,
        typed_blocks(send_buffer, send_counts, send_displacements, send_types),
        typed_blocks(receive_buffer, receive_counts, receive_displacements, receive_types),
        NULL,
        comm,
        SL_FORM_ALLTOALLW};
}

struct sl_operation sl_reduce_of(const void *send_buffer, void *receive_buffer, sl_count count,
                                 struct sl_datatype *type, const struct sl_op *op, int root,
                                 struct sl_comm *comm)
{
    return reduction(SL_REDUCE, SL_FORM_REDUCE, send_buffer, receive_buffer, count, type, op, root,
                     comm);
}

struct sl_operation sl_allreduce_of(const void *send_buffer, void *receive_buffer, sl_count count,
                                    struct sl_datatype *type, const struct sl_op *op,
                                    struct sl_comm *comm)
{
    return reduction(SL_ALLREDUCE, SL_FORM_ALLREDUCE, send_buffer, receive_buffer, count, type, op,
                     0, comm);
}

struct sl_operation sl_reduce_scatter_of(const void *send_buffer, void *receive_buffer,
                                         const sl_count *receive_counts, struct sl_datatype *type,
                                         const struct sl_op *op, struct sl_comm *comm)
{
    return (struct sl_operation){SL_REDUCE_SCATTER,
                                 0,
                                 even_blocks(send_buffer, 0, type),
                                 uneven_blocks(receive_buffer, receive_counts, NULL, type),
                                 op,
                                 comm,
                                 SL_FORM_REDUCE_SCATTER};
}

struct sl_operation sl_reduce_scatter_block_of(const void *send_buffer, void *receive_buffer,
                                               sl_count receive_count, struct sl_datatype *type,
                                               const struct sl_op *op, struct sl_comm *comm)
{
    return reduction(SL_REDUCE_SCATTER, SL_FORM_REDUCE_SCATTER_BLOCK, send_buffer, receive_buffer,
                     receive_count, type, op, 0, comm);
}

struct sl_operation sl_scan_of(const void *send_buffer, void *receive_buffer, sl_count count,
                               struct sl_datatype *type, const struct sl_op *op,
                               struct sl_comm *comm)
{
    return reduction(SL_SCAN, SL_FORM_SCAN, send_buffer, receive_buffer, count, type, op, 0, comm);
}

struct sl_operation sl_exscan_of(const void *send_buffer, void *receive_buffer, sl_count count,
                                 struct sl_datatype *type, const struct sl_op *op,
                                 struct sl_comm *comm)
{
    return reduction(SL_EXSCAN, SL_FORM_EXSCAN, send_buffer, receive_buffer, count, type, op, 0,
                     comm);
}

struct sl_operation sl_neighbor_allgather_of(const void *send_buffer, sl_count send_count,
                                             struct sl_datatype *send_type, void *receive_buffer,
                                             sl_count receive_count,
                                             struct sl_datatype *receive_type, struct sl_comm *comm)
{
    return among_neighbors(SL_FORM_NEIGHBOR_ALLGATHER,
                           sl_allgather_of(send_buffer, send_count, send_type, receive_buffer,
                                           receive_count, receive_type, comm));
}

struct sl_operation sl_neighbor_allgatherv_of(const void *send_buffer, sl_count send_count,
                                              struct sl_datatype *send_type, void *receive_buffer,
                                              const sl_count *receive_counts,
                                              const sl_count *displacements,
                                              struct sl_datatype *receive_type,
                                              struct sl_comm *comm)
{
    return among_neighbors(SL_FORM_NEIGHBOR_ALLGATHERV,
                           sl_allgatherv_of(send_buffer, send_count, send_type, receive_buffer,
                                            receive_counts, displacements, receive_type, comm));
}

struct sl_operation sl_neighbor_alltoall_of(const void *send_buffer, sl_count send_count,
                                            struct sl_datatype *send_type, void *receive_buffer,
                                            sl_count receive_count,
                                            struct sl_datatype *receive_type, struct sl_comm *comm)
{
    return among_neighbors(SL_FORM_NEIGHBOR_ALLTOALL,
                           sl_alltoall_of(send_buffer, send_count, send_type, receive_buffer,
                                          receive_count, receive_type, comm));
}

struct sl_operation sl_neighbor_alltoallv_of(const void *send_buffer, const sl_count *send_counts,
                                             const sl_count *send_displacements,
                                             struct sl_datatype *send_type, void *receive_buffer,
                                             const sl_count *receive_counts,
                                             const sl_count *receive_displacements,
                                             struct sl_datatype *receive_type, struct sl_comm *comm)
{
    return among_neighbors(SL_FORM_NEIGHBOR_ALLTOALLV,
                           sl_alltoallv_of(send_buffer, send_counts, send_displacements, send_type,
                                           receive_buffer, receive_counts, receive_displacements,
                                           receive_type, comm));
}

struct sl_operation sl_neighbor_alltoallw_of(const void *send_buffer, const sl_count *send_counts,
                                             const sl_count *send_displacements,
                                             struct sl_datatype *const *send_types,
                                             void *receive_buffer, const sl_count *receive_counts,
                                             const sl_count *receive_displacements,
                                             struct sl_datatype *const *receive_types,
                                             struct sl_comm *comm)
{
    return among_neighbors(SL_FORM_NEIGHBOR_ALLTOALLW,
                           sl_alltoallw_of(send_buffer, send_counts, send_displacements, send_types,
                                           receive_buffer, receive_counts, receive_displacements,
                                           receive_types, comm));
}
