#include "mpi/sparse/sparse.h"

#include "base/memory.h"
#include "mpi/coll/operation.h"
#include "mpi/construct/hints.h"
#include "mpi/p2p/callers.h"
#include "mpi/p2p/protocol.h"
#include "mpi/p2p/task.h"
#include "mpi/sparse/census.h"
#include "mpi/sparse/shortcut.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct index_list {
    const char *name;
    const int64_t *indices;
    size_t count;
};

struct allreduce {
    struct sl_sparse_plan plan;
    struct sl_sparse_team team;
    uint8_t *is_given; /* Only for a user's operation. */
    struct sl_sparse_exchange *exchange;
    /* The rest is for the persistent form. */
    struct sl_request *task;
    struct sl_chore chore;
    bool is_advancing;
};

static bool is_persistent(const struct allreduce *allreduce)
{
    return allreduce->chore.run;
}

static sl_status check_indices(struct index_list list)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.indices[i] < 0)
            return sl_fail(SL_ERR_ARG, "%s[%zu] is %" PRId64 ", but an index cannot be negative",
                           list.name, i, list.indices[i]);
    return SL_OK;
}

static sl_status make_plan(struct allreduce *allreduce, struct index_list given_list,
                           struct index_list wanted_list, const struct sl_sparse_values *values,
                           const struct sl_info *info, struct sl_comm *comm)
{
    const char *degrees = sl_info_find(info, SL_DEGREES_KEY);
    if (!degrees)
        degrees = sl_comm_hint(comm, SL_DEGREES_KEY);
    struct sl_shape shape = {0};
    struct sl_sparse_team *team = &allreduce->team;
    sl_status status = sl_sparse_team_open(team, comm, info);
    if (status == SL_OK)
        status = check_indices(given_list);
    if (status == SL_OK)
        status = check_indices(wanted_list);
    if (status == SL_OK && degrees)
        status = sl_shape_parse(degrees, team->size, &shape);
    if (status != SL_OK)
        return sl_census_refuse_in(status, team);

    struct sl_index_set given = sl_index_set_of(given_list.indices, given_list.count);
    struct sl_index_set wanted = sl_index_set_of(wanted_list.indices, wanted_list.count);
    status = sl_census_take(&given, &wanted, values->type, values->op, team, &shape);
    if (status != SL_OK) {
        sl_index_set_free(&given);
        sl_index_set_free(&wanted);
        return status;
    }
    if (team->replica_count == 1)
        team->tag =
            is_persistent(allreduce) ? sl_prepare_collective(comm) : sl_begin_collective(comm);
    allreduce->plan = sl_sparse_plan_make(given, wanted, &shape, team);
    return SL_OK;
}

static void run_to_the_end(struct sl_sparse_exchange *exchange)
{
    sl_sparse_exchange_begin(exchange);
    for (const struct sl_batch *awaited; (awaited = sl_sparse_exchange_advance(exchange));)
        sl_batch_wait(awaited);
}

/* Which of the wanted indices has any rank given? That is itself a sparse allreduce, of ones. */
static uint8_t *find_given(struct allreduce *allreduce, size_t given_count, size_t wanted_count)
{
    uint8_t *flags = memset(sl_alloc(SL_MAX(given_count, wanted_count)), 1, given_count);
    struct sl_sparse_values values = {flags, flags, SL_BYTE, &sl_predefined_ops[SL_OP_BOR], NULL};
    struct sl_sparse_exchange *exchange =
        sl_sparse_exchange_new(&allreduce->plan, values, &allreduce->team, NULL);
    run_to_the_end(exchange);
    sl_sparse_exchange_free(exchange);
    return flags;
}

