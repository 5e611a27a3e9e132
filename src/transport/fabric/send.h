/* Sending: a body is copied into frames or, if it is long and contiguous, lent to its receiver. */
#ifndef SL_TRANSPORT_FABRIC_SEND_H
#define SL_TRANSPORT_FABRIC_SEND_H
#include "transport/fabric/peer.h"

void sl_fabric_start_sending(void);

/* As in struct sl_network. */
bool sl_fabric_try_send(int rank, uint8_t handler, const void *head, size_t head_bytes,
                        const void *body, size_t body_bytes);
bool sl_fabric_push(int rank, struct sl_outgoing *message);

/* Tells a peer that its loan has been read. Returns false if there is no space. */
bool sl_fabric_send_return(struct sl_fabric_peer *peer);

#endif
