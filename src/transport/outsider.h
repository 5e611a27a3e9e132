/* Outsiders: the peers that belong to other jobs. TCP carries their messages.
 *
 * Their peer numbers follow the job's ranks, mean nothing to any other process, and are used again.
 * A connection to one lasts until either process ends, so the two never have to agree on when to
 * forget what they have counted of each other. */
#ifndef SL_TRANSPORT_OUTSIDER_H
#define SL_TRANSPORT_OUTSIDER_H
#include "boot/boot.h"
#include "transport/address.h"
#include "transport/network.h"

/* What a process is called everywhere. */
struct sl_identity {
    uint64_t job;
    int64_t rank;
};

enum { SL_CARD_HOST_BYTES = 72, SL_HANDLER_FAREWELL = SL_HANDLER_LIMIT - 1 };

/* All that it takes to talk to a process. It travels in the clear, and so holds no secret. */
struct sl_card {
    struct sl_identity identity;
    int32_t job_size, memory_domain; /* That is a number within its own job. */
    int64_t is_reproducible;
    unsigned char public_key[SL_SECRET_BYTES];
    char host[SL_CARD_HOST_BYTES];
    char contact[SL_CONTACT_BYTES];
};

/* Valid after sl_outsiders_start. */
extern struct sl_card sl_own_card;

/* Peer numbers are below this, and arrays by peer have as many items. */
int sl_peer_limit(void);

static inline bool sl_is_outsider(int peer)
{
    return peer >= sl_job.size;
}

/* Makes this process's card, all but its contact. */
void sl_outsiders_start(void);
void sl_outsiders_stop(void);
void sl_outsiders_grow(int peer_limit);

enum { SL_NO_PEER = -1 };

/* Both know the job's own ranks too. */
struct sl_identity sl_identity_of(int peer);
int sl_peer_called(struct sl_identity identity);

/* Returns the newcomer's number, or SL_NO_PEER if none is free. */
int sl_outsider_add(struct sl_identity identity);
void sl_outsider_remove(int peer);
bool sl_outsider_exists(int peer);

/* An outsider has no card at first, which gives NULL, and can neither call nor be called. */
const struct sl_card *sl_card_of(int peer);
void sl_outsider_set_card(int peer, const struct sl_card *card);

/* What only this process and that one, which has a card, can work out. */
const unsigned char *sl_secret_with(int peer);

/* Whether this process cannot go on without that one. */
extern bool (*sl_outsider_is_needed)(int peer);

/* No more will come from it. Unless it has said farewell, that is a failure. */
void sl_outsider_note_end(int peer, const char *cause);

/* Ends the job if it needs an outsider that failed some time ago. The delay lets a disconnection
 * finish that the outsider had left already, and its launcher name the cause. */
void sl_outsiders_check(int64_t now_ns);

#endif
