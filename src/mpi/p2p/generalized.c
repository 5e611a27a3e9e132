#include "mpi/p2p/generalized.h"

#include "base/memory.h"
#include "mpi/p2p/task.h"

#include <stdlib.h>

struct generalized {
    struct sl_request_callback query, release, cancel;
    void *extra_state;
};

static sl_status call(const struct sl_request *task, struct sl_request_callback callback,
                      struct sl_outcome *outcome)
{
    void *extra_state = ((const struct generalized *)task->task.state)->extra_state;
    bool is_complete = !sl_request_is_pending(task);
    unsigned depth = sl_engine_step_out();
    sl_status status = callback.invoke(callback.function, extra_state, outcome, is_complete);
    sl_engine_step_in(depth);
    return status;
}

static sl_status report(struct sl_request *task)
{
    struct sl_outcome outcome = SL_EMPTY_OUTCOME;
    sl_status status = call(task, ((struct generalized *)task->task.state)->query, &outcome);
    task->outcome = outcome;
    return status;
}

static sl_status cancel_task(struct sl_request *task)
{
    return call(task, ((struct generalized *)task->task.state)->cancel, NULL);
}

static sl_status destroy(struct sl_request *task)
{
    sl_status status = call(task, ((struct generalized *)task->task.state)->release, NULL);
    free(task->task.state);
    return status;
}

static const struct sl_task_class class = {
    .cancel = cancel_task, .report = report, .destroy = destroy, .has_no_comm = true};

sl_status sl_grequest_start(struct sl_request_callback query, struct sl_request_callback release,
                            struct sl_request_callback cancel, void *extra_state,
                            struct sl_request **request)
{
    struct generalized *state = sl_alloc(sizeof *state);
    *state = (struct generalized){query, release, cancel, extra_state};
    *request = sl_task_new(&class, state, SL_COMM_SELF);
    sl_task_begin(*request);
    return SL_OK;
}

sl_status sl_grequest_complete(struct sl_request *request)
{
    if (!sl_request_is_task_of(request, &class))
        return sl_fail(SL_ERR_REQUEST, "the request is not one that MPI_Grequest_start made");
    if (!sl_request_is_pending(request))
        return sl_fail(SL_ERR_REQUEST, "the request has been completed already");
    bool is_abandoned = request->on_done;
    request->on_done = NULL;
    sl_task_complete(request);
    return is_abandoned ? sl_task_destroy(request) : SL_OK;
}
