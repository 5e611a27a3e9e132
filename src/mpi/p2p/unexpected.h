/* Messages that have come before any receive for them. Each holds budget until it is received. */
#ifndef SL_MPI_P2P_UNEXPECTED_H
#define SL_MPI_P2P_UNEXPECTED_H
#include "mpi/p2p/protocol.h"

enum sl_body_state { SL_BODY_AT_SENDER, SL_BODY_COMING, SL_BODY_HERE };

struct sl_unexpected {
    struct sl_entry entry;
    size_t bytes;
    uint64_t signature;
    int peer;
    uint32_t send; /* The sender's request while that waits for an answer, or else zero. */
    uint8_t kind;  /* The send's enum sl_request_kind. */
    uint8_t state; /* enum sl_body_state */
    bool is_pullable : 1, has_waited : 1, is_withdrawn : 1;
    bool is_lost : 1; /* Its sender failed before all of the body was here. */
    uint32_t number;  /* In the peer's tally. */
    union {
        struct { /* While the body is at the sender. */
            struct sl_link pullable;
            uint64_t address; /* Of a loan, or zero. */
        };
        struct {
            char *body;
            struct sl_request *receive; /* One that matched while the body was coming. */
        };
    };
};

extern struct sl_queue sl_unexpected_messages;

SL_INLINE struct sl_unexpected *sl_unexpected_find(struct sl_key key)
{
    struct sl_entry *entry = sl_queue_find(&sl_unexpected_messages, key);
    return entry ? SL_CONTAINER_OF(entry, struct sl_unexpected, entry) : NULL;
}

/* As an sl_handler. An eager message is an offer with its body and with no send to answer. */
struct sl_sink *sl_unexpected_add(int peer, const struct sl_offer *offer, uint64_t address,
                                  const void *whole_body, size_t body_bytes);

/* Takes the message out of matching. */
void sl_unexpected_claim(struct sl_unexpected *message);

/* Gives a claimed message to an inactive receive. The message is no longer the caller's. */
void sl_unexpected_deliver(struct sl_unexpected *message, struct sl_request *request);

/* Fetches a body from its sender. The caller has made the payload budget hold it. */
void sl_unexpected_pull(struct sl_unexpected *message);

/* Drops a message, unless it has been claimed, or pulled and its sender has yet to learn that. */
bool sl_unexpected_withdraw(int peer, const struct sl_cancellation *cancellation);

/* The message whose body this request brings, if it is such a one; or NULL. */
const struct sl_unexpected *sl_unexpected_fetched_by(const struct sl_request *request);

/* Drops the messages of the contexts that are no more use, but for those that a sender awaits. */
void sl_unexpected_drop_where(bool (*is_closed)(uint64_t context));

void sl_unexpected_stop(void);

#endif
