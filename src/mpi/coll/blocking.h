/* Running a schedule to its end, for the blocking calls. */
#ifndef SL_MPI_COLL_BLOCKING_H
#define SL_MPI_COLL_BLOCKING_H
#include "mpi/coll/selection.h"
#include "mpi/comm/comm.h"

/* Counts a collective as begun, and returns its tag. */
static inline int sl_begin_collective(struct sl_comm *comm)
{
    return (int)(comm->collective_count++ & SL_TAG_UB);
}

/* Does a collective by the schedule that the rules select for `bytes`. It fills in the call's rank
 * and size. After a few calls that would rather have gone direct, the members seek a board. */
sl_status sl_run_collective(enum sl_collective collective, sl_count bytes, struct sl_call *call,
                            const struct sl_op *op, struct sl_comm *comm);

/* Broadcasts from the first member of `group` to the others, who alone take part. Member i has
 * ranks[i] in `comm`. */
sl_status sl_bcast_within(void *buffer, sl_count bytes, const struct sl_group *group,
                          const int *ranks, int tag, struct sl_comm *comm);

#endif