/* On failure there is nothing to release. */
static sl_status prepare(struct allreduce *allreduce, struct sl_sparse_values values,
                         const int64_t *send_indices, sl_count send_count,
                         const int64_t *receive_indices, sl_count receive_count,
                         const struct sl_info *info, struct sl_comm *comm)
{
    struct index_list given = {"sendindices", send_indices, (size_t)send_count};
    struct index_list wanted = {"recvindices", receive_indices, (size_t)receive_count};
    if (values.send_buffer == SL_IN_PLACE) {
        values.send_buffer = values.receive_buffer;
        given = wanted;
    }
    sl_status status = make_plan(allreduce, given, wanted, &values, info, comm);
    if (status != SL_OK) {
        sl_sparse_team_close(&allreduce->team);
        return status;
    }
    if (!sl_object_is_predefined(&values.op->object))
        values.is_given = allreduce->is_given = find_given(allreduce, given.count, wanted.count);
    allreduce->exchange =
        sl_sparse_exchange_new(&allreduce->plan, values, &allreduce->team,
                               is_persistent(allreduce) ? &allreduce->chore : NULL);
    return SL_OK;
}

static void release(struct allreduce *allreduce)
{
    sl_sparse_exchange_free(allreduce->exchange);
    sl_sparse_plan_free(&allreduce->plan);
    free(allreduce->is_given);
    sl_sparse_team_close(&allreduce->team);
}

sl_status sl_sparse_allreduce(const void *send_buffer, const int64_t *send_indices,
                              sl_count send_count, void *receive_buffer,
                              const int64_t *receive_indices, sl_count receive_count,
                              struct sl_datatype *type, struct sl_op *op, struct sl_comm *comm)
{
    struct allreduce allreduce = {0};
    struct sl_sparse_values values = {send_buffer, receive_buffer, type, op, NULL};
    sl_status status = prepare(&allreduce, values, send_indices, send_count, receive_indices,
                               receive_count, NULL, comm);
    if (status == SL_OK) {
        run_to_the_end(allreduce.exchange);
        status = sl_sparse_team_status(&allreduce.team);
        release(&allreduce);
    }
    return status;
}

/* A send or a user's operation may run the engine, and so this chore within itself. The outer one
 * then sees whatever has happened. */
static void advance(struct sl_chore *chore)
{
    struct allreduce *allreduce = SL_CONTAINER_OF(chore, struct allreduce, chore);
    if (allreduce->is_advancing)
        return;
    allreduce->is_advancing = true;
    allreduce->task->task.batch = sl_sparse_exchange_advance(allreduce->exchange);
    allreduce->is_advancing = false;
    sl_chore_withdraw(chore);
    if (!allreduce->task->task.batch)
        sl_task_complete(allreduce->task);
}

static sl_status start(struct sl_request *task)
{
    struct allreduce *allreduce = task->task.state;
    sl_task_begin(task);
    sl_sparse_exchange_begin(allreduce->exchange);
    advance(&allreduce->chore);
    sl_request_leave_to_agent(task);
    return SL_OK;
}

static sl_status report(struct sl_request *task)
{
    return sl_sparse_team_status(&((struct allreduce *)task->task.state)->team);
}

static sl_status destroy(struct sl_request *task)
{
    release(task->task.state);
    free(task->task.state);
    return SL_OK;
}

sl_status sl_sparse_allreduce_init(const void *send_buffer, const int64_t *send_indices,
                                   sl_count send_count, void *receive_buffer,
                                   const int64_t *receive_indices, sl_count receive_count,
                                   struct sl_datatype *type, struct sl_op *op, struct sl_comm *comm,
                                   const struct sl_info *info, struct sl_request **request)
{
    static const struct sl_task_class class = {
        .start = start, .report = report, .destroy = destroy, .unfreeable = "a sparse allreduce"};
    struct allreduce *allreduce = sl_alloc_zeroed(1, sizeof *allreduce);
    allreduce->chore = (struct sl_chore){.run = advance, .calls_program = !sl_agent_may_reduce(op)};
    struct sl_sparse_values values = {send_buffer, receive_buffer, type, op, NULL};
    sl_status status = prepare(allreduce, values, send_indices, send_count, receive_indices,
                               receive_count, info, comm);
    if (status != SL_OK) {
        free(allreduce);
        return status;
    }
    sl_shortcuts_open(allreduce->exchange);
    status = sl_sparse_team_status(&allreduce->team);
    if (status != SL_OK) {
        release(allreduce);
        free(allreduce);
        return status;
    }
    *request = allreduce->task = sl_task_new(&class, allreduce, comm);
    return SL_OK;
}
