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

    /* If set, its messages carry this, and those that it receives must agree with it and fill
     * their buffers exactly. See mpi/check/signature.h. */
    uint64_t signature;
    struct {
        bool is_found; /* From then on its messages tell of this, so that no member trusts them. */
        bool is_told;  /* By sl_batch_abandon. */
        int rank;
        uint64_t signature;
    } mismatch;
    struct {
        int rank;
        sl_count bytes, room; /* They are equal until a message has the wrong length. */
    } misfit;
};

/* Counts the batches that have found a mismatch. */
extern uint64_t sl_batch_mismatches;

/* The rank is a member's, and the tag is not negative. The caller keeps the buffer, the type and
 * the communicator alive until the batch is over. */
void sl_batch_send(struct sl_batch *batch, const void *buffer, sl_count count,
                   struct sl_datatype *type, int dest, int tag, struct sl_comm *comm);
void sl_batch_receive(struct sl_batch *batch, void *buffer, sl_count count,
                      struct sl_datatype *type, int source, int tag, struct sl_comm *comm);

/* Notes a mismatch, if a member has sent a signature that shows one. */
void sl_batch_compare(struct sl_batch *batch, int rank, uint64_t signature);

/* Notes a misfit, if it is the first. */
static inline void sl_batch_measure(struct sl_batch *batch, int rank, sl_count bytes, sl_count room)
{
    if (SL_UNLIKELY(bytes != room) && batch->misfit.bytes == batch->misfit.room) {
        batch->misfit.rank = rank;
        batch->misfit.bytes = bytes;
        batch->misfit.room = room;
    }
}

/* After a mismatch: cancels what is pending, and sends each rank that is marked an empty message.
 */
void sl_batch_abandon(struct sl_batch *batch, const bool *is_told, int tag, struct sl_comm *comm);

/* Returns when no transfer is pending. */
void sl_batch_wait(const struct sl_batch *batch);

#endif
