/* The buffers that programs attach for buffered sends: to a communicator, a session or the process.
 * Each of those has a place for one, which holds NULL while none is attached. */
#ifndef SL_MPI_P2P_ATTACHED_H
#define SL_MPI_P2P_ATTACHED_H
#include "mpi/types.h"

struct sl_attached;
struct sl_session;

/* Finds room for a message in the communicator's buffer, or else its session's, or else the
 * process's. */
sl_status sl_attached_take(const struct sl_comm *comm, size_t bytes, void **room);
void sl_attached_give_back(void *room);

/* Waits for the messages in the buffer, if there is one, and lets go of it. */
void sl_attached_close(struct sl_attached **place);

/* Frees the process's place for a later session's buffer, without waiting for the sends in it. */
void sl_attached_retire(void);

/* Forgets the buffers that the program has left attached to the process, the world or self. */
void sl_attached_stop(void);

/* The MPI calls. A flush awaits only the messages that are in the buffer when it begins. Where no
 * buffer is attached, it has nothing to do, and detaching gives NULL and 0. */
sl_status sl_buffer_attach(void *buffer, sl_count bytes);
sl_status sl_buffer_detach(void **buffer, sl_count *bytes);
sl_status sl_buffer_flush(void);
sl_status sl_buffer_iflush(struct sl_request **request);

sl_status sl_comm_attach_buffer(struct sl_comm *comm, void *buffer, sl_count bytes);
sl_status sl_comm_detach_buffer(struct sl_comm *comm, void **buffer, sl_count *bytes);
sl_status sl_comm_flush_buffer(struct sl_comm *comm);
sl_status sl_comm_iflush_buffer(struct sl_comm *comm, struct sl_request **request);

sl_status sl_session_attach_buffer(struct sl_session *session, void *buffer, sl_count bytes);
sl_status sl_session_detach_buffer(struct sl_session *session, void **buffer, sl_count *bytes);
sl_status sl_session_flush_buffer(struct sl_session *session);
sl_status sl_session_iflush_buffer(struct sl_session *session, struct sl_request **request);

#endif
