/* The two halves of the shared-memory transport, as they know each other. */
#ifndef SL_TRANSPORT_SHM_H
#define SL_TRANSPORT_SHM_H
#include "transport/shm/ring.h"

void sl_shm_start_sending(void);
void sl_shm_stop_sending(void);
void sl_shm_start_receiving(void);
void sl_shm_stop_receiving(void);

/* Asks a sender for the ring that it holds here. Returns false if there is no space to ask. */
bool sl_shm_recall_ring(int sender);

/* Gives back the ring that this rank holds at the receiver, if it holds one. */
void sl_shm_leave_ring(int receiver);

#endif
