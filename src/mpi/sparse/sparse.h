/* The sparse allreduce: each rank gives values at some indices, and gets the totals at others.
 *
 * The ranks check their arguments together (census.h), choose a butterfly (shape.h), send the
 * indices through it (plan.h), and then the values (exchange.h, shortcut.h).
 * docs/sparse-allreduce.md has what the calls promise. Each is collective, and fails on all ranks
 * or on none, unless a rank has failed (team.h), or has had its call refused and only the info
 * names the replicas (census.h). */
#ifndef SL_MPI_SPARSE_H
#define SL_MPI_SPARSE_H
#include "mpi/info/info.h"
#include "mpi/types.h"

sl_status sl_sparse_allreduce(const void *send_buffer, const int64_t *send_indices,
                              sl_count send_count, void *receive_buffer,
                              const int64_t *receive_indices, sl_count receive_count,
                              struct sl_datatype *type, struct sl_op *op, struct sl_comm *comm);

sl_status sl_sparse_allreduce_init(const void *send_buffer, const int64_t *send_indices,
                                   sl_count send_count, void *receive_buffer,
                                   const int64_t *receive_indices, sl_count receive_count,
                                   struct sl_datatype *type, struct sl_op *op, struct sl_comm *comm,
                                   const struct sl_info *info, struct sl_request **request);

#endif
