/* The reads and writes: where each starts, and whether the call waits for it. */
#include "mpi/io/file_calls.h"
#include "mpi/io/operation.h"
#include "mpi/io/shared.h"
#include "mpi/p2p/task.h"

enum start { AT_OFFSET, AT_OWN_POINTER, AT_SHARED_POINTER, IN_ORDER };
enum company { ALONE, TOGETHER };

struct call {
    struct sl_file *file;
    struct sl_file_data data;
    enum company company;
    enum start start;
    sl_count offset;
};

static bool is_collective(const struct call *call)
{
    return call->company == TOGETHER && call->file->comm->size > 1;
}

static sl_count etypes_of(const struct sl_file_access *access)
{
    return sl_access_is_over(access) ? 0 : access->stage.bytes / access->file->view.etype_bytes;
}

/* Opens and places the access, and moves the pointer. Fails only as all members would. */
static sl_status prepare(struct call *call, struct sl_file_access *access)
{
    struct sl_file *file = call->file;
    sl_status status = sl_file_require_way(file, call->data.way);
    if (status == SL_OK && call->start <= AT_OWN_POINTER)
        status = sl_file_require_seekable(file, "all but the shared pointer");
    if (status != SL_OK)
        return status;

    sl_access_open(access, file, call->data);
    if (call->start == AT_OWN_POINTER) {
        call->offset = file->pointer;
    } else if (call->start == AT_SHARED_POINTER) {
        status = sl_shared_add(file, etypes_of(access), &call->offset);
    } else if (call->start == IN_ORDER) {
        sl_file_settle(file);
        status = sl_shared_add_in_order(file, etypes_of(access), &call->offset);
    }
    sl_failure_keep(&access->failure, status);
    sl_access_place(access, call->offset);
    if (call->start == AT_OWN_POINTER)
        file->pointer += etypes_of(access);
    return SL_OK;
}

static sl_status finish_task(struct sl_request *task, struct sl_outcome *outcome)
{
    sl_request_wait(task);
    sl_status status = sl_task_report(task, outcome);
    sl_task_destroy(task);
    return status;
}

static void clear(struct sl_outcome *outcome)
{
    if (outcome)
        *outcome = (struct sl_outcome){0};
}

static sl_status move(struct call call, struct sl_outcome *outcome)
{
    clear(outcome);
    struct sl_file_access access;
    sl_status status = prepare(&call, &access);
    if (status != SL_OK)
        return status;

    sl_count pointer = call.file->pointer, moved = 0;
    if (is_collective(&call)) {
        status = finish_task(sl_file_operation_begin(&access, true, &moved), outcome);
    } else {
        sl_access_advance(&access, INT64_MAX);
        moved = access.stage.done;
        if (outcome)
            *outcome = sl_access_outcome(&access);
        status = sl_failure_recall(&access.failure);
        sl_access_close(&access);
    }
    /* Unless another thread has taken the etypes that follow. */
    if (call.start == AT_OWN_POINTER && call.file->pointer == pointer)
        call.file->pointer = call.offset + moved / call.file->view.etype_bytes;
    return status;
}

static sl_status start(struct call call, struct sl_request **request)
{
    struct sl_file_access access;
    sl_status status = prepare(&call, &access);
    if (status != SL_OK)
        return status;
    if (access.failure.status != SL_OK && call.company == ALONE) {
        sl_access_close(&access);
        return sl_failure_recall(&access.failure);
    }
    *request = sl_file_operation_begin(&access, is_collective(&call), NULL);
    sl_request_leave_to_agent(*request);
    return SL_OK;
}

static int split_kind(enum start start, enum sl_way way)
{
    return 2 * (int)start + (int)way;
}

static sl_status begin_split(struct call call)
{
    if (call.file->split)
        return sl_fail(SL_ERR_IO, "a split collective has begun on the file, and has not ended");
    call.file->split_kind = split_kind(call.start, call.data.way);
    return start(call, &call.file->split);
}

