/* Putting packets on the wire: the channels' data, by turns, and the packets that control it. */
#ifndef SL_TRANSPORT_UDP_OUTPUT_H
#define SL_TRANSPORT_UDP_OUTPUT_H
#include "transport/udp/channel.h"

/* About the time, and later than every stamp before it. */
int64_t sl_udp_stamp(int64_t now_ns);

/* The channel may have something that can leave; or has nothing any more. */
void sl_udp_wake(struct sl_udp_channel *channel);
void sl_udp_rest(struct sl_udp_channel *channel);

/* Sends what the channels that are awake may, while the socket has space. True if there was any. */
bool sl_udp_flush(void);
bool sl_udp_has_output(void);

/* Sends the acknowledgements that are due by `ack_by_ns`. If it `ticks`, runs the senders' timers.
 */
void sl_udp_run_timers(int64_t now_ns, int64_t ack_by_ns, bool ticks);

/* An ASK, padded to a length. */
void sl_udp_ask(struct sl_udp_channel *channel, uint8_t flags, size_t packet_bytes);

/* For a channel that has long data: probes for longer packets, if that is due. */
void sl_udp_probe_path(struct sl_udp_channel *channel, int64_t now_ns);

/* To a peer that has been heard. */
void sl_udp_say_bye(int peer);

#endif
