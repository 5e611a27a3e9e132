/* Receipts: the requests of short sends that went at once.
 *
 * Such a send is over, but the program may still cancel it, so its receipt has the message's peer
 * and number. It has no key, as each store slows a stream of sends, and spare receipts are kept
 * ready. There are only so many, because some programs never wait for a short send; past that,
 * sends share sl_finished_send and cannot be cancelled. */
#ifndef SL_MPI_P2P_RECEIPT_H
#define SL_MPI_P2P_RECEIPT_H
#include "mpi/p2p/protocol.h"

/* Linked through `owner`. */
extern struct sl_request *sl_spare_receipts;

/* Adds a spare. Returns false if there are as many receipts as there may be. */
SL_COLD bool sl_receipts_grow(void);

/* For the latest message that went to the peer. */
SL_INLINE struct sl_request *sl_receipt_new(int peer)
{
    if (SL_UNLIKELY(!sl_spare_receipts) && !sl_receipts_grow())
        return &sl_finished_send;
    struct sl_request *receipt = sl_spare_receipts;
    sl_spare_receipts = receipt->owner;
    receipt->object.references = 1;
    receipt->peer = peer;
    receipt->send.number = sl_tallies[peer].sent;
    return receipt;
}

SL_INLINE void sl_receipt_destroy(struct sl_request *receipt)
{
    if (SL_UNLIKELY(receipt == &sl_finished_send))
        return;
    receipt->object.references = 0;
    receipt->owner = sl_spare_receipts;
    sl_spare_receipts = receipt;
}

/* Turns it into an ordinary send that is done, and cancels that. */
void sl_receipt_cancel(struct sl_request *receipt);

#endif
