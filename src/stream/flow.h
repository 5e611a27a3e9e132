/* Flow control for messages that their receiver may have to keep: credits, and the budgets.
 *
 * Such a message spends one envelope, and as many payload bytes as it carries. Control messages,
 * and data that the receiver has asked for, spend nothing. policy/credit.h makes the decisions;
 * this carries them between ranks, and lets a stalled rank's budgets grow. */
#ifndef SL_STREAM_FLOW_H
#define SL_STREAM_FLOW_H
#include "base/traffic.h"
#include "policy/credit.h"

enum sl_resource { SL_PAYLOAD, SL_ENVELOPES, SL_RESOURCE_COUNT };

/* What this rank may still send to each peer. */
struct sl_credit {
    int32_t of[SL_RESOURCE_COUNT];
};
extern struct sl_credit *sl_credits;

/* What this rank lends. */
extern struct sl_pool sl_pools[SL_RESOURCE_COUNT];

/* Called when envelopes have been granted. */
extern void (*sl_flow_on_envelopes)(int peer);

void sl_flow_start(void);
void sl_flow_stop(void);
void sl_flow_grow(int peer_limit);

/* Takes the starter credit that an outsider gives, as a rank of a job of this size. */
void sl_flow_meet(int peer, int job_size);

/* As their namesakes in policy/credit.h. */
bool sl_flow_is_settled(int peer);
void sl_flow_reset(int peer);

static inline bool sl_flow_allows(int peer, size_t payload_bytes)
{
    const struct sl_credit *credit = &sl_credits[peer];
    return credit->of[SL_ENVELOPES] > 0 && payload_bytes <= (size_t)credit->of[SL_PAYLOAD];
}

static inline void sl_flow_spend(int peer, size_t payload_bytes)
{
    sl_count_up(SL_MESSAGES_SENT, 1);
    sl_count_up(SL_BYTES_SENT, payload_bytes);
    sl_credits[peer].of[SL_ENVELOPES]--;
    sl_credits[peer].of[SL_PAYLOAD] -= (int32_t)payload_bytes;
}

/* A message has arrived, and was used at once. */
SL_INLINE void sl_flow_consume(int peer, size_t payload_bytes)
{
    sl_count_up(SL_MESSAGES_RECEIVED, 1);
    sl_count_up(SL_BYTES_RECEIVED, payload_bytes);
    if (SL_UNLIKELY(sl_pool_charge(&sl_pools[SL_ENVELOPES], peer, 1)))
        sl_pool_settle(&sl_pools[SL_ENVELOPES], peer, 0);
    if (SL_UNLIKELY(sl_pool_charge(&sl_pools[SL_PAYLOAD], peer, (int32_t)payload_bytes)))
        sl_pool_settle(&sl_pools[SL_PAYLOAD], peer, 0);
}

/* A message has arrived, and is kept until it is released. */
void sl_flow_keep(int peer, size_t payload_bytes);
void sl_flow_release(int peer, size_t payload_bytes);

/* What waits at the senders for want of budget, beyond what their credit shows. */
enum sl_want {
    SL_WANT_NOTHING,
    SL_WANT_LONG_PAYLOAD, /* Waiting is usual for these, so the ceiling brings no warning. */
    SL_WANT_SHORT_PAYLOAD
};

/* The application is stalled. Adds one budget for each second in which senders have been kept
 * waiting and next to nothing was received, up to the ceiling. Returns as sl_engine_on_stall does.
 */
int64_t sl_flow_stalled(enum sl_want want);

/* How much of the resource its budget may yet grow by, for any reason. Negative past the limit. */
int64_t sl_flow_room_below_limit(enum sl_resource resource);

/* Tells counters and tools that a budget has grown. */
void sl_flow_note_growth(void);

/* True if the budget can ever grow to hold this. */
bool sl_flow_could_hold(size_t payload_bytes);

#endif
