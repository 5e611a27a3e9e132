#include "mpi/p2p/task.h"

struct sl_request *sl_task_new(const struct sl_task_class *class, void *state, struct sl_comm *comm)
{
    struct sl_request *task = sl_request_new(SL_TASK, NULL, 0, SL_BYTE, SL_PROC_NULL, comm);
    task->persistent = class->start;
    task->task.class = class;
    task->task.state = state;
    task->task.batch = NULL;
    return task;
}

void sl_task_begin(struct sl_request *task)
{
    task->state = SL_MOVING;
    task->outcome = SL_EMPTY_OUTCOME;
}

void sl_task_complete(struct sl_request *task)
{
    sl_request_complete(task);
    sl_engine_wake_sleepers();
}

static sl_status blame_if_failed(const struct sl_request *task, sl_status status)
{
    if (status != SL_OK)
        sl_request_blame(task);
    return status;
}

sl_status sl_task_cancel(struct sl_request *task)
{
    return blame_if_failed(task, task->task.class->cancel
                                     ? task->task.class->cancel(task)
                                     : sl_fail(SL_ERR_REQUEST, "the request cannot be cancelled"));
}

sl_status sl_task_report(struct sl_request *task, struct sl_outcome *outcome)
{
    task->outcome.error = task->task.class->report ? task->task.class->report(task) : SL_OK;
    if (outcome)
        *outcome = task->outcome;
    return blame_if_failed(task, task->outcome.error);
}

sl_status sl_task_destroy(struct sl_request *task)
{
    sl_status status =
        blame_if_failed(task, task->task.class->destroy ? task->task.class->destroy(task) : SL_OK);
    sl_request_destroy(task);
    return status;
}

static void destroy_unseen(struct sl_request *task)
{
    if (task->task.class->destroy)
        task->task.class->destroy(task);
    sl_request_destroy(task);
}

sl_status sl_task_abandon(struct sl_request **place)
{
    struct sl_request *task = *place;
    if (sl_request_is_pending(task) && task->task.class->unfreeable)
        return blame_if_failed(task,
                               sl_fail(SL_ERR_REQUEST, "%s cannot be freed while it is active",
                                       task->task.class->unfreeable));
    *place = NULL;
    if (!sl_request_is_pending(task))
        return sl_task_destroy(task);
    sl_request_hand_over(task, destroy_unseen, NULL);
    return SL_OK;
}
