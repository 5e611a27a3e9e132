/* The receiver's side: it does the matching, and counts the bytes that land in each partition. */
#include "base/memory.h"
#include "mpi/partitioned/partitioned.h"
#include "mpi/partitioned/transfer.h"

#include <stdlib.h>
#include <string.h>

/* An init of either side that awaits the other's. */
struct single {
    struct sl_entry entry;
    struct sl_handshake introduction; /* Of a send. */
    struct receiver *receiver;        /* NULL once it is freed, though it keeps its turn. */
};

struct receiver {
    struct sl_partitions partitions;
    struct single *single; /* NULL once it is matched. */
    struct sl_handshake introduction;
    size_t missing_bytes;
    size_t arrived_bytes[]; /* In each partition. */
};

struct piece {
    struct sl_sink sink;
    struct receiver *receiver;
    size_t offset;
};

static struct sl_queue single_sends, single_receives;

static size_t expected_bytes(const struct receiver *receiver)
{
    return SL_MIN(receiver->introduction.bytes, receiver->partitions.task->bytes);
}

/* Asks for a round, once the receive is both started and matched. */
static void clear(struct receiver *receiver)
{
    struct sl_request *task = receiver->partitions.task;
    if (receiver->single || !sl_request_is_pending(task))
        return;
    struct sl_handshake clearance = receiver->introduction;
    clearance.receive = task->object.index;
    clearance.bytes = receiver->missing_bytes = expected_bytes(receiver);
    task->outcome = (struct sl_outcome){.bytes = (sl_count)clearance.bytes,
                                        .source = clearance.key.source,
                                        .tag = clearance.key.tag};
    sl_outbox_send_urgent(task->peer, SL_HANDLER_CLEAR, &clearance, sizeof clearance);
}

static sl_status start(struct sl_request *task)
{
    struct receiver *receiver = task->task.state;
    memset(receiver->arrived_bytes, 0, (size_t)receiver->partitions.count * sizeof(size_t));
    sl_task_begin(task);
    if (task->peer == SL_PROC_NULL) {
        task->outcome = SL_PROC_NULL_OUTCOME;
        sl_task_complete(task);
    }
    clear(receiver);
    sl_request_leave_to_agent(task);
    return SL_OK;
}

static sl_status report(struct sl_request *task)
{
    const struct receiver *receiver = task->task.state;
    if (receiver->introduction.bytes <= task->bytes)
        return SL_OK;
    return sl_fail(SL_ERR_TRUNCATE,
                   "the partitions from rank %d with tag %d have %zu bytes, and the buffer has "
                   "room for %zu",
                   task->outcome.source, task->outcome.tag, (size_t)receiver->introduction.bytes,
                   task->bytes);
}

static sl_status destroy(struct sl_request *task)
{
    struct receiver *receiver = task->task.state;
    if (receiver->single)
        receiver->single->receiver = NULL;
    free(receiver);
    return SL_OK;
}

static const struct sl_task_class class = {.start = start,
                                           .report = report,
                                           .destroy = destroy,
                                           .visit_needs = sl_partitions_visit_needs,
                                           .unfreeable = "a partitioned receive"};

static struct single *add_single(struct sl_queue *queue, struct sl_key key)
{
    struct single *single = sl_alloc_zeroed(1, sizeof *single);
    single->entry.key = key;
    sl_queue_append(queue, &single->entry);
    return single;
}

/* The oldest with this key, for the caller to free, or NULL. */
static struct single *take_single(struct sl_queue *queue, struct sl_key key)
{
    struct sl_entry *entry = sl_queue_find_exact(queue, key);
    if (!entry)
        return NULL;
    sl_queue_remove(queue, entry);
    return SL_CONTAINER_OF(entry, struct single, entry);
}

static void seek_send(struct receiver *receiver, struct sl_key key)
{
    struct single *send = take_single(&single_sends, key);
    if (send) {
        receiver->introduction = send->introduction;
        free(send);
    } else {
        receiver->single = add_single(&single_receives, key);
        receiver->single->receiver = receiver;
    }
}

SL_NOTE_HANDLER(sl_on_introduce)
{
    const struct sl_handshake *introduction = head;
    struct single *receive = take_single(&single_receives, introduction->key);
    if (!receive) {
        add_single(&single_sends, introduction->key)->introduction = *introduction;
    } else if (receive->receiver) {
        receive->receiver->introduction = *introduction;
        receive->receiver->single = NULL;
        clear(receive->receiver);
    }
    free(receive);
    return NULL;
}

