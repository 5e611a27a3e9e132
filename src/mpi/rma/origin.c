#include "mpi/rma/origin.h"

#include "base/memory.h"
#include "mpi/p2p/task.h"
#include "mpi/rma/map.h"
#include "stream/flow.h"
#include "stream/summons.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPERATIONS = 4096, MAP_PART = 4 };
_Static_assert(SL_FREE_PIECE_BYTES / MAP_PART >= SL_LEAST_MAP_ROOM, "any piece has room for a map");

struct operation {
    struct sl_link link, window_link;
    struct sl_access access;
    uint64_t number; /* In the window. */
    sl_count sent_bytes, received_bytes;
    bool is_sent, is_answered, was_refused;
    struct sl_request *task;
    char swap_data[2 * SL_WIDEST_INTEGER];
};

/* The operations to one target. One piece at a time is on its way out, and one reply on its way
 * in. As replies keep their order, any that comes is for the first operation. */
struct sl_rma_channel {
    struct sl_win *win;
    struct sl_target *target;
    struct sl_list operations;
    struct operation *unsent; /* The first that is not wholly sent. */
    uint32_t replies_due;
    bool is_sending, is_pumping, is_unconfirmed;
    struct sl_link unconfirmed_link;

    struct sl_parcel parcel;
    struct sl_piece piece;
    unsigned char *map;
    struct sl_sink sink;
    sl_count reply_bytes;
};

static struct operation *operation_of(struct sl_link *link)
{
    return link ? SL_CONTAINER_OF(link, struct operation, link) : NULL;
}

static void end_if_done(struct sl_rma_channel *channel, struct operation *operation)
{
    if (!operation->is_sent || !operation->is_answered)
        return;
    sl_list_remove(&channel->operations, &operation->link);
    sl_list_remove(&channel->win->operations.all, &operation->window_link);
    channel->win->operations.count--;
    sl_datatype_release(operation->access.target_type);
    sl_datatype_release(operation->access.source_type);
    sl_datatype_release(operation->access.result_type);
    if (operation->task) {
        operation->task->outcome.error = operation->was_refused ? SL_ERR_RMA_RANGE : SL_OK;
        sl_task_complete(operation->task);
    }
    free(operation);
    sl_engine_wake_sleepers();
}

/* The operation's next piece, which costs at most `allowance`. Sets the channel's map. */
static struct sl_piece cut_piece(struct sl_rma_channel *channel, size_t allowance)
{
    const struct sl_access *access = &channel->unsent->access;
    const struct sl_datatype *type = access->target_type, *element = access->update.element;
    sl_count skip = channel->unsent->sent_bytes;
    bool has_operands = skip < access->source_bytes;
    struct sl_piece piece = {.window = channel->target->index,
                             .offset = access->offset,
                             .bytes = (has_operands ? access->source_bytes : access->bytes) - skip,
                             .kind = (uint8_t)access->kind,
                             .op = has_operands ? (uint8_t)access->update.op->object.index
                                                : SL_OP_NO_OP,
                             .element = (uint8_t)element->object.index};
    size_t map_room = type->dense ? 0 : allowance / MAP_PART;
    if (!type->dense || !sl_piece_is_streamed(&piece)) {
        sl_count most = (sl_count)(allowance - map_room);
        piece.bytes = piece.bytes <= most ? piece.bytes : most - most % element->size;
    }
    if (type->dense) {
        piece.offset += type->true_lb + skip;
    } else {
        channel->map = sl_resize(channel->map, map_room, 1);
        piece.map_bytes =
            (uint32_t)sl_map_write(type, skip, &piece.bytes, element, channel->map, map_room);
    }
    return piece;
}

static void pack_piece(struct sl_body *body, size_t offset, void *chunk, size_t bytes)
{
    const struct sl_rma_channel *channel =
        SL_CONTAINER_OF(body, struct sl_rma_channel, parcel.message.body);
    const struct operation *operation = channel->unsent;
    size_t map_bytes = channel->piece.map_bytes, of_map = 0;
    if (offset < map_bytes) {
        of_map = SL_MIN(bytes, map_bytes - offset);
        memcpy(chunk, channel->map + offset, of_map);
    }
    sl_datatype_pack(operation->access.source_type, operation->access.source,
                     operation->sent_bytes + (sl_count)(offset + of_map) - (sl_count)map_bytes,
                     (char *)chunk + of_map, (sl_count)(bytes - of_map));
}

