/* Nonblocking and persistent collectives: a task whose chore takes the schedule's next steps
 * whenever its transfers are over. */
#include "base/memory.h"
#include "mpi/coll/agreement.h"
#include "mpi/coll/operation.h"
#include "mpi/coll/plan.h"
#include "mpi/coll/run.h"
#include "mpi/coll/watch.h"
#include "mpi/op/op.h"
#include "mpi/p2p/batch.h"
#include "mpi/p2p/callers.h"
#include "mpi/p2p/protocol.h"
#include "mpi/p2p/task.h"

#include <stdlib.h>

struct collective {
    struct sl_request *task;
    struct sl_chore chore;
    struct sl_schedule schedule;
    struct sl_run run;
    sl_signature signature;
    int tag;
    /* Under SLUICE_CHECK this has the run first, and if it fails the run is never opened. */
    struct sl_agreement *agreement;
};

static void open_run(struct collective *collective)
{
    struct sl_comm *comm = collective->task->comm;
    sl_run_open(&collective->run, &collective->schedule, collective->tag, sl_comm_all(comm));
    sl_run_sign(&collective->run, collective->signature, comm);
}

/* As sl_run_advance. */
static bool take_steps(struct collective *collective)
{
    if (SL_UNLIKELY(collective->agreement)) {
        if (!sl_agreement_advance(collective->agreement))
            return false;
        if (sl_agreement_has_failed(collective->agreement))
            return true;
        sl_agreement_free(collective->agreement);
        collective->agreement = NULL;
        open_run(collective);
    }
    return sl_run_advance_watched(&collective->run);
}

static void advance(struct sl_chore *chore)
{
    struct collective *collective = SL_CONTAINER_OF(chore, struct collective, chore);
    /* A step may run the engine, which must not come back here. */
    collective->run.batch.then = NULL;
    if (take_steps(collective))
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
    struct collective *collective = task->task.state;
    return collective->agreement ? sl_agreement_verdict(collective->agreement)
                                 : sl_run_status(&collective->run);
}

static sl_status destroy(struct sl_request *task)
{
    struct collective *collective = task->task.state;
    if (collective->agreement)
        sl_agreement_free(collective->agreement);
    else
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

/* The run is yet to be opened. */
static struct collective *new_collective(const struct sl_task_class *class,
                                         const struct sl_operation *operation,
                                         const struct sl_forced *forced, sl_signature signature)
{
    struct collective *collective = sl_alloc(sizeof *collective);
    const struct sl_op *op = operation->op;
    sl_operation_write(operation, forced, &collective->schedule);
    sl_schedule_visit_types(&collective->schedule, sl_datatype_retain);
    if (op)
        sl_op_retain((struct sl_op *)op);
    collective->signature = signature;
    collective->agreement = NULL;
    collective->chore =
        (struct sl_chore){.run = advance, .calls_program = !sl_agent_may_reduce(op)};
    collective->task = sl_task_new(class, collective, operation->comm);
    collective->task->bytes = rough_bytes(operation);
    collective->task->task.batch = &collective->run.batch;
    return collective;
}

sl_status sl_operation_begin(struct sl_operation operation, struct sl_request **request)
{
    sl_signature signature = sl_operation_sign(&operation, SL_NONBLOCKING);
    struct collective *collective =
        new_collective(&nonblocking, &operation, &sl_plan_of(operation.comm)->forced, signature);
    if (sl_comm_is_checked(operation.comm))
        collective->agreement = sl_agreement_begin(&operation, signature, &collective->run);
    collective->tag = sl_begin_collective(sl_comm_all(operation.comm));
    if (!collective->agreement)
        open_run(collective);
    *request = collective->task;
    return start(*request);
}

sl_status sl_operation_prepare(struct sl_operation operation, const struct sl_info *info,
                               struct sl_request **request)
{
    sl_signature signature = sl_operation_sign(&operation, SL_PERSISTENT);
    struct sl_forced forced = sl_plan_of(operation.comm)->forced;
    sl_status status = sl_force_by_info(&forced, info);
    if (status == SL_OK)
        status = sl_check_operation(&operation, signature);
    if (status != SL_OK)
        return status;
    struct collective *collective = new_collective(&persistent, &operation, &forced, signature);
    collective->tag = sl_prepare_collective(sl_comm_all(operation.comm));
    open_run(collective);
    *request = collective->task;
    return SL_OK;
}

static void count_out(struct sl_request *collective)
{
    struct sl_batch *batch = collective->owner;
    sl_task_destroy(collective);
    if (--batch->pending == 0)
        sl_chore_defer(batch->then);
}

void sl_batch_operate(struct sl_batch *batch, struct sl_operation operation)
{
    struct sl_request *collective;
    sl_operation_begin(operation, &collective);
    batch->pending++;
    sl_request_hand_over(collective, count_out, batch);
}