static sl_status end_split(struct sl_file *file, int kind, struct sl_outcome *outcome)
{
    clear(outcome);
    struct sl_request *task = file->split;
    if (!task || file->split_kind != kind)
        return sl_fail(SL_ERR_IO, "%s split collective has begun on the file",
                       task ? "another kind of" : "no");
    file->split = NULL;
    return finish_task(task, outcome);
}

sl_status sl_file_move(struct sl_file *file, struct sl_file_data data, struct sl_outcome *outcome)
{
    return move((struct call){file, data, ALONE, AT_OWN_POINTER, 0}, outcome);
}

sl_status sl_file_move_all(struct sl_file *file, struct sl_file_data data,
                           struct sl_outcome *outcome)
{
    return move((struct call){file, data, TOGETHER, AT_OWN_POINTER, 0}, outcome);
}

sl_status sl_file_move_at(struct sl_file *file, sl_count offset, struct sl_file_data data,
                          struct sl_outcome *outcome)
{
    return move((struct call){file, data, ALONE, AT_OFFSET, offset}, outcome);
}

sl_status sl_file_move_at_all(struct sl_file *file, sl_count offset, struct sl_file_data data,
                              struct sl_outcome *outcome)
{
    return move((struct call){file, data, TOGETHER, AT_OFFSET, offset}, outcome);
}

sl_status sl_file_move_shared(struct sl_file *file, struct sl_file_data data,
                              struct sl_outcome *outcome)
{
    return move((struct call){file, data, ALONE, AT_SHARED_POINTER, 0}, outcome);
}

sl_status sl_file_move_ordered(struct sl_file *file, struct sl_file_data data,
                               struct sl_outcome *outcome)
{
    return move((struct call){file, data, TOGETHER, IN_ORDER, 0}, outcome);
}

sl_status sl_file_imove(struct sl_file *file, struct sl_file_data data, struct sl_request **request)
{
    return start((struct call){file, data, ALONE, AT_OWN_POINTER, 0}, request);
}

sl_status sl_file_imove_all(struct sl_file *file, struct sl_file_data data,
                            struct sl_request **request)
{
    return start((struct call){file, data, TOGETHER, AT_OWN_POINTER, 0}, request);
}

sl_status sl_file_imove_at(struct sl_file *file, sl_count offset, struct sl_file_data data,
                           struct sl_request **request)
{
    return start((struct call){file, data, ALONE, AT_OFFSET, offset}, request);
}

sl_status sl_file_imove_at_all(struct sl_file *file, sl_count offset, struct sl_file_data data,
                               struct sl_request **request)
{
    return start((struct call){file, data, TOGETHER, AT_OFFSET, offset}, request);
}

sl_status sl_file_imove_shared(struct sl_file *file, struct sl_file_data data,
                               struct sl_request **request)
{
    return start((struct call){file, data, ALONE, AT_SHARED_POINTER, 0}, request);
}

sl_status sl_file_move_all_begin(struct sl_file *file, struct sl_file_data data)
{
    return begin_split((struct call){file, data, TOGETHER, AT_OWN_POINTER, 0});
}

sl_status sl_file_move_all_end(struct sl_file *file, enum sl_way way, struct sl_outcome *outcome)
{
    return end_split(file, split_kind(AT_OWN_POINTER, way), outcome);
}

sl_status sl_file_move_at_all_begin(struct sl_file *file, sl_count offset, struct sl_file_data data)
{
    return begin_split((struct call){file, data, TOGETHER, AT_OFFSET, offset});
}

sl_status sl_file_move_at_all_end(struct sl_file *file, enum sl_way way, struct sl_outcome *outcome)
{
    return end_split(file, split_kind(AT_OFFSET, way), outcome);
}

sl_status sl_file_move_ordered_begin(struct sl_file *file, struct sl_file_data data)
{
    return begin_split((struct call){file, data, TOGETHER, IN_ORDER, 0});
}

sl_status sl_file_move_ordered_end(struct sl_file *file, enum sl_way way,
                                   struct sl_outcome *outcome)
{
    return end_split(file, split_kind(IN_ORDER, way), outcome);
}
