/* Nonblocking and persistent collectives: a task whose chore takes the schedule's next steps
 * whenever its transfers are over. */
#include "base/memory.h"
#include "mpi/coll/operation.h"
#include "mpi/coll/plan.h"
#include "mpi/coll/run.h"
#include "mpi/op/op.h"
#include "mpi/p2p/protocol.h"
#include "mpi/p2p/task.h"

#include <stdlib.h>

struct collective {
    struct sl_request *task;
    struct sl_chore chore;
    struct sl_schedule schedule;
    struct sl_run run;
};

static void advance(struct sl_chore *chore)
{
    struct collective *collective = SL_CONTAINER_OF(chore, struct collective, chore);
    /* A step may run the engine, which must not come back here. */
    collective->run.batch.then = NULL;
    if (sl_run_advance(&collective->run))
        sl_task_complete(collective->task);
    else
        collective->run.batch.then = chore;
}

static sl_status start(struct sl_request *task)
{
    struct collective *collective = task->task.state;
    sl_run_rewind(&collective->run);
    sl_task_begin(task);
    advance(&collective->chore);
    if (sl_offload.pieces == SL_OFFLOAD_COLLECTIVES)
        sl_request_leave_to_agent(task);
    return SL_OK;
}

static sl_status report(struct sl_request *task)
{
    return sl_run_status(&((struct collective *)task->task.state)->run);
}

static sl_status destroy(struct sl_request *task)
{
    struct collective *collective = task->task.state;
    sl_run_close(&collective->run);
    if (collective->schedule.op)
        sl_op_release((struct sl_op *)collective->schedule.op);
    sl_schedule_visit_types(&collective->schedule, sl_datatype_release);
    sl_schedule_destroy(&collective->schedule);
    free(collective);
    return SL_OK;
}

static const struct sl_task_class nonblocking = {
    .report = report, .destroy = destroy, .unfreeable = "a nonblocking collective"};
static const struct sl_task_class persistent = {
    .start = start, .report = report, .destroy = destroy, .unfreeable = "a persistent collective"};

/* For the agent, which only needs to know whether it is long. */
static size_t rough_bytes(const struct sl_operation *operation)
{
    struct sl_data block =
        operation->receive.base.type ? operation->receive.base : operation->send.base;
    return block.type ? (size_t)(block.count * block.type->size) : 0;
}

static struct sl_request *new_task(const struct sl_task_class *class,
                                   const struct sl_operation *operation,
                                   const struct sl_forced *forced, int tag)
{
    struct collective *collective = sl_alloc(sizeof *collective);
    const struct sl_op *op = operation->op;
    sl_operation_write(operation, forced, &collective->schedule);
    sl_schedule_visit_types(&collective->schedule, sl_datatype_retain);
    if (op)
        sl_op_retain((struct sl_op *)op);
    sl_run_open(&collective->run, &collective->schedule, tag, sl_comm_all(operation->comm));
    collective->chore =
        (struct sl_chore){.run = advance, .calls_program = !sl_agent_may_reduce(op)};
    collective->task = sl_task_new(class, collective, operation->comm);
    collective->task->bytes = rough_bytes(operation);
    collective->task->task.batch = &collective->run.batch;
    return collective->task;
}

sl_status sl_operation_begin(struct sl_operation operation, struct sl_request **request)
{
    *request = new_task(&nonblocking, &operation, &sl_plan_of(operation.comm)->forced,
                        sl_begin_collective(sl_comm_all(operation.comm)));
    return start(*request);
}

sl_status sl_operation_prepare(struct sl_operation operation, const struct sl_info *info,
                               struct sl_request **request)
{
    struct sl_forced forced = sl_plan_of(operation.comm)->forced;
    sl_status status = sl_force_by_info(&forced, info);
    if (status == SL_OK)
        *request = new_task(&persistent, &operation, &forced,
                            sl_prepare_collective(sl_comm_all(operation.comm)));
    return status;
}
