/* A collective that has been described, and the three manners of doing it. They run one schedule.
 *
 *     sl_operation_begin(sl_bcast_of(buffer, count, type, root, comm), &request);
 *
 * describe.h has the descriptions, and coll.h the blocking calls. */
#ifndef SL_MPI_COLL_OPERATION_H
#define SL_MPI_COLL_OPERATION_H
#include "mpi/check/signature.h"
#include "mpi/coll/choice/catalogue.h"
#include "mpi/comm/comm.h"

struct sl_operation {
    enum sl_collective collective;
    int root;
    struct sl_rank_blocks send, receive; /* As in struct sl_call. */
    const struct sl_op *op;              /* NULL unless it reduces. */
    struct sl_comm *comm;
    enum sl_form form;
};

static inline bool sl_operation_is_at_root(const struct sl_operation *operation)
{
    return operation->root == (sl_comm_is_inter(operation->comm) ? SL_ROOT : operation->comm->rank);
}

/* The signature of an operation that now begins. It takes up what sl_declare has said. */
sl_signature sl_operation_sign(const struct sl_operation *operation, enum sl_manner manner);

sl_status sl_operation_run(struct sl_operation operation);

/* These read the operation's arrays before they return, and keep its objects alive. */
sl_status sl_operation_begin(struct sl_operation operation, struct sl_request **request);
sl_status sl_operation_prepare(struct sl_operation operation, const struct sl_info *info,
                               struct sl_request **request);

struct sl_batch;

/* Begins a collective that cannot fail, as one more transfer of a batch that has a chore. */
void sl_batch_operate(struct sl_batch *batch, struct sl_operation operation);

/* Writes this rank's schedule, whose peers are ranks of sl_comm_all. */
void sl_operation_write(const struct sl_operation *operation, const struct sl_forced *forced,
                        struct sl_schedule *schedule);

/* Broadcasts from the first member of `group` to the others, who alone take part. Member i has
 * ranks[i] in `comm`. */
sl_status sl_bcast_within(void *buffer, sl_count bytes, const struct sl_group *group,
                          const int *ranks, int tag, struct sl_comm *comm);

#endif
