/* The shared-memory transport. Its operations keep the contracts of their namesakes in
 * transport.h, but take ranks of the host. */
#ifndef SL_TRANSPORT_SHM_H
#define SL_TRANSPORT_SHM_H
#include "transport/shm/ring.h"

sl_status sl_shm_start(size_t annex_bytes_each);
void sl_shm_stop(void);
bool sl_shm_try_send(int rank, uint8_t handler, const void *head, size_t head_bytes,
                     const void *body, size_t body_bytes);
bool sl_shm_push(int rank, struct sl_outgoing *message);
bool sl_shm_poll(void);
bool sl_shm_peek(struct sl_arrival *arrival);

/* As sl_try_burial. */
bool sl_shm_try_bury(int rank);

/* The rest is how its parts know each other. */
void sl_shm_start_sending(void);
void sl_shm_stop_sending(void);
void sl_shm_start_receiving(void);
void sl_shm_stop_receiving(void);

/* Moves sl_own_presence into the mailbox, or out. */
void sl_shm_show_presence(bool is_shown);

/* A short message or a tray has come from this rank, which may now be waiting for an answer. */
void sl_shm_prepare_to_answer(int rank);

/* Asks a sender for the ring that it holds here. Returns false if there is no space to ask. */
bool sl_shm_recall_ring(int sender);

/* Gives back the ring that this rank holds at the receiver, if it holds one. */
void sl_shm_leave_ring(int receiver);

#endif
