/* The receiving end of a reliable stream: it hands on each byte once and in order, keeps what has
 * come early, and says when to acknowledge and what to grant. No I/O and no clock. */
#ifndef SL_POLICY_RELIABLE_RECEIVER_H
#define SL_POLICY_RELIABLE_RECEIVER_H
#include "base/list.h"
#include "policy/reliable/packet.h"

struct sl_receiver;

/* What the receivers of one rank share. */
struct sl_intake {
    int32_t budget_bytes; /* Granted in equal shares to the senders that have more. */
    int32_t askers;
    size_t early_bytes, most_early_bytes; /* Early packets beyond this count as lost. */
    void (*deliver)(struct sl_receiver *receiver, const char *payload, size_t framed_bytes,
                    size_t bytes);
};

/* It starts zeroed, but for the first two, which are all that an idle stream needs kept. */
struct sl_receiver {
    uint64_t delivered;
    int64_t newest_stamp_ns;

    int64_t newest_arrived_ns;
    struct sl_list early; /* By offset. */
    int64_t ack_at_ns;    /* Zero unless one is owed. */
    uint32_t marked_bytes, validated_bytes, probe_bytes;
    bool is_urgent; /* What is owed takes an ACK of its own. */
    bool has_more;
};

/* Takes data or an ASK. Returns false, having done nothing, for a copy of one that it has had. */
bool sl_receiver_take(struct sl_receiver *receiver, struct sl_intake *intake,
                      const struct sl_packet *packet, int64_t now_ns);

void sl_receiver_owe_ack(struct sl_receiver *receiver, bool is_urgent, int64_t now_ns);

/* The caller sends this, or else data: each with `delivered` in its header. */
void sl_receiver_write_ack(struct sl_receiver *receiver, const struct sl_intake *intake,
                           int64_t now_ns, struct sl_ack *ack);

static inline void sl_receiver_note_ride(struct sl_receiver *receiver)
{
    if (!receiver->is_urgent)
        receiver->ack_at_ns = 0;
}

/* Drops what is early, and what is owed. */
void sl_receiver_clear(struct sl_receiver *receiver, struct sl_intake *intake);

#endif
