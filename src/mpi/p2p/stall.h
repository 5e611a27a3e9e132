/* The stall rule, which keeps a bounded budget from hanging a program that relies on buffering.
 *
 * While the program waits or polls and nothing moves, this rank
 *   - pulls the standard-mode bodies that wait at their senders, as far as its budget goes;
 *   - raises the budget at once if it is blocked on a sender that the budget blocks in turn,
 *     which a sender that is out of envelopes says with a BLOCKED note;
 *   - does so for a longer cycle too, once an inquiry (mpi/deadlock/deadlock.h) has found it;
 *   - otherwise lets the budget grow slowly, as stream/flow.h says. */
#ifndef SL_MPI_P2P_STALL_H
#define SL_MPI_P2P_STALL_H
#include "base/futex.h"
#include "mpi/p2p/unexpected.h"

/* The shorter of two times within which sl_engine_on_stall must be called again. */
static inline int64_t sl_sooner(int64_t a_ns, int64_t b_ns)
{
    return a_ns == SL_FOREVER ? b_ns : b_ns == SL_FOREVER ? a_ns : SL_MIN(a_ns, b_ns);
}

/* For sl_engine_on_stall, and returns as that does. */
int64_t sl_stall_apply_rule(void);

void sl_stall_start(void);
void sl_stall_grow(int peer_limit);
void sl_stall_reset(int peer);
void sl_stall_stop(void);

/* Bracket the time in which a message's body is at its sender. Forgetting twice does no harm. */
void sl_stall_remember(struct sl_unexpected *message);
void sl_stall_forget(struct sl_unexpected *message);

/* Whether a stalled receiver with budget enough would pull the body of such a send. No MPI buffers
 * a long message of a collective, so no program relies on it. */
static inline bool sl_stall_would_pull(enum sl_request_kind kind, struct sl_key key, size_t bytes)
{
    return kind != SL_SYNCHRONOUS_SEND && (bytes <= SL_EAGER_BYTES || !sl_key_is_collective(key));
}

/* The budget holds back this send of the peer's, and that closes a cycle. */
void sl_stall_make_room(int peer, uint32_t send);

/* The peer has granted this rank envelopes. */
void sl_stall_note_grant(int peer);

#endif
