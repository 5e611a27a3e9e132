#include "mpi/construct/dup.h"

#include "base/memory.h"
#include "mpi/check/signature.h"
#include "mpi/coll/describe.h"
#include "mpi/comm/health.h"
#include "mpi/comm/topology.h"
#include "mpi/construct/create.h"
#include "mpi/construct/hints.h"
#include "mpi/p2p/task.h"

#include <stdlib.h>

/* Releases the copy if a hint is wrong or a callback fails. */
static sl_status furnish(struct sl_comm *copy, const struct sl_comm *original,
                         const struct sl_info *info)
{
    copy->topology = sl_topology_share(original->topology);
    sl_status status = sl_comm_set_info(copy, info);
    if (status == SL_OK)
        status = sl_attributes_copy(&original->attributes, original, &copy->attributes, copy);
    if (status != SL_OK)
        sl_comm_release(copy);
    return status;
}

sl_status sl_comm_dup_with_info(struct sl_comm *comm, const struct sl_info *info,
                                struct sl_comm **result)
{
    struct sl_comm *copy;
    sl_declare(comm, SL_FORM_COMM_DUP);
    sl_status status = sl_comm_clone(comm, &copy);
    if (status == SL_OK)
        status = furnish(copy, comm, info);
    *result = status == SL_OK ? copy : NULL;
    return status;
}

sl_status sl_comm_dup(struct sl_comm *comm, struct sl_comm **result)
{
    return sl_comm_dup_with_info(comm, NULL, result);
}

/* A nonblocking duplicate exists from the call on, and lacks only its context. */
struct pending_copy {
    struct sl_comm *copy;
    struct sl_request *broadcast; /* Of that context. */
};

static void on_context(struct sl_request *broadcast)
{
    struct sl_request *task = broadcast->owner;
    struct pending_copy *pending = task->task.state;
    sl_comm_all(pending->copy)->context = pending->copy->context;
    sl_forget_health(pending->copy);
    sl_forget_health(sl_comm_all(pending->copy));
    sl_task_complete(task);
}

static sl_status report(struct sl_request *task)
{
    struct pending_copy *pending = task->task.state;
    return pending->broadcast->task.class->report(pending->broadcast);
}

static sl_status destroy(struct sl_request *task)
{
    struct pending_copy *pending = task->task.state;
    sl_status status = sl_task_destroy(pending->broadcast);
    sl_comm_release(pending->copy);
    free(pending);
    return status;
}

static void discard(struct sl_request *task)
{
    sl_task_destroy(task);
}

static sl_status await_context(struct sl_comm *copy, struct sl_comm *comm, struct sl_request **task)
{
    static const struct sl_task_class class = {
        .report = report, .destroy = destroy, .unfreeable = "a nonblocking duplication"};
    struct sl_request *broadcast;
    sl_declare(comm, SL_FORM_COMM_IDUP);
    sl_status status = sl_operation_begin(
        sl_bcast_of(&copy->context, sizeof copy->context, SL_BYTE, 0, sl_comm_all(comm)),
        &broadcast);
    if (status != SL_OK)
        return status;
    struct pending_copy *pending = sl_alloc(sizeof *pending);
    *pending = (struct pending_copy){copy, broadcast};
    sl_comm_retain(copy);
    *task = sl_task_new(&class, pending, comm);
    (*task)->task.batch = broadcast->task.batch;
    sl_task_begin(*task);
    sl_request_hand_over(broadcast, on_context, *task);
    return SL_OK;
}

sl_status sl_comm_idup_with_info(struct sl_comm *comm, const struct sl_info *info,
                                 struct sl_comm **result, struct sl_request **request)
{
    /* Rank 0's context will replace the others'. */
    struct sl_comm *copy = sl_comm_congruent(comm, sl_mint_context());
    struct sl_request *task;
    sl_status status = await_context(copy, comm, &task);
    if (status != SL_OK) {
        sl_comm_release(copy);
        return status;
    }
    status = furnish(copy, comm, info);
    if (status != SL_OK) {
        sl_request_hand_over(task, discard, NULL);
        return status;
    }
    *result = copy;
    *request = task;
    return SL_OK;
}

sl_status sl_comm_idup(struct sl_comm *comm, struct sl_comm **result, struct sl_request **request)
{
    return sl_comm_idup_with_info(comm, NULL, result, request);
}
