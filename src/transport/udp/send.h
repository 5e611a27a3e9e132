/* Taking messages into a channel's stream. */
#ifndef SL_TRANSPORT_UDP_SEND_H
#define SL_TRANSPORT_UDP_SEND_H
#include "transport/udp/channel.h"

bool sl_udp_try_send(int peer, uint8_t handler, const void *head, size_t head_bytes,
                     const void *body, size_t body_bytes);
bool sl_udp_push(int peer, struct sl_outgoing *message);

/* A poll begins, and ends any burst. It must flush, unless this returns false: a push is then about
 * to fill the train that waits. */
bool sl_udp_end_bursts(void);

/* Appends a frame and its head. `more_bytes` is as for sl_sender_add_frames. */
void sl_udp_add_head(struct sl_udp_channel *channel, struct sl_frame frame, const void *head,
                     size_t more_bytes);

/* Whether memory allows the channel to take more. */
bool sl_udp_may_hold_more(const struct sl_udp_channel *channel);

#endif
