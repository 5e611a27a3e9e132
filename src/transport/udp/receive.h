/* Taking packets in, and handing the messages that they complete to their handlers. */
#ifndef SL_TRANSPORT_UDP_RECEIVE_H
#define SL_TRANSPORT_UDP_RECEIVE_H
#include "transport/udp/channel.h"

/* Reads a batch at most from this socket. Returns true if there was anything, and then the time. */
bool sl_udp_take_in(int fd, int64_t *now_ns);

/* For struct sl_intake. */
void sl_udp_deliver(struct sl_receiver *receiver, const char *payload, size_t framed_bytes,
                    size_t bytes);

/* From now on, packets are acknowledged and their bytes dropped. */
void sl_udp_stop_delivering(void);

#endif
