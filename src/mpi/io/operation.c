#include "mpi/io/operation.h"

#include "base/memory.h"
#include "mpi/coll/describe.h"
#include "mpi/io/two_phase.h"
#include "mpi/p2p/task.h"

#include <stdlib.h>

enum {
    /* The engine gets a turn after each slice of an access. */
    SLICE_BYTES = 4 * SL_MIB,
    /* An access this short is over sooner than the agent would notice it. */
    PROMPT_BYTES = 64 * SL_KIB,
    /* On one host, a longer run costs less to move with a call of its own than to trade. */
    LOCAL_RUN_BYTES = 48 * SL_KIB
};

/* What each member tells the others before and after a collective access. */
struct summary {
    struct sl_file_range span;
    sl_count bytes, runs;
    sl_count file_bytes; /* For a read. */
    bool is_regular, has_failed;
};

struct operation {
    struct sl_chore chore;
    void (*step)(struct operation *operation);
    const struct sl_batch *awaited; /* The next step follows when this is over. */
    struct sl_batch batch;
    struct sl_file_access access;
    struct sl_request *task;
    sl_count *moved;
    bool is_collective, is_reported;
    struct sl_link link; /* In the file's queue. */
    struct summary own, *summaries;
    struct sl_two_phase *two_phase;
    bool was_traded;
    int first_failed;
    struct sl_failure first_failure;
};

static void schedule(struct operation *operation)
{
    sl_chore_defer(&operation->chore);
    sl_engine_wake_sleepers();
}

static void finish(struct operation *operation)
{
    struct sl_file_access *access = &operation->access;
    struct sl_file *file = access->file;
    struct sl_request *task = operation->task;
    /* Data that went to an aggregator may or may not have reached the file. */
    bool is_unknown = operation->was_traded && access->failure.status != SL_OK;
    task->outcome = sl_access_outcome(access);
    task->outcome.bytes = is_unknown ? 0 : task->outcome.bytes;
    if (operation->moved)
        *operation->moved = is_unknown ? 0 : access->stage.done;
    if (task->on_done)
        sl_failure_keep(&file->unseen, sl_failure_recall(&access->failure));
    sl_access_close(access);
    free(operation->summaries);

    file->unfinished--;
    if (operation->is_collective) {
        sl_list_remove_first(&file->queue);
        if (file->queue.first)
            schedule(SL_CONTAINER_OF(file->queue.first, struct operation, link));
    }
    task->task.batch = NULL;
    sl_task_complete(task);
}

static void share_summaries(struct operation *operation, void (*then)(struct operation *))
{
    operation->own.has_failed = operation->access.failure.status != SL_OK;
    sl_batch_operate(&operation->batch,
                     sl_allgather_of(&operation->own, sizeof(struct summary), SL_BYTE,
                                     operation->summaries, sizeof(struct summary), SL_BYTE,
                                     operation->access.file->comm));
    operation->step = then;
}

static void adopt_failure(struct operation *operation)
{
    sl_failure_keep(&operation->access.failure,
                    sl_failure_adopt(&operation->first_failure, operation->first_failed));
    operation->step = NULL;
}

static void share_any_failure(struct operation *operation)
{
    struct sl_comm *comm = operation->access.file->comm;
    operation->step = NULL;
    for (int rank = 0; rank < comm->size && !operation->step; rank++) {
        if (!operation->summaries[rank].has_failed)
            continue;
        operation->first_failed = rank;
        operation->first_failure = operation->access.failure;
        sl_batch_operate(
            &operation->batch,
            sl_bcast_of(&operation->first_failure, sizeof(struct sl_failure), SL_BYTE, rank, comm));
        operation->step = adopt_failure;
    }
}

static void move_slice(struct operation *operation)
{
    sl_access_advance(&operation->access, SLICE_BYTES);
    if (!sl_access_is_over(&operation->access))
        return;
    if (operation->is_collective)
        share_summaries(operation, share_any_failure);
    else
        operation->step = NULL;
}

static void trade(struct operation *operation)
{
    operation->awaited = sl_two_phase_step(operation->two_phase);
    if (!operation->awaited) {
        operation->awaited = &operation->batch;
        share_summaries(operation, share_any_failure);
    }
}

/* `spans_bytes` is the sum of the members' spans: if it exceeds their hull, they interleave. */
static bool should_trade(const struct sl_file *file, enum sl_way way, const struct summary *all,
                         double spans_bytes)
{
    enum sl_choice choice = file->hints.aggregates[way];
    if (choice == SL_DISABLED || file->is_atomic || !all->is_regular || all->bytes == 0)
        return false;
    sl_count long_run_bytes =
        file->roster.host_count == 1 ? LOCAL_RUN_BYTES : file->hints.window_bytes;
    return choice == SL_ENABLED || (spans_bytes > (double)(all->span.end - all->span.first) &&
                                    all->bytes / all->runs < long_run_bytes);
}

