/* Sending one body to several peers by IP multicast.
 *
 * Each member gets its own head, and then an announcement of the cast, in its own stream. When all
 * have acknowledged those, the body's packets go to the group, and count in every member's stream
 * as if they had gone to it alone. Acknowledgements, grants, congestion control and repair are thus
 * those of the channels, and the slowest member sets the pace. A cast may end at any byte: the
 * members then go on by themselves. A rank sends one cast at a time. */
#ifndef SL_TRANSPORT_UDP_CAST_H
#define SL_TRANSPORT_UDP_CAST_H
#include "transport/udp/channel.h"

/* As sl_transport_expect_copy. A peer that is not known to hear the group is probed instead. */
void sl_udp_cast_expect(int peer, const char *start, size_t bytes);

/* A member's long message has begun. Returns true if the cast takes charge of it. */
bool sl_udp_cast_take(struct sl_udp_channel *channel, struct sl_outgoing *message);

/* True while nothing else may be added to the channel's stream. */
bool sl_udp_cast_has_stream(const struct sl_udp_channel *channel);

/* When to advance it even if nothing happens, or SL_NEVER if there is no cast. */
extern int64_t sl_udp_cast_due_ns;
bool sl_udp_cast_advance(int64_t now_ns);

void sl_udp_cast_on_ack(struct sl_udp_channel *channel, bool hears_casts);

/* Ends the cast, if this is one of its members. */
void sl_udp_cast_forget(const struct sl_udp_channel *channel);

/* A member's side. The group's socket is read until this time. */
extern int64_t sl_udp_cast_listen_ns;
void sl_udp_cast_join(struct sl_udp_channel *channel, int64_t now_ns);
void sl_udp_cast_on_announcement(struct sl_udp_channel *channel, uint64_t id);

/* Gives a packet of the group's its place in the channel's stream, or returns false. */
bool sl_udp_cast_translate(struct sl_udp_channel *channel, struct sl_packet *packet,
                           int64_t now_ns);

#endif
