/* MPI's collectives as operations. Describing one does nothing else. coll.h says what each does. */
#ifndef SL_MPI_COLL_DESCRIBE_H
#define SL_MPI_COLL_DESCRIBE_H
#include "mpi/coll/operation.h"

struct sl_operation sl_barrier_of(struct sl_comm *comm);
struct sl_operation sl_bcast_of(void *buffer, sl_count count, struct sl_datatype *type, int root,
                                struct sl_comm *comm);
struct sl_operation sl_gather_of(const void *send_buffer, sl_count send_count,
                                 struct sl_datatype *send_type, void *receive_buffer,
                                 sl_count receive_count, struct sl_datatype *receive_type, int root,
                                 struct sl_comm *comm);
struct sl_operation sl_gatherv_of(const void *send_buffer, sl_count send_count,
                                  struct sl_datatype *send_type, void *receive_buffer,
                                  const sl_count *receive_counts, const sl_count *displacements,
                                  struct sl_datatype *receive_type, int root, struct sl_comm *comm);
struct sl_operation sl_scatter_of(const void *send_buffer, sl_count send_count,
                                  struct sl_datatype *send_type, void *receive_buffer,
                                  sl_count receive_count, struct sl_datatype *receive_type,
                                  int root, struct sl_comm *comm);
struct sl_operation sl_scatterv_of(const void *send_buffer, const sl_count *send_counts,
                                   const sl_count *displacements, struct sl_datatype *send_type,
                                   void *receive_buffer, sl_count receive_count,
                                   struct sl_datatype *receive_type, int root,
                                   struct sl_comm *comm);
struct sl_operation sl_allgather_of(const void *send_buffer, sl_count send_count,
                                    struct sl_datatype *send_type, void *receive_buffer,
                                    sl_count receive_count, struct sl_datatype *receive_type,
                                    struct sl_comm *comm);
struct sl_operation sl_allgatherv_of(const void *send_buffer, sl_count send_count,
                                     struct sl_datatype *send_type, void *receive_buffer,
                                     const sl_count *receive_counts, const sl_count *displacements,
                                     struct sl_datatype *receive_type, struct sl_comm *comm);
struct sl_operation sl_alltoall_of(const void *send_buffer, sl_count send_count,
                                   struct sl_datatype *send_type, void *receive_buffer,
                                   sl_count receive_count, struct sl_datatype *receive_type,
                                   struct sl_comm *comm);
struct sl_operation sl_alltoallv_of(const void *send_buffer, const sl_count *send_counts,
                                    const sl_count *send_displacements,
                                    struct sl_datatype *send_type, void *receive_buffer,
                                    const sl_count *receive_counts,
                                    const sl_count *receive_displacements,
                                    struct sl_datatype *receive_type, struct sl_comm *comm);
struct sl_operation sl_alltoallw_of(const void *send_buffer, const sl_count *send_counts,
                                    const sl_count *send_displacements,
                                    struct sl_datatype *const *send_types, void *receive_buffer,
                                    const sl_count *receive_counts,
                                    const sl_count *receive_displacements,
                                    struct sl_datatype *const *receive_types, struct sl_comm *comm);
struct sl_operation sl_reduce_of(const void *send_buffer, void *receive_buffer, sl_count count,
                                 struct sl_datatype *type, const struct sl_op *op, int root,
                                 struct sl_comm *comm);
struct sl_operation sl_allreduce_of(const void *send_buffer, void *receive_buffer, sl_count count,
                                    struct sl_datatype *type, const struct sl_op *op,
                                    struct sl_comm *comm);
struct sl_operation sl_reduce_scatter_of(const void *send_buffer, void *receive_buffer,
                                         const sl_count *receive_counts, struct sl_datatype *type,
                                         const struct sl_op *op, struct sl_comm *comm);
struct sl_operation sl_reduce_scatter_block_of(const void *send_buffer, void *receive_buffer,
                                               sl_count receive_count, struct sl_datatype *type,
                                               const struct sl_op *op, struct sl_comm *comm);
struct sl_operation sl_scan_of(const void *send_buffer, void *receive_buffer, sl_count count,
                               struct sl_datatype *type, const struct sl_op *op,
                               struct sl_comm *comm);
struct sl_operation sl_exscan_of(const void *send_buffer, void *receive_buffer, sl_count count,
                                 struct sl_datatype *type, const struct sl_op *op,
                                 struct sl_comm *comm);
struct sl_operation sl_neighbor_allgather_of(const void *send_buffer, sl_count send_count,
                                             struct sl_datatype *send_type, void *receive_buffer,
                                             sl_count receive_count,
                                             struct sl_datatype *receive_type,
                                             struct sl_comm *comm);
struct sl_operation sl_neighbor_allgatherv_of(const void *send_buffer, sl_count send_count,
                                              struct sl_datatype *send_type, void *receive_buffer,
                                              const sl_count *receive_counts,
                                              const sl_count *displacements,
                                              struct sl_datatype *receive_type,
                                              struct sl_comm *comm);
struct sl_operation sl_neighbor_alltoall_of(const void *send_buffer, sl_count send_count,
                                            struct sl_datatype *send_type, void *receive_buffer,
                                            sl_count receive_count,
                                            struct sl_datatype *receive_type, struct sl_comm *comm);
struct sl_operation sl_neighbor_alltoallv_of(
    const void *send_buffer, const sl_count *send_counts, const sl_count *send_displacements,
    struct sl_datatype *send_type, void *receive_buffer, const sl_count *receive_counts,
    const sl_count *receive_displacements, struct sl_datatype *receive_type, struct sl_comm *comm);
struct sl_operation sl_neighbor_alltoallw_of(const void *send_buffer, const sl_count *send_counts,
                                             const sl_count *send_displacements,
                                             struct sl_datatype *const *send_types,
                                             void *receive_buffer, const sl_count *receive_counts,
                                             const sl_count *receive_displacements,
                                             struct sl_datatype *const *receive_types,
                                             struct sl_comm *comm);

#endif
