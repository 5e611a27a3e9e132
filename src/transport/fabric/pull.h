/* Reading the bodies that peers lend: straight into the sink, or through a bounce buffer where the
 * sink has gaps or cannot be registered. */
#ifndef SL_TRANSPORT_FABRIC_PULL_H
#define SL_TRANSPORT_FABRIC_PULL_H
#include "transport/fabric/peer.h"

void sl_fabric_start_pulling(void);
void sl_fabric_stop_pulling(void);

/* Queues the body whose head was just delivered. */
void sl_fabric_borrow(struct sl_fabric_peer *peer, struct sl_frame_loan loan);

/* Starts the reads that can be started, and returns finished loans. True if anything moved. */
bool sl_fabric_pull(void);

#endif
