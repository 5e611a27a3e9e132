/* What the traced twins of the bindings call, as api/trace.txt says. The caller owns the engine.
 *
 * An sl_trace_ function describes a call that has just succeeded, and where it takes a request,
 * that is the one which the call has made, or NULL. An sl_traced_ function stands in for the
 * implementation, and has the same contract. */
#ifndef SL_MPI_TRACE_HOOKS_H
#define SL_MPI_TRACE_HOOKS_H
#include "mpi/coll/describe.h"
#include "mpi/p2p/p2p.h"
#include "mpi/rma/rma.h"

/* transfers.c */
void sl_trace_send(sl_count count, const struct sl_datatype *type, int dest, int tag,
                   struct sl_comm *comm, struct sl_request *request);
void sl_trace_partitioned_send(int partitions, sl_count count, const struct sl_datatype *type,
                               int dest, int tag, struct sl_comm *comm, struct sl_request *request);
void sl_trace_receipt(struct sl_outcome outcome, struct sl_comm *comm);
void sl_trace_receive(int source, struct sl_comm *comm, struct sl_request *request);
__typeof__(sl_mrecv) sl_traced_mrecv;
__typeof__(sl_imrecv) sl_traced_imrecv;

/* requests.c */
void sl_trace_start_request(struct sl_request *request);
void sl_trace_start_requests(int count, struct sl_request **requests);
__typeof__(sl_request_free) sl_traced_request_free;
__typeof__(sl_wait) sl_traced_wait;
__typeof__(sl_test) sl_traced_test;
__typeof__(sl_waitany) sl_traced_waitany;
__typeof__(sl_testany) sl_traced_testany;
__typeof__(sl_waitall) sl_traced_waitall;
__typeof__(sl_testall) sl_traced_testall;
__typeof__(sl_waitsome) sl_traced_waitsome, sl_traced_testsome;

/* collectives.c. A creation is a collective on `comm` that makes a communicator or opens a file. */
void sl_trace_collective(struct sl_operation operation, struct sl_request *request);
void sl_trace_creation(struct sl_comm *comm, struct sl_request *request);

/* one_sided.c. SL_ANY_SOURCE stands for all targets. */
enum sl_traced_access {
    SL_TRACED_PUT,
    SL_TRACED_GET,
    SL_TRACED_ACCUMULATE,
    SL_TRACED_GET_ACCUMULATE,
    SL_TRACED_SWAP
};
void sl_trace_access(enum sl_traced_access access, int rank, sl_count count,
                     const struct sl_datatype *type, const struct sl_op *op, struct sl_win *win,
                     struct sl_request *request);
void sl_trace_window(struct sl_win *win);
void sl_trace_fence(struct sl_win *win);
void sl_trace_post(const struct sl_group *group, struct sl_win *win);
void sl_trace_wait(const int *is_over, struct sl_win *win); /* NULL: it is. */
void sl_trace_start_epoch(const struct sl_group *group, struct sl_win *win);
void sl_trace_complete(struct sl_win *win);
void sl_trace_lock(enum sl_lock_type type, int rank, struct sl_win *win);
void sl_trace_unlock(int rank, struct sl_win *win);
void sl_trace_flush(int rank, struct sl_win *win);
void sl_trace_sync(struct sl_win *win);
__typeof__(sl_win_free) sl_traced_win_free;

#endif