sl_status sl_precv_init(void *buffer, int partitions, sl_count count, struct sl_datatype *type,
                        int source, int tag, struct sl_comm *comm,
                        const struct sl_info *info SL_UNUSED, struct sl_request **request)
{
    struct receiver *receiver = calloc(1, sizeof *receiver + (size_t)partitions * sizeof(size_t));
    if (!receiver)
        return sl_partitions_fail_no_memory(partitions);
    sl_status status = sl_partitions_open(&receiver->partitions, &class, receiver, buffer,
                                          partitions, count, type, source, comm);
    if (status != SL_OK) {
        free(receiver);
        return status;
    }
    if (source != SL_PROC_NULL)
        seek_send(receiver, (struct sl_key){comm->context, source, tag});
    *request = receiver->partitions.task;
    return SL_OK;
}

static void count_in(struct receiver *receiver, size_t offset, size_t bytes)
{
    size_t bytes_each = receiver->partitions.bytes_each, end = offset + bytes;
    for (size_t i = offset / bytes_each; i * bytes_each < end; i++)
        receiver->arrived_bytes[i] +=
            SL_MIN(end, (i + 1) * bytes_each) - SL_MAX(offset, i * bytes_each);
    receiver->missing_bytes -= bytes;
    if (receiver->missing_bytes == 0)
        sl_task_complete(receiver->partitions.task);
}

static void unpack(struct sl_body *body, size_t offset, void *chunk, size_t bytes)
{
    const struct piece *piece = SL_CONTAINER_OF(body, struct piece, sink.body);
    const struct sl_request *task = piece->receiver->partitions.task;
    sl_datatype_unpack(task->type, task->buffer, (sl_count)(piece->offset + offset), chunk,
                       (sl_count)bytes);
}

static void note_piece_here(struct sl_sink *sink)
{
    struct piece *piece = SL_CONTAINER_OF(sink, struct piece, sink);
    count_in(piece->receiver, piece->offset, sink->body.bytes);
    free(piece);
}

struct sl_sink *sl_on_partition(int peer, const void *head, const void *whole_body,
                                size_t body_bytes)
{
    const struct sl_piece_head *place = head;
    struct sl_request *task = sl_request_named(peer, (uint32_t)place->receive);
    if (body_bytes == 0) {
        sl_task_complete(task);
        return NULL;
    }
    if (whole_body) {
        sl_datatype_unpack(task->type, task->buffer, (sl_count)place->offset, whole_body,
                           (sl_count)body_bytes);
        count_in(task->task.state, place->offset, body_bytes);
        return NULL;
    }
    struct piece *piece = sl_alloc(sizeof *piece);
    *piece =
        (struct piece){{sl_piece_body(task, place->offset, body_bytes, unpack), note_piece_here},
                       task->task.state,
                       place->offset};
    return &piece->sink;
}

struct question {
    const struct sl_request *task;
    size_t partition;
};

/* A partition that is empty, or that a short send leaves unfilled, arrives when the round ends. */
static bool has_come(void *argument)
{
    const struct question *question = argument;
    const struct sl_request *task = question->task;
    if (!sl_request_is_pending(task))
        return true;
    const struct receiver *receiver = task->task.state;
    size_t arrived_bytes = receiver->arrived_bytes[question->partition];
    return arrived_bytes > 0 && arrived_bytes == receiver->partitions.bytes_each;
}

sl_status sl_parrived(struct sl_request *request, int partition, int *has_arrived)
{
    if (!request) {
        *has_arrived = true;
        return SL_OK;
    }
    if (!sl_request_is_task_of(request, &class)) {
        sl_request_blame(request);
        return sl_fail(SL_ERR_REQUEST, "the request is not a partitioned receive");
    }
    const struct receiver *receiver = request->task.state;
    sl_status status = sl_partitions_check(&receiver->partitions, partition);
    if (status == SL_OK)
        *has_arrived = sl_engine_test(has_come, &(struct question){request, (size_t)partition});
    return status;
}

static void free_singles(struct sl_queue *queue)
{
    for (uint32_t place = queue->first; place < queue->end; place++)
        if (queue->entries[place])
            free(SL_CONTAINER_OF(queue->entries[place], struct single, entry));
    sl_queue_clear(queue);
}

void sl_partitioned_receives_stop(void)
{
    free_singles(&single_sends);
    free_singles(&single_receives);
}
