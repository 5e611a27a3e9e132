/* How a message gets from a send to a receive, on any transport.
 *
 * A short message for which the sender has credit goes at once:
 *
 *     EAGER(key) + body  ->
 *
 * In a collective that is SIGNED(key, signature), and an offer has the signature too (batch.h).
 *
 * Any other is offered. The receiver accepts when a receive matches it, or when it is stalled and
 * has the budget to keep it:
 *
 *     OFFER(key, length)  ->
 *                         <-  ACCEPT(length that fits)
 *     DATA + body         ->
 *
 * Within a host, the offer of a long nonblocking send is a LOAN, which tells where the body is, and
 * an agent's ACCEPT tells where it goes. The other side may then copy some or all of it (errand.h).
 *
 * A short synchronous message rides on its offer, and is accepted with length zero. Each side names
 * its request to the other by its index.
 *
 * Any message can be withdrawn until a receive has matched it:
 *
 *     CANCEL(key, number)  ->
 *                          <-  VERDICT(whether it was withdrawn)
 *
 * An offer that has been accepted gets no verdict; its sender asks again once the body has gone. */
#ifndef SL_MPI_P2P_PROTOCOL_H
#define SL_MPI_P2P_PROTOCOL_H
#include "mpi/p2p/request.h"

/* Above this, a round trip costs little beside the copy, and an early message would cost much. */
enum { SL_EAGER_BYTES = 64 * SL_KIB, SL_LONG_EAGER_BYTES = 256 * SL_KIB };

enum {
    SL_HANDLER_EAGER = SL_FIRST_UPPER_HANDLER,
    SL_HANDLER_SIGNED,
    SL_HANDLER_OFFER,
    SL_HANDLER_LOAN,
    SL_HANDLER_ACCEPT,
    SL_HANDLER_DATA,
    SL_HANDLER_CANCEL,
    SL_HANDLER_VERDICT,
    SL_HANDLER_INTRODUCE, /* These three are in mpi/partitioned/transfer.h. */
    SL_HANDLER_CLEAR,
    SL_HANDLER_PIECE,
    SL_HANDLER_RMA_PIECE, /* These three are in mpi/rma/protocol.h. */
    SL_HANDLER_RMA_REPLY,
    SL_HANDLER_RMA_NOTE,
    SL_HANDLER_ASK_NUMBERS, /* For these two, see mpi/ordered/ordered.h. */
    SL_HANDLER_NUMBERS,
    SL_HANDLER_REVOKE, /* These two are in mpi/fault. */
    SL_HANDLER_MOTION,
    SL_HANDLER_DIGEST, /* See mpi/traffic/convoy.h. */
    SL_HANDLER_LETTER, /* See mpi/deadlock/mail.h. */
    SL_HANDLER_BLOCKED /* See stall.h. */
};

struct sl_signed_key {
    struct sl_key key;
    uint64_t signature;
};

struct sl_offer {
    struct sl_key key;
    uint64_t bytes;
    uint32_t send;
    uint32_t kind; /* enum sl_request_kind */
    uint64_t signature;
};

/* The head of ACCEPT, DATA and VERDICT. A verdict has 1 for `bytes` if it withdraws. */
struct sl_answer {
    uint32_t send, receive;
    uint64_t bytes;
    uint64_t copied_bytes; /* The first of them, which are in place already. */
    uint64_t address;      /* Of the receive's buffer, or zero. */
};

/* The body of a LOAN. */
struct sl_loan {
    uint64_t address;
    uint64_t runs; /* The lender's at the time: see transport/presence.h. */
};

struct sl_cancellation {
    struct sl_key key; /* With SL_ANY_TAG if the sender no longer knows it. */
    uint32_t number, send;
    uint32_t has_gone; /* The body too, so the sender awaits nothing but the verdict. */
    /* The sender's sl_failure_count. If a failure is why the message goes, its receiver must first
     * learn of that, or it could match the next message in this one's place. */
    int32_t failure_count;
};

/* Both sides count the EAGER and OFFER messages between them, which gives each a number. */
struct sl_tally {
    uint32_t sent, arrived;
};
extern struct sl_tally *sl_tallies;

void sl_p2p_start(void);
void sl_p2p_stop(void);

/* Before sl_peer_limit rises to this. */
void sl_p2p_grow(int peer_limit);

/* Before a peer number passes to another process. */
void sl_p2p_reset(int peer);

/* True while a body is on its way to a receive. */
bool sl_p2p_is_receiving(void);

/* The request that a peer has named. */
struct sl_request *sl_request_named(int peer, uint32_t index);

/* Collectives use a communicator's odd contexts. */
static inline bool sl_key_is_collective(struct sl_key key)
{
    return key.context & 1;
}

/* Longer messages go at once where a round trip is long: in a crowded job, where it waits for turns
 * on a CPU, and in a collective over a network, whose receive is sure to come soon. */
static inline bool sl_fits_eagerly(struct sl_key key, size_t bytes)
{
    return bytes <= SL_EAGER_BYTES ||
           (bytes <= SL_LONG_EAGER_BYTES &&
            (sl_job_is_crowded() || (sl_key_is_collective(key) && sl_job_has_network())));
}

#endif
