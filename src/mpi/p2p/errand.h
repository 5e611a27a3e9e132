/* Errands: a rank that is only waiting copies a long message for a busy peer on its host.
 *
 * Two ranks that both attend move a body faster through the ring, each on its own core. So an
 * errand goes piece by piece, and leaves the rest to the ring as soon as the peer is back, or the
 * kernel refuses. Only the side that has the other's address runs it, and the other does nothing
 * until it is told how many bytes are in place.
 *
 * No errand is cut short. Neither request can be withdrawn once they have matched, so a revocation
 * lets the copy finish; and in a job that survives failures no address is lent. */
#ifndef SL_MPI_P2P_ERRAND_H
#define SL_MPI_P2P_ERRAND_H
#include "mpi/p2p/protocol.h"

/* Returns the address by which the peer may copy this request's data, or zero. */
uintptr_t sl_errand_address(const struct sl_request *request, int peer);

/* A loan of a peer's address, or of none, as if it had been made just now. */
static inline struct sl_loan sl_loan_now(int peer, uint64_t address)
{
    struct sl_presence *presence = address ? sl_presence_of(peer) : NULL;
    return presence ? (struct sl_loan){address, sl_presence_runs(presence)} : (struct sl_loan){0};
}

/* False if there is no loan, if the peer has attended since, or if this rank runs no errands. */
bool sl_errand_is_worthwhile(int peer, struct sl_loan loan);

/* Copies for a send or a matched receive, from or to the peer's `address`, as long as the peer's
 * runs stay at `runs`. Then it calls `go_on`, with copied_bytes set in the answer. */
typedef void sl_errand_end(struct sl_request *request, int peer, struct sl_answer answer);
void sl_errand_begin(struct sl_request *request, int peer, struct sl_answer answer,
                     struct sl_loan loan, sl_errand_end *go_on);

/* What an errand has left of a body. One with gaps is copied wholly or not at all. */
static inline struct sl_body sl_body_after(struct sl_body body, size_t copied_bytes)
{
    if (copied_bytes >= body.bytes)
        return (struct sl_body){0};
    return copied_bytes
               ? (struct sl_body){body.start + copied_bytes, body.bytes - copied_bytes, NULL}
               : body;
}

bool sl_has_errands(void);
void sl_errands_stop(void);

#endif
