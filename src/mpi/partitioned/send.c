/* The sender's side. One piece is on its way at a time, so that neighbouring partitions which
 * become ready meanwhile, or before the receive has started, go together. */
#include "base/traffic.h"
#include "mpi/blame/blame.h"
#include "mpi/partitioned/partitioned.h"
#include "mpi/partitioned/transfer.h"

#include <stdlib.h>
#include <string.h>

/* Partitions are joined up to this length, since none of them arrives before the last does. */
enum { JOINED_BYTES = 256 * SL_KIB };

struct sender {
    struct sl_partitions partitions;
    struct sl_key key;
    uint32_t receive;
    size_t wanted_bytes;
    unsigned clearances; /* Starts of the receive that no round has finished serving. */

    struct sl_parcel parcel;
    size_t parcel_offset;
    bool has_parcel_out, is_pumping;

    int ready_count, sent_count;
    bool *is_ready;
    int order[]; /* The ready partitions, as they became so. */
};

static void pump(struct sender *sender);

static void pack(struct sl_body *body, size_t offset, void *chunk, size_t bytes)
{
    const struct sender *sender = SL_CONTAINER_OF(body, struct sender, parcel.message.body);
    const struct sl_request *task = sender->partitions.task;
    sl_datatype_pack(task->type, task->buffer, (sl_count)(sender->parcel_offset + offset), chunk,
                     (sl_count)bytes);
}

static void note_piece_sent(struct sl_parcel *parcel)
{
    struct sender *sender = SL_CONTAINER_OF(parcel, struct sender, parcel);
    sender->has_parcel_out = false;
    if (!sender->is_pumping)
        pump(sender);
}

static void send_next_piece(struct sender *sender)
{
    size_t bytes_each = sender->partitions.bytes_each;
    int first = sender->order[sender->sent_count++], end = first + 1;
    for (; sender->sent_count < sender->ready_count && sender->order[sender->sent_count] == end &&
           (size_t)(end + 1 - first) * bytes_each <= JOINED_BYTES;
         end++)
        sender->sent_count++;

    size_t offset = (size_t)first * bytes_each;
    size_t stop = SL_MIN((size_t)end * bytes_each, sender->wanted_bytes);
    if (offset >= stop)
        return;
    const struct sl_request *task = sender->partitions.task;
    struct sl_piece_head head = {sender->receive, offset};
    sender->parcel_offset = offset;
    sender->has_parcel_out = true;
    sl_parcel_address(&sender->parcel, SL_HANDLER_PIECE, &head, sizeof head,
                      sl_piece_body(task, offset, stop - offset, pack), note_piece_sent);
    sl_traffic_count(task->peer, stop - offset);
    sl_outbox_send(task->peer, &sender->parcel);
}

static void end_round(struct sender *sender)
{
    struct sl_request *task = sender->partitions.task;
    struct sl_piece_head head = {.receive = sender->receive};
    if (sender->wanted_bytes == 0 && task->peer != SL_PROC_NULL)
        sl_outbox_send_note(task->peer, SL_HANDLER_PIECE, &head, sizeof head);
    sender->clearances--;
    sl_task_complete(task);
}

/* Sends what can go, and ends the round after its last piece. */
static void pump(struct sender *sender)
{
    if (sender->clearances == 0 || !sl_request_is_pending(sender->partitions.task))
        return;
    sender->is_pumping = true;
    while (!sender->has_parcel_out && sender->sent_count < sender->ready_count)
        send_next_piece(sender);
    sender->is_pumping = false;
    if (!sender->has_parcel_out && sender->sent_count == sender->partitions.count)
        end_round(sender);
}

static sl_status start(struct sl_request *task)
{
    struct sender *sender = task->task.state;
    sender->ready_count = sender->sent_count = 0;
    memset(sender->is_ready, 0, (size_t)sender->partitions.count);
    if (task->peer == SL_PROC_NULL)
        sender->clearances++;
    sl_task_begin(task);
    pump(sender);
    sl_request_leave_to_agent(task);
    return SL_OK;
}

static sl_status destroy(struct sl_request *task)
{
    free(task->task.state);
    return SL_OK;
}

