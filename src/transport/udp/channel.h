/* What this rank keeps for each peer: little while they are not talking, and a channel while they
 * are. A channel is busy while it has bytes that may not have arrived, or owes an acknowledgement.
 */
#ifndef SL_TRANSPORT_UDP_CHANNEL_H
#define SL_TRANSPORT_UDP_CHANNEL_H
#include "policy/drr.h"
#include "policy/reliable/receiver.h"
#include "policy/reliable/sender.h"
#include "transport/burst.h"
#include "transport/deliver.h"
#include "transport/frame.h"
#include "transport/network.h"
#include "transport/outsider.h"
#include "transport/udp/socket.h"

enum {
    /* A body of up to this length goes among the frames, and a longer one apart from them. */
    SL_UDP_SHORT_BYTES = 4 * SL_KIB,
    /* In place of a frame's stripes: its body goes among the frames although it is longer. */
    SL_UDP_INLINE = 1,
    /* For the transport's own messages. */
    SL_HANDLER_UDP = SL_HANDLER_FAREWELL - 1
};

struct sl_udp_peer {
    struct sl_udp_channel *channel; /* Or NULL, and then these say where it left off: */
    uint64_t sent, delivered;
    int64_t newest_stamp_ns;
    union sl_address address; /* Where its first packet came from. It has no family before. */
    uint16_t base_rtt_us;
    uint16_t packet_bytes : 14;
    bool has_ended : 1; /* It needs nothing more. */
    bool hears_casts : 1;
};

struct sl_udp_channel {
    struct sl_link link, busy_link;
    int peer;
    bool is_busy, was_used;
    const union sl_address *address;
    struct sl_udp_search *search; /* Until the peer has been heard. */
    struct in_addr source;        /* Known with the sender's ceiling. */

    struct sl_sender sender;
    struct sl_drr_queue turn;
    struct {
        bool is_in_body;
        struct sl_burst burst;
    } out;

    struct sl_receiver receiver;
    struct {
        struct sl_frame_reader reader;
        struct sl_incoming short_body, long_body;
        uint8_t priority; /* Of its latest data, and so of the acknowledgements. */
    } in;

    struct { /* See watch.h. */
        uint64_t progress;
        int64_t ns;
        int answers;
        bool has_knocked;
    } silence;

    struct { /* See cast.h. */
        bool is_member, awaits_join;
        uint8_t unheard;
        struct sl_outgoing *message; /* While the cast has it. */
        int64_t probe_at_ns;
    } cast_out;
    struct {
        uint64_t id, offset; /* The cast that the peer has announced, and where that begins. */
        int64_t probe_stamp_ns;
        bool was_heard; /* Since the last ACK. */
    } cast_in;
};

extern struct sl_udp_peer *sl_udp_peers;
extern struct sl_list sl_udp_channels, sl_udp_busy;
extern struct sl_intake sl_udp_intake;

/* No busy channel has anything due before this. */
extern int64_t sl_udp_due_ns;

/* A thread may be asleep until then. */
extern int64_t sl_udp_sleep_end_ns;

enum sl_controller sl_udp_controller(void);

/* Publishes this rank's port. */
sl_status sl_udp_channels_start(uint16_t port);
void sl_udp_channels_stop(void);

/* `from` is where a packet of the peer's came from, or NULL. */
struct sl_udp_channel *sl_udp_open_channel(int peer, const union sl_address *from);

static inline struct sl_udp_channel *sl_udp_channel_to(int peer)
{
    struct sl_udp_channel *channel = sl_udp_peers[peer].channel;
    return SL_LIKELY(channel) ? channel : sl_udp_open_channel(peer, NULL);
}

/* The peer has been heard from there. */
void sl_udp_end_search(struct sl_udp_channel *channel, const union sl_address *from);

/* Nothing has been heard: moves on to the peer's next address, if it is time. */
void sl_udp_search_further(struct sl_udp_channel *channel, int64_t now_ns);

/* Learns the first link to a peer that has been heard, unless it is known. */
void sl_udp_find_route(struct sl_udp_channel *channel);

/* After any change to a channel's sender or receiver. */
void sl_udp_review(struct sl_udp_channel *channel, int64_t now_ns);

/* Drops what is on its way to the peer, and all that is sent to it from now on. */
void sl_udp_end_peer(int peer);

void sl_udp_close_channel(struct sl_udp_channel *channel);

/* Closes those that have done nothing since the last call. */
void sl_udp_close_idle_channels(void);

#endif