static void choose_method(struct operation *operation)
{
    const struct sl_file *file = operation->access.file;
    struct summary all = {.span.first = INT64_MAX, .is_regular = true};
    double spans_bytes = 0;
    for (int rank = 0; rank < file->comm->size; rank++) {
        const struct summary *one = &operation->summaries[rank];
        all.is_regular &= one->is_regular;
        all.has_failed |= one->has_failed;
        all.file_bytes = SL_MAX(all.file_bytes, one->file_bytes);
        if (one->bytes == 0)
            continue;
        all.span.first = SL_MIN(all.span.first, one->span.first);
        all.span.end = SL_MAX(all.span.end, one->span.end);
        all.bytes += SL_MIN(one->bytes, INT64_MAX - all.bytes);
        all.runs += SL_MIN(one->runs, INT64_MAX - all.runs);
        spans_bytes += (double)(one->span.end - one->span.first);
    }

    enum sl_way way = operation->access.stage.data.way;
    operation->step = all.has_failed ? share_any_failure : move_slice;
    if (!all.has_failed && should_trade(file, way, &all, spans_bytes)) {
        if (way == SL_READING)
            all.span.end = SL_MIN(all.span.end, all.file_bytes);
        operation->two_phase = sl_two_phase_new(&operation->access, all.span, &operation->chore);
        operation->was_traded = true;
        operation->step = trade;
    }
}

static void compare_accesses(struct operation *operation)
{
    struct sl_file_access *access = &operation->access;
    const struct sl_file *file = access->file;
    struct summary *own = &operation->own;
    own->is_regular = file->disk.is_regular;
    if (access->stage.data.way == SL_READING && own->is_regular)
        sl_failure_keep(&access->failure, sl_disk_size(&file->disk, &own->file_bytes));
    if (!sl_access_is_over(access)) {
        own->span = access->span;
        own->bytes = access->stage.bytes;
        own->runs = sl_tiling_runs(&file->view.tiling, own->bytes);
    }
    operation->summaries = sl_alloc((size_t)file->comm->size * sizeof *own);
    share_summaries(operation, choose_method);
}

/* One step to a turn of the engine. A step leaves the engine only before it starts any transfer,
 * so nothing can make the chore due, and have another thread run it, meanwhile. */
static void take_step(struct sl_chore *chore)
{
    struct operation *operation = SL_CONTAINER_OF(chore, struct operation, chore);
    if (operation->awaited->pending > 0)
        return;
    operation->task->task.batch = NULL; /* The step may free it. */
    operation->step(operation);
    operation->task->task.batch = operation->awaited;
    if (!operation->step)
        finish(operation);
    else if (operation->awaited->pending == 0)
        schedule(operation);
}

static sl_status report(struct sl_request *task)
{
    struct operation *operation = task->task.state;
    operation->is_reported = true;
    return sl_failure_recall(&operation->access.failure);
}

static sl_status destroy(struct sl_request *task)
{
    struct operation *operation = task->task.state;
    sl_status status = operation->is_reported ? SL_OK : report(task);
    free(operation);
    return status;
}

/* The standard lets a cancellation fail, and one of a file's operations always does. */
static sl_status carry_on(struct sl_request *task SL_UNUSED)
{
    return SL_OK;
}

struct sl_request *sl_file_operation_begin(const struct sl_file_access *access, bool is_collective,
                                           sl_count *moved)
{
    static const struct sl_task_class class = {
        .cancel = carry_on, .report = report, .destroy = destroy};
    struct sl_file *file = access->file;
    struct operation *operation = sl_alloc_zeroed(1, sizeof *operation);
    struct sl_request *task = operation->task = sl_task_new(&class, operation, file->comm);
    operation->chore.run = take_step;
    operation->chore.calls_program =
        sl_datarep_calls_program(file->view.datarep, access->stage.data.way);
    operation->step = is_collective ? compare_accesses : move_slice;
    operation->awaited = &operation->batch;
    operation->batch.then = &operation->chore;
    operation->access = *access;
    operation->moved = moved;
    operation->is_collective = is_collective;

    sl_task_begin(task);
    file->unfinished++;
    if (is_collective)
        sl_list_append(&file->queue, &operation->link);
    if (is_collective ? file->queue.first == &operation->link : access->stage.bytes <= PROMPT_BYTES)
        take_step(&operation->chore);
    else if (!is_collective)
        schedule(operation);
    return task;
}
