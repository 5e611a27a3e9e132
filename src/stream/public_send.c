/* Sending a public stream's messages. */
#include "stream/public.h"

#include "base/copy.h"
#include "boot/boot.h"
#include "sluice.h"
#include "stream/engine.h"
#include "stream/flow.h"
#include "transport/loss.h"

struct cursor {
    const sluice_piece *piece;
    size_t offset;
};

/* A message on its way out. Its packets are filled in order, so a cursor finds their bytes. */
struct sending {
    struct sl_parcel parcel;
    int peer;
    bool in_flight;
    struct cursor next, packet_start;
    size_t gathered_bytes; /* Of the packet. */
};

/* Keeps two threads from mixing the packets of their messages. */
static bool is_sending;

/* Copies the bytes that it passes, unless `to` is NULL. */
static void advance(struct cursor *cursor, char *to, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        size_t part = SL_MIN(bytes - done, cursor->piece->bytes - cursor->offset);
        if (part == 0) {
            *cursor = (struct cursor){cursor->piece + 1, 0};
            continue;
        }
        if (to)
            sl_copy(to + done, (const char *)cursor->piece->start + cursor->offset, part);
        cursor->offset += part;
        done += part;
    }
}

static void gather(struct sl_body *body, size_t offset, void *chunk, size_t bytes)
{
    struct sending *sending = SL_CONTAINER_OF(body, struct sending, parcel.message.body);
    if (offset != sending->gathered_bytes) {
        sending->next = sending->packet_start;
        advance(&sending->next, NULL, offset);
    }
    advance(&sending->next, chunk, bytes);
    sending->gathered_bytes = offset + bytes;
}

/* The next packet's body, which is one run of memory if it lies within one piece. */
static struct sl_body next_body(struct sending *sending, size_t bytes)
{
    struct cursor *next = &sending->next;
    if (bytes == 0)
        return (struct sl_body){0};
    if (bytes > next->piece->bytes - next->offset) {
        sending->packet_start = *next;
        sending->gathered_bytes = 0;
        return (struct sl_body){.bytes = bytes, .move = gather};
    }
    char *start = (char *)next->piece->start + next->offset;
    next->offset += bytes;
    return (struct sl_body){.start = start, .bytes = bytes};
}

static void note_sent(struct sl_parcel *parcel)
{
    SL_CONTAINER_OF(parcel, struct sending, parcel)->in_flight = false;
}

static bool has_gone(void *sending)
{
    return !((struct sending *)sending)->in_flight;
}

static bool has_credit(void *sending)
{
    int peer = ((struct sending *)sending)->peer;
    return sl_flow_allows(peer, 1) || sl_has_failed(peer);
}

static bool is_free(void *unused SL_UNUSED)
{
    return !is_sending;
}

static void send_packets(struct sending *sending, const struct sl_packet_head *head)
{
    size_t left = head->message_bytes;
    do {
        if (!has_credit(sending)) {
            sl_traffic_hold(sending->peer);
            sl_public_extract_until(has_credit, sending);
            sl_traffic_release(sending->peer);
        }
        if (sl_has_failed(sending->peer))
            return;
        size_t credit = (size_t)sl_credits[sending->peer].of[SL_PAYLOAD];
        size_t bytes = SL_MIN(left, SL_MIN(credit, SL_PACKET_BYTES));
        sl_flow_spend(sending->peer, bytes);
        sl_traffic_count(sending->peer, bytes);
        sl_parcel_address(&sending->parcel, SL_HANDLER_PUBLIC, head, sizeof *head,
                          next_body(sending, bytes), note_sent);
        sending->in_flight = true;
        sl_outbox_send(sending->peer, &sending->parcel);
        if (sending->in_flight)
            sl_public_extract_until(has_gone, sending);
        left -= bytes;
    } while (left > 0);
}

static sl_status measure(const sluice_piece *pieces, int piece_count, uint64_t *total)
{
    if (piece_count < 0 || (!pieces && piece_count > 0))
        return sl_fail(SL_ERR_ARG, "sluice_send: pieces is %p and piece_count is %d",
                       (const void *)pieces, piece_count);
    for (int i = 0; i < piece_count; i++)
        if ((!pieces[i].start && pieces[i].bytes) ||
            __builtin_add_overflow(*total, pieces[i].bytes, total))
            return sl_fail(SL_ERR_BUFFER, "sluice_send: piece %d is %zu bytes at %p", i,
                           pieces[i].bytes, pieces[i].start);
    return SL_OK;
}

static sl_status send_message(int rank, int channel, const sluice_piece *pieces, int piece_count)
{
    sl_status status = sl_public_check_call("sluice_send");
    if (status != SL_OK)
        return status;
    if (rank < 0 || rank >= sl_job.size)
        return sl_fail(SL_ERR_RANK, "sluice_send: rank is %d, in a job of %d", rank, sl_job.size);
    if (channel < 0 || channel >= SLUICE_CHANNELS)
        return sl_fail(SL_ERR_ARG, "sluice_send: channel is %d, not from 0 to %d", channel,
                       SLUICE_CHANNELS - 1);
    struct sl_packet_head head = {.channel = (uint64_t)channel};
    status = measure(pieces, piece_count, &head.message_bytes);
    if (status != SL_OK)
        return status;

    sl_engine_wait(is_free, NULL);
    is_sending = true;
    send_packets(&(struct sending){.peer = rank, .next.piece = pieces}, &head);
    is_sending = false;
    sl_engine_wake_sleepers();
    if (sl_has_failed(rank))
        return sl_fail(SL_ERR_PROC_FAILED, "sluice_send: rank %d has failed", rank);
    return SL_OK;
}

SL_EXPORT int sluice_send(int rank, int channel, const sluice_piece *pieces, int piece_count)
{
    sl_engine_enter();
    sl_status status = send_message(rank, channel, pieces, piece_count);
    sl_engine_leave();
    return status == SL_OK ? SLUICE_SUCCESS : SLUICE_FAILURE;
}

SL_EXPORT const char *sluice_failure(void)
{
    return sl_failure_text();
}
