/* Making an intercommunicator of two groups whose leaders can talk, by whatever means. The members
 * may be of any jobs, and need never have heard of each other. */
#ifndef SL_MPI_CONSTRUCT_MEETING_H
#define SL_MPI_CONSTRUCT_MEETING_H
#include "mpi/types.h"

#include <stddef.h>

/* How one leader reaches the other. */
struct sl_channel {
    /* Sends and receives at once. */
    sl_status (*swap)(struct sl_channel *channel, const void *ours, size_t our_bytes, void *theirs,
                      size_t their_bytes);
    bool goes_first; /* In the intercommunicator's `whole`, unless the other side says the same. */
};

/* Collective over both groups. The channel and `opening` count only at the leader. If `opening` is
 * a failure, every member fails with it and its text. The result has the error handler of `local`.
 */
sl_status sl_meet(struct sl_comm *local, int leader, sl_status opening, struct sl_channel *channel,
                  struct sl_comm **result);

#endif
