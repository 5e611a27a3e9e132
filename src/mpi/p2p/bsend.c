/* Buffered sends: a packed copy in an attached buffer goes as a standard send of its own.
 *
 * The program's request is a task that is done at once. It keeps that send, so as to cancel it. */
#include "base/memory.h"
#include "mpi/p2p/attached.h"
#include "mpi/p2p/send.h"
#include "mpi/p2p/task.h"

#include <stdlib.h>

struct buffered {
    const void *buffer;
    sl_count count;
    struct sl_datatype *type;
    int dest, tag;
    struct sl_request *send; /* Its owner is the task. NULL until the first start. */
};

/* Runs again if the send is cancelled after it was done. */
static void note_send_done(struct sl_request *send)
{
    if (send->buffer)
        sl_attached_give_back(send->buffer);
    send->buffer = NULL;
    struct sl_request *task = send->owner;
    if (!task) {
        sl_request_destroy(send);
    } else if (sl_request_is_pending(task)) {
        task->outcome.cancelled = send->outcome.cancelled;
        sl_task_complete(task);
    }
}

static void let_go(struct sl_request *send)
{
    if (send && sl_request_is_pending(send))
        send->owner = NULL;
    else if (send)
        sl_request_destroy(send);
}

/* With no task, the send frees itself. */
static sl_status send_copy(struct buffered *message, struct sl_comm *comm, struct sl_request *task)
{
    sl_count bytes = message->count * message->type->size;
    void *copy = NULL;
    if (message->dest != SL_PROC_NULL) {
        int peer = sl_group_peer(comm->remote, message->dest);
        sl_status fault = sl_fault_of(comm, comm->context, peer);
        if (fault != SL_OK)
            return sl_fail_for_fault(fault, comm, peer);
        sl_status status = sl_attached_take(comm, (size_t)bytes, &copy);
        if (status != SL_OK)
            return status;
        sl_datatype_pack(message->type, message->buffer, 0, copy, bytes);
    }
    let_go(message->send);
    message->send =
        sl_send_new(SL_STANDARD_SEND, copy, bytes, SL_BYTE, message->dest, message->tag, comm);
    sl_send_begin(message->send);
    sl_request_leave_to_agent(message->send);
    sl_request_hand_over(message->send, note_send_done, task);
    return SL_OK;
}

static sl_status start(struct sl_request *task)
{
    sl_status status = send_copy(task->task.state, task->comm, task);
    if (status == SL_OK) {
        sl_task_begin(task);
        sl_task_complete(task);
    }
    return status;
}

static sl_status cancel(struct sl_request *task)
{
    struct sl_request *send = ((struct buffered *)task->task.state)->send;
    sl_send_cancel(send);
    task->outcome.cancelled = send->outcome.cancelled;
    if (sl_request_is_pending(send))
        task->state = SL_MOVING;
    return SL_OK;
}

static sl_status destroy(struct sl_request *task)
{
    struct buffered *message = task->task.state;
    let_go(message->send);
    sl_datatype_release(message->type);
    free(message);
    return SL_OK;
}

sl_status sl_bsend(const void *buffer, sl_count count, struct sl_datatype *type, int dest, int tag,
                   struct sl_comm *comm)
{
    return send_copy(&(struct buffered){buffer, count, type, dest, tag, NULL}, comm, NULL);
}

sl_status sl_bsend_init(const void *buffer, sl_count count, struct sl_datatype *type, int dest,
                        int tag, struct sl_comm *comm, struct sl_request **request)
{
    static const struct sl_task_class class = {
        .start = start, .cancel = cancel, .destroy = destroy};
    struct buffered *message = sl_alloc(sizeof *message);
    *message = (struct buffered){buffer, count, type, dest, tag, NULL};
    sl_datatype_retain(type);
    *request = sl_task_new(&class, message, comm);
    return SL_OK;
}

sl_status sl_ibsend(const void *buffer, sl_count count, struct sl_datatype *type, int dest, int tag,
                    struct sl_comm *comm, struct sl_request **request)
{
    struct sl_request *task;
    sl_bsend_init(buffer, count, type, dest, tag, comm, &task);
    task->persistent = false;
    sl_status status = start(task);
    if (status == SL_OK)
        *request = task;
    else
        sl_task_destroy(task);
    return status;
}