static struct sl_body body_of(const struct operation *operation, const struct sl_piece *piece)
{
    const struct sl_access *access = &operation->access;
    size_t data_bytes = operation->sent_bytes < access->source_bytes ? (size_t)piece->bytes : 0;
    if (access->kind == SL_SWAP)
        return (struct sl_body){(char *)operation->swap_data, 2 * data_bytes, NULL};
    if (piece->map_bytes > 0 || !access->source_type->dense)
        return (struct sl_body){NULL, piece->map_bytes + data_bytes, pack_piece};
    sl_count start = access->source_type->true_lb + operation->sent_bytes;
    return (struct sl_body){sl_displace(access->source, start), data_bytes, NULL};
}

static void pump(struct sl_rma_channel *channel);

static void note_sent(struct sl_parcel *parcel)
{
    struct sl_rma_channel *channel = SL_CONTAINER_OF(parcel, struct sl_rma_channel, parcel);
    struct operation *operation = channel->unsent;
    channel->is_sending = false;
    operation->sent_bytes += channel->piece.bytes;
    if (operation->sent_bytes == operation->access.bytes) {
        free(channel->map);
        channel->map = NULL;
        channel->unsent = operation_of(operation->link.next);
        operation->is_sent = true;
        end_if_done(channel, operation);
    }
    pump(channel);
}

/* Returns false if the piece must wait for a reply. */
static bool send_piece(struct sl_rma_channel *channel)
{
    int peer = channel->target->peer;
    size_t credit = sl_flow_allows(peer, 0) ? (size_t)sl_credits[peer].of[SL_PAYLOAD] : 0;
    struct sl_piece piece =
        cut_piece(channel, SL_MIN(SL_MAX(credit, SL_FREE_PIECE_BYTES), SL_MOST_PIECE_BYTES));
    bool has_reply = sl_has_reply(piece.kind);
    size_t cost = sl_piece_cost(&piece);
    piece.has_credit = (has_reply || cost > 0) && sl_flow_allows(peer, cost);
    if (piece.has_credit)
        sl_flow_spend(peer, cost);
    else if (has_reply && channel->replies_due > 0)
        return false;
    channel->replies_due += has_reply;
    channel->piece = piece;
    channel->is_sending = true;
    sl_parcel_address(&channel->parcel, SL_HANDLER_RMA_PIECE, &piece, sizeof piece,
                      body_of(channel->unsent, &piece), note_sent);
    sl_outbox_send(peer, &channel->parcel);
    return true;
}

/* A piece that goes at once comes back here through note_sent, which must not nest. */
static void pump(struct sl_rma_channel *channel)
{
    if (channel->is_pumping)
        return;
    channel->is_pumping = true;
    while (channel->unsent && !channel->is_sending && send_piece(channel))
        continue;
    channel->is_pumping = false;
}

static void unpack_reply(struct sl_body *body, size_t offset, void *chunk, size_t bytes)
{
    const struct sl_rma_channel *channel = SL_CONTAINER_OF(body, struct sl_rma_channel, sink.body);
    const struct operation *operation = operation_of(channel->operations.first);
    sl_datatype_unpack(operation->access.result_type, operation->access.result,
                       operation->received_bytes + (sl_count)offset, chunk, (sl_count)bytes);
}

static void note_replied(struct sl_sink *sink)
{
    struct sl_rma_channel *channel = SL_CONTAINER_OF(sink, struct sl_rma_channel, sink);
    struct operation *operation = operation_of(channel->operations.first);
    channel->replies_due--;
    operation->received_bytes += channel->reply_bytes;
    operation->is_answered = operation->received_bytes == operation->access.bytes;
    end_if_done(channel, operation);
    pump(channel);
}

struct sl_sink *sl_on_rma_reply(int peer, const void *head, const void *whole_body SL_UNUSED,
                                size_t body_bytes)
{
    const struct sl_reply *reply = head;
    struct sl_target *target;
    struct sl_win *win = sl_win_named(peer, reply->window, &target);
    struct sl_rma_channel *channel = target->channel;
    struct operation *operation = operation_of(channel->operations.first);
    if (reply->is_refusal) {
        win->refuser = sl_target_rank(win, target);
        win->refused_offset = reply->refused_offset;
        operation->was_refused |= (sl_count)body_bytes < reply->bytes;
    }
    const struct sl_datatype *type = operation->access.result_type;
    char *start = sl_displace(operation->access.result, type->true_lb + operation->received_bytes);
    channel->reply_bytes = reply->bytes;
    channel->sink =
        (struct sl_sink){{start, body_bytes, type->dense ? NULL : unpack_reply}, note_replied};
    if (body_bytes > 0)
        return &channel->sink;
    note_replied(&channel->sink);
    return NULL;
}

static void set_unconfirmed(struct sl_rma_channel *channel, bool is_unconfirmed)
{
    if (is_unconfirmed && !channel->is_unconfirmed)
        sl_list_append(&channel->win->unconfirmed, &channel->unconfirmed_link);
    else if (!is_unconfirmed && channel->is_unconfirmed)
        sl_list_remove(&channel->win->unconfirmed, &channel->unconfirmed_link);
    channel->is_unconfirmed = is_unconfirmed;
}

