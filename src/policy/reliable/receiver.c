#include "policy/reliable/receiver.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

struct early {
    struct sl_link link;
    uint64_t offset;
    size_t bytes, framed_bytes;
    char payload[];
};

static struct early *early_of(struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct early, link);
}

/* It may overlap what has been delivered, if its sender has had to shorten its packets. */
static void deliver(struct sl_receiver *receiver, const struct sl_intake *intake, uint64_t offset,
                    const char *payload, size_t framed_bytes, size_t bytes)
{
    size_t known = receiver->delivered - offset;
    if (known >= bytes)
        return;
    receiver->delivered = offset + bytes;
    intake->deliver(receiver, payload + known, framed_bytes - SL_MIN(known, framed_bytes),
                    bytes - known);
}

static void drop_first_early(struct sl_receiver *receiver, struct sl_intake *intake)
{
    struct early *early = early_of(receiver->early.first);
    sl_list_remove_first(&receiver->early);
    intake->early_bytes -= sizeof *early + early->bytes;
    free(early);
}

static void deliver_early(struct sl_receiver *receiver, struct sl_intake *intake)
{
    for (; receiver->early.first; drop_first_early(receiver, intake)) {
        const struct early *early = early_of(receiver->early.first);
        if (early->offset > receiver->delivered)
            return;
        deliver(receiver, intake, early->offset, early->payload, early->framed_bytes, early->bytes);
    }
}

/* Returns false if it is kept already, or there is no room. */
static bool keep(struct sl_receiver *receiver, struct sl_intake *intake,
                 const struct sl_packet *packet)
{
    uint64_t offset = packet->header.offset;
    size_t bytes = packet->payload_bytes;
    struct sl_link *previous = receiver->early.last;
    while (previous && early_of(previous)->offset > offset)
        previous = previous->previous;
    if ((previous && early_of(previous)->offset + early_of(previous)->bytes >= offset + bytes) ||
        offset - receiver->delivered > SL_LARGEST_GRANT_BYTES ||
        intake->early_bytes >= intake->most_early_bytes)
        return false;
    struct early *early = sl_alloc(sizeof *early + bytes);
    *early = (struct early){
        .offset = offset, .bytes = bytes, .framed_bytes = packet->header.framed_bytes};
    memcpy(early->payload, packet->payload, bytes);
    intake->early_bytes += sizeof *early + bytes;
    sl_list_insert_after(&receiver->early, previous, &early->link);
    return true;
}

static void note_demand(struct sl_receiver *receiver, struct sl_intake *intake, bool has_more)
{
    intake->askers += has_more - receiver->has_more;
    receiver->has_more = has_more;
}

void sl_receiver_owe_ack(struct sl_receiver *receiver, bool is_urgent, int64_t now_ns)
{
    receiver->is_urgent |= is_urgent;
    if (is_urgent)
        receiver->ack_at_ns = now_ns;
    else if (!receiver->ack_at_ns)
        receiver->ack_at_ns = now_ns + SL_ACK_DELAY_NS;
}

bool sl_receiver_take(struct sl_receiver *receiver, struct sl_intake *intake,
                      const struct sl_packet *packet, int64_t now_ns)
{
    const struct sl_packet_header *header = &packet->header;
    uint32_t bytes = (uint32_t)packet->payload_bytes;
    bool is_newest = header->stamp_ns > receiver->newest_stamp_ns;
    bool is_data =
        header->kind != SL_PACKET_ASK && bytes > 0 && header->offset + bytes > receiver->delivered;
    bool is_next = is_data && header->offset <= receiver->delivered;
    bool is_kept = is_data && !is_next && keep(receiver, intake, packet);
    if (!is_newest && !is_next && !is_kept)
        return false;
    if (is_newest) {
        receiver->newest_stamp_ns = header->stamp_ns;
        receiver->newest_arrived_ns = packet->arrived_ns;
    }
    if (header->kind == SL_PACKET_ASK)
        receiver->probe_bytes = SL_MAX(receiver->probe_bytes, SL_HEADER_BYTES + bytes);
    else if (is_newest)
        note_demand(receiver, intake, header->flags & SL_PACKET_HAS_MORE);
    receiver->marked_bytes += packet->mark >= SL_MARKED ? bytes : 0;
    receiver->validated_bytes += packet->mark == SL_VALIDATED ? bytes : 0;
    bool is_urgent = !is_next || receiver->early.first || packet->mark != SL_UNMARKED ||
                     header->flags & SL_PACKET_WANTS_ACK;
    /* The root of a cast hears from many, so they wait to be asked. */
    if (is_urgent || header->kind != SL_PACKET_CAST)
        sl_receiver_owe_ack(receiver, is_urgent, now_ns);
    if (is_next) {
        deliver(receiver, intake, header->offset, packet->payload, header->framed_bytes, bytes);
        deliver_early(receiver, intake);
    }
    return true;
}

static void list_ranges(const struct sl_receiver *receiver, struct sl_ack *ack)
{
    ack->range_count = 0;
    struct sl_byte_range *last = NULL;
    for (struct sl_link *link = receiver->early.first; link; link = link->next) {
        uint32_t start = (uint32_t)(early_of(link)->offset - receiver->delivered);
        uint32_t end = start + (uint32_t)early_of(link)->bytes;
        if (last && start <= last->end) {
            last->end = SL_MAX(last->end, end);
            continue;
        }
        if (ack->range_count == SL_MOST_RANGES)
            return;
        last = &ack->ranges[ack->range_count++];
        *last = (struct sl_byte_range){start, end};
    }
}

void sl_receiver_write_ack(struct sl_receiver *receiver, const struct sl_intake *intake,
                           int64_t now_ns, struct sl_ack *ack)
{
    int32_t share_bytes = intake->budget_bytes / (intake->askers + !receiver->has_more);
    ack->echo_ns = receiver->newest_stamp_ns;
    ack->delay_ns = (uint32_t)SL_MIN(now_ns - receiver->newest_arrived_ns, UINT32_MAX);
    ack->grant_bytes = (uint32_t)SL_MAX(SL_MIN(share_bytes, SL_LARGEST_GRANT_BYTES), 1);
    ack->marked_bytes = receiver->marked_bytes;
    ack->validated_bytes = receiver->validated_bytes;
    ack->probe_bytes = receiver->probe_bytes;
    ack->hears_casts = false;
    list_ranges(receiver, ack);
    receiver->marked_bytes = receiver->validated_bytes = receiver->probe_bytes = 0;
    receiver->ack_at_ns = 0;
    receiver->is_urgent = false;
}

void sl_receiver_clear(struct sl_receiver *receiver, struct sl_intake *intake)
{
    while (receiver->early.first)
        drop_first_early(receiver, intake);
    note_demand(receiver, intake, false);
    receiver->ack_at_ns = 0;
}
