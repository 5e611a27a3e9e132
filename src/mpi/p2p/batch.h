/* Transfers that the library starts for itself, on a communicator's collective context. */
#ifndef SL_MPI_P2P_BATCH_H
#define SL_MPI_P2P_BATCH_H
#include "mpi/types.h"
#include "stream/chore.h"

/* Transfers that are awaited together. It starts zeroed, and stays put while any is pending. */
struct sl_batch {
    uint32_t pending;
    sl_status status; /* SL_ERR_TRUNCATE once a message was too long; it has no failure text. */
    struct sl_list receives; /* Those that are pending, for stall.h. */
    bool can_abort; /* Its owner heeds is_aborted, and then uses nothing that was to be received. */
    bool is_aborted;       /* See sl_batch_abort. */
    struct sl_chore *then; /* If set, deferred whenever the last pending transfer ends. */
};

/* The rank is a member's, and the tag is not negative. The caller keeps the buffer, the type and
 * the communicator alive until the batch is over. */
void sl_batch_send(struct sl_batch *batch, const void *buffer, sl_count count,
                   struct sl_datatype *type, int dest, int tag, struct sl_comm *comm);
void sl_batch_receive(struct sl_batch *batch, void *buffer, sl_count count,
                      struct sl_datatype *type, int source, int tag, struct sl_comm *comm);

/* Returns when no transfer is pending. */
void sl_batch_wait(const struct sl_batch *batch);

#endif
