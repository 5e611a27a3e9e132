/* MPI's blocking collectives. mpi/types.h gives the conventions, and operation.h the other forms.
 *
 * An argument that is not significant on this rank, or under SL_IN_PLACE, is never looked at.
 * Calls that do not match fail on the ranks that find it so: see mpi/check/mismatch.h. */
#ifndef SL_MPI_COLL_H
#define SL_MPI_COLL_H
#include "mpi/coll/describe.h"

sl_status sl_barrier(struct sl_comm *comm);
sl_status sl_bcast(void *buffer, sl_count count, struct sl_datatype *type, int root,
                   struct sl_comm *comm);

sl_status sl_gather(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                    void *receive_buffer, sl_count receive_count, struct sl_datatype *receive_type,
                    int root, struct sl_comm *comm);
sl_status sl_gatherv(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                     void *receive_buffer, const sl_count *receive_counts,
                     const sl_count *displacements, struct sl_datatype *receive_type, int root,
                     struct sl_comm *comm);
sl_status sl_scatter(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                     void *receive_buffer, sl_count receive_count, struct sl_datatype *receive_type,
                     int root, struct sl_comm *comm);
sl_status sl_scatterv(const void *send_buffer, const sl_count *send_counts,
                      const sl_count *displacements, struct sl_datatype *send_type,
                      void *receive_buffer, sl_count receive_count,
                      struct sl_datatype *receive_type, int root, struct sl_comm *comm);

sl_status sl_allgather(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                       void *receive_buffer, sl_count receive_count,
                       struct sl_datatype *receive_type, struct sl_comm *comm);
sl_status sl_allgatherv(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                        void *receive_buffer, const sl_count *receive_counts,
                        const sl_count *displacements, struct sl_datatype *receive_type,
                        struct sl_comm *comm);

sl_status sl_alltoall(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                      void *receive_buffer, sl_count receive_count,
                      struct sl_datatype *receive_type, struct sl_comm *comm);
sl_status sl_alltoallv(const void *send_buffer, const sl_count *send_counts,
                       const sl_count *send_displacements, struct sl_datatype *send_type,
                       void *receive_buffer, const sl_count *receive_counts,
                       const sl_count *receive_displacements, struct sl_datatype *receive_type,
                       struct sl_comm *comm);

/* The type of a block whose count is 0 is not looked at. */
sl_status sl_alltoallw(const void *send_buffer, const sl_count *send_counts,
                       const sl_count *send_displacements, struct sl_datatype *const *send_types,
                       void *receive_buffer, const sl_count *receive_counts,
                       const sl_count *receive_displacements,
                       struct sl_datatype *const *receive_types, struct sl_comm *comm);

/* Reductions. An operation that does not commute is applied in rank order. */
sl_status sl_reduce(const void *send_buffer, void *receive_buffer, sl_count count,
                    struct sl_datatype *type, const struct sl_op *op, int root,
                    struct sl_comm *comm);

/* Every rank gets the same bits. */
sl_status sl_allreduce(const void *send_buffer, void *receive_buffer, sl_count count,
                       struct sl_datatype *type, const struct sl_op *op, struct sl_comm *comm);

sl_status sl_reduce_scatter(const void *send_buffer, void *receive_buffer,
                            const sl_count *receive_counts, struct sl_datatype *type,
                            const struct sl_op *op, struct sl_comm *comm);
sl_status sl_reduce_scatter_block(const void *send_buffer, void *receive_buffer,
                                  sl_count receive_count, struct sl_datatype *type,
                                  const struct sl_op *op, struct sl_comm *comm);

sl_status sl_scan(const void *send_buffer, void *receive_buffer, sl_count count,
                  struct sl_datatype *type, const struct sl_op *op, struct sl_comm *comm);

/* Leaves rank 0's receive buffer as it is. */
sl_status sl_exscan(const void *send_buffer, void *receive_buffer, sl_count count,
                    struct sl_datatype *type, const struct sl_op *op, struct sl_comm *comm);

/* Blocks are in the order of the neighbours in the communicator's topology, which it must have. */
sl_status sl_neighbor_allgather(const void *send_buffer, sl_count send_count,
                                struct sl_datatype *send_type, void *receive_buffer,
                                sl_count receive_count, struct sl_datatype *receive_type,
                                struct sl_comm *comm);
sl_status sl_neighbor_allgatherv(const void *send_buffer, sl_count send_count,
                                 struct sl_datatype *send_type, void *receive_buffer,
                                 const sl_count *receive_counts, const sl_count *displacements,
                                 struct sl_datatype *receive_type, struct sl_comm *comm);
sl_status sl_neighbor_alltoall(const void *send_buffer, sl_count send_count,
                               struct sl_datatype *send_type, void *receive_buffer,
                               sl_count receive_count, struct sl_datatype *receive_type,
                               struct sl_comm *comm);
sl_status sl_neighbor_alltoallv(const void *send_buffer, const sl_count *send_counts,
                                const sl_count *send_displacements, struct sl_datatype *send_type,
                                void *receive_buffer, const sl_count *receive_counts,
                                const sl_count *receive_displacements,
                                struct sl_datatype *receive_type, struct sl_comm *comm);
sl_status sl_neighbor_alltoallw(const void *send_buffer, const sl_count *send_counts,
                                const sl_count *send_displacements,
                                struct sl_datatype *const *send_types, void *receive_buffer,
                                const sl_count *receive_counts,
                                const sl_count *receive_displacements,
                                struct sl_datatype *const *receive_types, struct sl_comm *comm);

#endif
