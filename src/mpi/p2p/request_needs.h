/* What pending requests need, and how to fail them: the parts of waits on them. */
#ifndef SL_MPI_P2P_REQUEST_NEEDS_H
#define SL_MPI_P2P_REQUEST_NEEDS_H
#include "mpi/p2p/batch.h"
#include "mpi/wait/await.h"

/* The request is pending, and cannot end before all of its needs are met. */
void sl_request_visit_needs(const struct sl_request *request, struct sl_need_visitor *visitor);
void sl_batch_visit_needs(const struct sl_batch *batch, struct sl_need_visitor *visitor);

/* Each fails what is pending with `why`, whose text sl_fail_as_interrupted gives; or returns
 * false if it is of a kind that cannot fail. A body that is moving still arrives. An offer is
 * withdrawn, which takes its receiver's answer, and succeeds if that comes too late. */
bool sl_request_abort(struct sl_request *request, sl_status why);
bool sl_batch_abort(struct sl_batch *batch, sl_status why);

/* As sl_table_next, of the pending requests. */
struct sl_request *sl_next_pending_request(const struct sl_request *previous);

/* Waits for each pending request of which `matters` holds. An interruption leaves them pending. A
 * receive that a rank's failure holds up fails, as nobody can acknowledge that meanwhile. */
sl_status sl_await_requests(bool (*matters)(const struct sl_request *request, const void *argument),
                            const void *argument);

#endif
