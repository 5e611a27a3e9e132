/* The sending end of a reliable stream: what may leave and when, and what must leave again.
 *
 * Three things limit it: the congestion window, the pace, and the receiver's grant. Every packet
 * has a stamp, and an acknowledgement echoes the newest, so whatever left earlier and is not
 * acknowledged is lost, or late. A timeout therefore only asks for an acknowledgement: a receiver
 * that is merely busy costs no resending, and does not shrink the window.
 *
 * No I/O and no clock. A time that is passed in never falls, and one that stamps a packet rises. */
#ifndef SL_POLICY_RELIABLE_SENDER_H
#define SL_POLICY_RELIABLE_SENDER_H
#include "base/clock.h"
#include "policy/congestion.h"
#include "policy/reliable/mtu.h"
#include "policy/reliable/segment.h"

struct sl_sender {
    struct sl_list segments;        /* Not known to have arrived, by offset. */
    struct sl_data_segment *unsent; /* The first that has never left. */
    uint64_t acked, end;
    uint64_t settled; /* No loan is before this. */
    int32_t flight_bytes, unsent_bytes, lost_count, grant_bytes;
    int32_t unasked_bytes;    /* Sent since it last wanted an acknowledgement. */
    int32_t unreported_bytes; /* Acknowledged, and not yet known to the controller. */

    bool has_more;    /* The caller sets these two: it has bytes that it has not added, */
    uint8_t priority; /* and this is the priority of those that it adds. */
    uint8_t timeouts; /* In a row. */
    bool has_rtt;

    int64_t rtt_ns, rtt_spread_ns; /* Smoothed, with the time spent in both hosts. */
    int64_t reorder_ns;            /* How late a packet may be. */
    int64_t sent_ns, paced_ns, cut_ns;
    struct {
        int64_t stamp_ns, echo_ns, arrived_ns;
        uint64_t end;      /* Of what it speaks of. */
        int64_t review_ns; /* When a packet that it showed to be late counts as lost. */
    } ack;

    struct sl_mtu mtu;
    struct sl_path path;
    struct sl_congestion congestion;
};

struct sl_sender_terms {
    uint64_t offset; /* At which the stream goes on. */
    enum sl_controller controller;
    int64_t line_bytes_per_s;
    int64_t base_rtt_ns; /* Zero if it is not known. */
    uint16_t packet_bytes;
};

void sl_sender_open(struct sl_sender *sender, const struct sl_sender_terms *terms, int64_t now_ns);

/* Forgets all that it holds, as if that had arrived. */
void sl_sender_clear(struct sl_sender *sender);

static inline size_t sl_sender_payload_bytes(const struct sl_sender *sender)
{
    return (size_t)sender->mtu.bytes - SL_HEADER_BYTES;
}

/* Appends frames. `more_bytes` is how much of anything is expected to follow at once. */
void sl_sender_add_frames(struct sl_sender *sender, const void *frames, size_t bytes,
                          size_t more_bytes);

/* Appends as much of a body as fits one packet, and lowers `*bytes` to that. With a loan, it reads
 * the bytes from there until sl_sender_settle. With NULL, the caller writes them to the result. */
char *sl_sender_add_body(struct sl_sender *sender, const char *loan, size_t *bytes);
void sl_sender_settle(struct sl_sender *sender);

/* How many more bytes could leave now, if they were added. It may be negative. */
int64_t sl_sender_room(const struct sl_sender *sender, int64_t now_ns);

/* True if the controller has met congestion, and lets nothing more leave now. */
bool sl_sender_is_held_back(const struct sl_sender *sender, int64_t now_ns);

/* The segment that may leave now, or NULL. */
struct sl_data_segment *sl_sender_next(struct sl_sender *sender, int64_t now_ns);

/* That segment leaves. Fills in the header's stamp and flags. */
void sl_sender_emit(struct sl_sender *sender, struct sl_data_segment *segment, int64_t stamp_ns);

/* The next packet to leave is acknowledged at once. */
static inline void sl_sender_want_ack(struct sl_sender *sender)
{
    sender->unasked_bytes = SL_LARGEST_GRANT_BYTES;
}

/* The last was, although this sender did not ask. */
static inline void sl_sender_note_ack_wanted(struct sl_sender *sender)
{
    sender->unasked_bytes = 0;
}

/* It could not leave after all. */
void sl_sender_take_back(struct sl_sender *sender, struct sl_data_segment *segment);

/* For the `acked` of any packet but an ACK. */
void sl_sender_on_acked(struct sl_sender *sender, uint64_t acked, int64_t now_ns);
void sl_sender_on_ack(struct sl_sender *sender, const struct sl_packet *packet,
                      const struct sl_ack *ack, int64_t now_ns);

/* When to call sl_sender_tick and then sl_sender_next, or SL_NEVER. */
int64_t sl_sender_due_ns(const struct sl_sender *sender, int64_t now_ns);

/* Returns true if the caller must send an ASK. */
bool sl_sender_tick(struct sl_sender *sender, int64_t now_ns);

#endif