static const struct sl_task_class class = {.start = start,
                                           .destroy = destroy,
                                           .visit_needs = sl_partitions_visit_needs,
                                           .unfreeable = "a partitioned send"};

/* A receive may be started once more than its send is, and find that freed. */
SL_NOTE_HANDLER(sl_on_clear)
{
    const struct sl_handshake *clearance = head;
    struct sl_request *task = sl_table_find(&sl_requests, clearance->send);
    if (!task || !sl_request_is_task_of(task, &class) || task->peer != peer)
        return NULL;
    struct sender *sender = task->task.state;
    if (sl_keys_are_equal(sender->key, clearance->key)) {
        sender->receive = clearance->receive;
        sender->wanted_bytes = clearance->bytes;
        sender->clearances++;
        pump(sender);
    }
    return NULL;
}

sl_status sl_psend_init(const void *buffer, int partitions, sl_count count,
                        struct sl_datatype *type, int dest, int tag, struct sl_comm *comm,
                        const struct sl_info *info SL_UNUSED, struct sl_request **request)
{
    struct sender *sender =
        calloc(1, sizeof *sender + (size_t)partitions * (sizeof(int) + sizeof(bool)));
    if (!sender)
        return sl_partitions_fail_no_memory(partitions);
    sl_status status = sl_partitions_open(&sender->partitions, &class, sender, buffer, partitions,
                                          count, type, dest, comm);
    if (status != SL_OK) {
        free(sender);
        return status;
    }
    sender->is_ready = (bool *)(sender->order + partitions);
    sender->key = (struct sl_key){comm->context, comm->rank, tag};
    struct sl_request *task = sender->partitions.task;
    struct sl_handshake introduction = {sender->key, task->object.index, 0, task->bytes};
    if (dest != SL_PROC_NULL)
        sl_outbox_send_note(task->peer, SL_HANDLER_INTRODUCE, &introduction, sizeof introduction);
    *request = task;
    return SL_OK;
}

static sl_status mark(struct sender *sender, int partition)
{
    sl_status status = sl_partitions_check(&sender->partitions, partition);
    if (status != SL_OK)
        return status;
    if (sender->is_ready[partition]) {
        sl_blame(sender->partitions.task->comm);
        return sl_fail(SL_ERR_ARG, "partition %d has been marked ready already", partition);
    }
    sender->is_ready[partition] = true;
    sender->order[sender->ready_count++] = partition;
    return SL_OK;
}

/* Marks the partitions in the list or, with none, those from `lowest` on. */
static sl_status mark_all(struct sl_request *task, sl_count count, const int *list, int lowest)
{
    if (!sl_request_is_task_of(task, &class) || task->state == SL_INACTIVE) {
        sl_request_blame(task);
        return sl_fail(SL_ERR_REQUEST,
                       "the request is not a partitioned send that has been started");
    }
    struct sender *sender = task->task.state;
    int ready_before = sender->ready_count;
    for (int i = 0; i < count; i++) {
        sl_status status = mark(sender, list ? list[i] : lowest + i);
        if (status != SL_OK) {
            while (sender->ready_count > ready_before)
                sender->is_ready[sender->order[--sender->ready_count]] = false;
            return status;
        }
    }
    pump(sender);
    /* What holds these up may be over: the clearance has come, or there is space again. */
    if (sender->clearances == 0 || sender->has_parcel_out)
        sl_engine_catch_up();
    return SL_OK;
}

sl_status sl_pready(int partition, struct sl_request *request)
{
    return mark_all(request, 1, NULL, partition);
}

sl_status sl_pready_range(int lowest, int highest, struct sl_request *request)
{
    if (lowest > highest) {
        sl_request_blame(request);
        return sl_fail(SL_ERR_ARG, "partition_low is %d, which is above partition_high, %d", lowest,
                       highest);
    }
    return mark_all(request, (sl_count)highest - lowest + 1, NULL, lowest);
}

sl_status sl_pready_list(int count, const int *partitions, struct sl_request *request)
{
    return mark_all(request, count, partitions, 0);
}