static void enqueue(struct sl_win *win, struct sl_target *target, const struct sl_access *access,
                    struct sl_request *task)
{
    if (!target->channel) {
        target->channel = sl_alloc(sizeof *target->channel);
        *target->channel = (struct sl_rma_channel){.win = win, .target = target};
    }
    struct sl_rma_channel *channel = target->channel;
    struct operation *operation = sl_alloc(sizeof *operation);
    *operation = (struct operation){.access = *access,
                                    .number = ++win->operations.issued,
                                    .is_answered = !sl_has_reply(access->kind),
                                    .task = task};
    if (access->kind == SL_SWAP) {
        memcpy(operation->swap_data, access->source, (size_t)access->bytes);
        memcpy(operation->swap_data + access->bytes, access->update.compare, (size_t)access->bytes);
    }
    sl_datatype_retain(access->target_type);
    sl_datatype_retain(access->source_type);
    sl_datatype_retain(access->result_type);
    sl_list_append(&channel->operations, &operation->link);
    sl_list_append(&win->operations.all, &operation->window_link);
    win->operations.count++;
    set_unconfirmed(channel, !sl_has_reply(access->kind));
    if (!channel->unsent)
        channel->unsent = operation;
    pump(channel);
}

static sl_status report_task(struct sl_request *task)
{
    if (task->outcome.error == SL_OK)
        return SL_OK;
    return sl_fail(SL_ERR_RMA_RANGE, "the target has not attached the memory that was asked for");
}

static bool has_room(void *win)
{
    return ((struct sl_win *)win)->operations.count <= MOST_OPERATIONS / 2;
}

void sl_origin_begin(struct sl_win *win, struct sl_target *target, const struct sl_access *access,
                     struct sl_request **request)
{
    static const struct sl_task_class class = {.report = report_task};
    if (win->operations.count >= MOST_OPERATIONS)
        sl_engine_wait(has_room, win);
    /* A rank that only sends reads its grants nowhere else. */
    else if (!sl_flow_allows(target->peer, (size_t)SL_MIN(access->bytes, SL_FREE_PIECE_BYTES)))
        sl_engine_catch_up();
    if (request) {
        *request = sl_task_new(&class, NULL, win->comm);
        sl_task_begin(*request);
    }
    enqueue(win, target, access, request ? *request : NULL);
}

void sl_origin_ask(struct sl_win *win, struct sl_target *target, enum sl_access_kind kind)
{
    struct sl_access access = {.kind = kind,
                               .update = {.op = SL_NO_OP, .element = SL_BYTE},
                               .target_type = SL_BYTE,
                               .source_type = SL_BYTE,
                               .result_type = SL_BYTE};
    enqueue(win, target, &access, NULL);
}

void sl_origin_confirm(struct sl_win *win, struct sl_target *target)
{
    if (target->channel && target->channel->is_unconfirmed)
        sl_origin_ask(win, target, SL_CONFIRM);
}

void sl_origin_confirm_all(struct sl_win *win)
{
    for (struct sl_link *link; (link = win->unconfirmed.first);)
        sl_origin_ask(win, SL_CONTAINER_OF(link, struct sl_rma_channel, unconfirmed_link)->target,
                      SL_CONFIRM);
}

bool sl_origin_wait(const struct sl_win *win, const struct sl_target *target)
{
    if (!target->channel || !target->channel->operations.first)
        return false;
    const struct sl_list *list = &target->channel->operations;
    uint64_t last = win->operations.issued;
    sl_summons_expect(target->peer);
    for (struct sl_waiter waiter = {0}; list->first && operation_of(list->first)->number <= last;)
        sl_engine_step(&waiter);
    sl_summons_forget(target->peer);
    return true;
}

void sl_origin_wait_all(const struct sl_win *win)
{
    const struct sl_list *list = &win->operations.all;
    uint64_t last = win->operations.issued;
    struct sl_waiter waiter = {0};
    while (list->first &&
           SL_CONTAINER_OF(list->first, struct operation, window_link)->number <= last)
        sl_engine_step(&waiter);
}

sl_status sl_origin_report(struct sl_win *win)
{
    int rank = win->refuser;
    if (SL_LIKELY(rank == SL_UNDEFINED))
        return SL_OK;
    win->refuser = SL_UNDEFINED;
    return sl_fail(SL_ERR_RMA_RANGE,
                   "rank %d refused an operation at %#" PRIx64
                   ", which reaches memory that it has not attached",
                   rank, (uint64_t)win->refused_offset);
}
