/* MPI's point-to-point calls. mpi/types.h gives the conventions.
 *
 * A call that completes a request which is not persistent frees it and stores NULL in its place;
 * NULL is MPI_REQUEST_NULL. Unlike other outputs, outcomes, flags, indices and those NULLs are
 * written on failure too, because the failed operation is over. */
#ifndef SL_MPI_P2P_H
#define SL_MPI_P2P_H
#include "base/table.h"
#include "mpi/types.h"

/* Both kinds of object begin with a struct sl_object. */
extern struct sl_table sl_requests;
extern struct sl_table sl_messages;
enum { SL_MESSAGE_NO_PROC_INDEX };

/* Sends, in standard, buffered, synchronous and ready mode. */
typedef sl_status sl_blocking_send(const void *buffer, sl_count count, struct sl_datatype *type,
                                   int dest, int tag, struct sl_comm *comm);
typedef sl_status sl_nonblocking_send(const void *buffer, sl_count count, struct sl_datatype *type,
                                      int dest, int tag, struct sl_comm *comm,
                                      struct sl_request **request);
sl_blocking_send sl_send, sl_bsend, sl_ssend, sl_rsend;
sl_nonblocking_send sl_isend, sl_ibsend, sl_issend, sl_irsend;
sl_nonblocking_send sl_send_init, sl_bsend_init, sl_ssend_init, sl_rsend_init;

/* Receives. */
sl_status sl_recv(void *buffer, sl_count count, struct sl_datatype *type, int source, int tag,
                  struct sl_comm *comm, struct sl_outcome *outcome);
sl_status sl_irecv(void *buffer, sl_count count, struct sl_datatype *type, int source, int tag,
                   struct sl_comm *comm, struct sl_request **request);
sl_status sl_recv_init(void *buffer, sl_count count, struct sl_datatype *type, int source, int tag,
                       struct sl_comm *comm, struct sl_request **request);

/* Exchanges. */
sl_status sl_sendrecv(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                      int dest, int send_tag, void *receive_buffer, sl_count receive_count,
                      struct sl_datatype *receive_type, int source, int receive_tag,
                      struct sl_comm *comm, struct sl_outcome *outcome);
sl_status sl_isendrecv(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                       int dest, int send_tag, void *receive_buffer, sl_count receive_count,
                       struct sl_datatype *receive_type, int source, int receive_tag,
                       struct sl_comm *comm, struct sl_request **request);
sl_status sl_sendrecv_replace(void *buffer, sl_count count, struct sl_datatype *type, int dest,
                              int send_tag, int source, int receive_tag, struct sl_comm *comm,
                              struct sl_outcome *outcome);
sl_status sl_isendrecv_replace(void *buffer, sl_count count, struct sl_datatype *type, int dest,
                               int send_tag, int source, int receive_tag, struct sl_comm *comm,
                               struct sl_request **request);

/* Probes. The outcome and the message are written only if one is found. */
sl_status sl_probe(int source, int tag, struct sl_comm *comm, struct sl_outcome *outcome);
sl_status sl_iprobe(int source, int tag, struct sl_comm *comm, int *found,
                    struct sl_outcome *outcome);
sl_status sl_mprobe(int source, int tag, struct sl_comm *comm, struct sl_message **message,
                    struct sl_outcome *outcome);
sl_status sl_improbe(int source, int tag, struct sl_comm *comm, int *found,
                     struct sl_message **message, struct sl_outcome *outcome);
sl_status sl_mrecv(void *buffer, sl_count count, struct sl_datatype *type,
                   struct sl_message **message, struct sl_outcome *outcome);
sl_status sl_imrecv(void *buffer, sl_count count, struct sl_datatype *type,
                    struct sl_message **message, struct sl_request **request);

/* NULL for MPI_MESSAGE_NO_PROC. */
struct sl_comm *sl_message_comm(const struct sl_message *message);

/* Requests. These four take no null request. */
sl_status sl_start(struct sl_request **request);
sl_status sl_startall(int count, struct sl_request **requests);
sl_status sl_cancel(struct sl_request **request);
sl_status sl_request_free(struct sl_request **request);

/* Completion. Outcomes are written only if `done` is set, and only `done_count` of them by the
 * "some" forms. An index or count may be SL_UNDEFINED. The "all" and "some" forms return
 * SL_ERR_IN_STATUS if an operation failed. */
sl_status sl_wait(struct sl_request **request, struct sl_outcome *outcome);
sl_status sl_test(struct sl_request **request, int *done, struct sl_outcome *outcome);
sl_status sl_waitany(int count, struct sl_request **requests, int *index,
                     struct sl_outcome *outcome);
sl_status sl_testany(int count, struct sl_request **requests, int *index, int *done,
                     struct sl_outcome *outcome);
sl_status sl_waitall(int count, struct sl_request **requests, struct sl_outcome *outcomes);
sl_status sl_testall(int count, struct sl_request **requests, int *done,
                     struct sl_outcome *outcomes);
sl_status sl_waitsome(int count, struct sl_request **requests, int *done_count, int *indices,
                      struct sl_outcome *outcomes);
sl_status sl_testsome(int count, struct sl_request **requests, int *done_count, int *indices,
                      struct sl_outcome *outcomes);

/* As the tests, but the requests stay as they are. */
sl_status sl_request_get_status(struct sl_request *request, int *done, struct sl_outcome *outcome);
sl_status sl_request_get_status_any(int count, struct sl_request **requests, int *index, int *done,
                                    struct sl_outcome *outcome);
sl_status sl_request_get_status_all(int count, struct sl_request **requests, int *done,
                                    struct sl_outcome *outcomes);
sl_status sl_request_get_status_some(int count, struct sl_request **requests, int *done_count,
                                     int *indices, struct sl_outcome *outcomes);

#endif
