#include "mpi/p2p/request_needs.h"

#include "mpi/p2p/receive.h"
#include "mpi/p2p/send.h"
#include "mpi/p2p/task.h"

struct sl_request *sl_next_pending_request(const struct sl_request *previous)
{
    struct sl_request *request = sl_table_next(&sl_requests, previous);
    while (request && !sl_request_is_pending(request))
        request = sl_table_next(&sl_requests, request);
    return request;
}

/* Nothing links an exchange to its halves or a batch to its sends, which spares them the cost. */
static struct sl_request *next_part_of(const void *whole, const struct sl_request *previous)
{
    struct sl_request *request = sl_next_pending_request(previous);
    while (request && !(request->on_done && request->owner == whole))
        request = sl_next_pending_request(request);
    return request;
}

static struct sl_need need_of_transfer(const struct sl_request *request)
{
    bool is_receive = request->kind == SL_RECEIVE;
    if (request->state == SL_MOVING || (!is_receive && request->send.is_cancelling))
        return (struct sl_need){.kind = SL_NEED_UNKNOWN};
    struct sl_key key = is_receive ? request->receive.entry.key : request->send.key;
    enum sl_need_kind kind = request->state == SL_QUEUED ? SL_NEED_CREDIT
                             : sl_key_is_collective(key) ? SL_NEED_COLLECTIVE
                             : is_receive                ? SL_NEED_MESSAGE
                                                         : SL_NEED_RECEIVE;
    return (struct sl_need){kind, request->peer, key.tag, request->comm, request};
}

static void visit_task_needs(const struct sl_request *task, struct sl_need_visitor *visitor)
{
    if (task->task.batch)
        sl_batch_visit_needs(task->task.batch, visitor);
    else if (task->task.class->visit_needs)
        task->task.class->visit_needs(task, visitor);
    else
        visitor->visit(visitor, (struct sl_need){.kind = SL_NEED_UNKNOWN});
}

void sl_request_visit_needs(const struct sl_request *request, struct sl_need_visitor *visitor)
{
    if (request->kind == SL_TASK)
        visit_task_needs(request, visitor);
    else if (request->kind == SL_RECEIPT)
        visitor->visit(visitor, (struct sl_need){.kind = SL_NEED_UNKNOWN});
    else if (request->kind != SL_EXCHANGE)
        visitor->visit(visitor, need_of_transfer(request));
    else if (!visitor->is_hasty)
        for (const struct sl_request *half = NULL; (half = next_part_of(request, half));)
            visitor->visit(visitor, need_of_transfer(half));
}

void sl_batch_visit_needs(const struct sl_batch *batch, struct sl_need_visitor *visitor)
{
    uint32_t seen = 0;
    for (struct sl_link *link = batch->receives.first; link; link = link->next, seen++)
        sl_request_visit_needs(SL_CONTAINER_OF(link, struct sl_request, receive.needed), visitor);
    if (visitor->is_hasty)
        return;
    for (const struct sl_request *part = NULL;
         seen < batch->pending && (part = next_part_of(batch, part));) {
        if (part->kind != SL_RECEIVE) {
            sl_request_visit_needs(part, visitor);
            seen++;
        }
    }
    /* With nothing pending, its owner is about to go on. */
    if (seen == 0 || seen < batch->pending)
        visitor->visit(visitor, (struct sl_need){.kind = SL_NEED_UNKNOWN});
}

static bool abort_parts_of(const void *whole, sl_status why)
{
    bool are_aborted = true;
    for (struct sl_request *part = NULL; (part = next_part_of(whole, part));)
        are_aborted &= sl_request_abort(part, why);
    return are_aborted;
}

bool sl_batch_abort(struct sl_batch *batch, sl_status why)
{
    if (!batch->can_abort)
        return false;
    batch->is_aborted = true;
    batch->status = why;
    return abort_parts_of(batch, why);
}

bool sl_request_abort(struct sl_request *request, sl_status why)
{
    if (request->kind == SL_TASK)
        return request->task.batch && sl_batch_abort((struct sl_batch *)request->task.batch, why);
    if (request->kind == SL_EXCHANGE)
        return abort_parts_of(request, why);
    if (request->kind == SL_RECEIVE)
        sl_receive_abort(request, why);
    else if (request->kind != SL_RECEIPT)
        sl_send_abort(request, why);
    return true;
}

struct selection {
    bool (*matters)(const struct sl_request *request, const void *argument);
    const void *argument;
    const struct sl_request *passed; /* The last that needs no waiting for. */
};

/* Also true while the next to wait for is held up. */
static bool is_selection_over(void *argument)
{
    struct selection *selection = argument;
    for (const struct sl_request *request; (request = sl_next_pending_request(selection->passed));
         selection->passed = request)
        if (selection->matters(request, selection->argument))
            return sl_request_is_held_up(request);
    return true;
}

static void visit_selection_needs(void *selection, struct sl_need_visitor *visitor)
{
    if (!is_selection_over(selection))
        sl_request_visit_needs(sl_next_pending_request(((struct selection *)selection)->passed),
                               visitor);
}

sl_status sl_await_requests(bool (*matters)(const struct sl_request *request, const void *argument),
                            const void *argument)
{
    static const struct sl_await_class class = {.is_over = is_selection_over,
                                                .visit_needs = visit_selection_needs};
    struct selection selection = {matters, argument, NULL};
    for (;;) {
        sl_status status = is_selection_over(&selection) ? SL_OK : sl_await(&class, &selection);
        struct sl_request *next = sl_next_pending_request(selection.passed);
        if (status != SL_OK || !next)
            return status;
        if (matters(next, argument) && sl_request_is_held_up(next))
            sl_receive_abort(next, SL_ERR_PROC_FAILED);
    }
}
