#include "policy/reliable/packet.h"

#include <string.h>

/* No clock or stream gets this far, and sums of such numbers do not overflow. */
#define LIMIT (UINT64_C(1) << 62)

_Static_assert(SL_HEADER_BYTES == 40, "the header has no padding");

bool sl_packet_is_sound(const struct sl_packet *packet, int job_size)
{
    const struct sl_packet_header *header = &packet->header;
    return header->kind < SL_PACKET_KINDS && header->flags <= SL_PACKET_FLAGS &&
           header->from >= 0 && header->from < job_size &&
           ((uint64_t)header->stamp_ns | header->offset | header->acked) < LIMIT &&
           packet->payload_bytes <= SL_LARGEST_PACKET_BYTES - SL_HEADER_BYTES &&
           header->framed_bytes <= packet->payload_bytes &&
           (header->kind != SL_PACKET_DATA || packet->payload_bytes > 0);
}

bool sl_ack_decode(const struct sl_packet *packet, struct sl_ack *ack)
{
    if (packet->payload_bytes < offsetof(struct sl_ack, ranges) ||
        packet->payload_bytes > sizeof *ack)
        return false;
    memcpy(ack, packet->payload, packet->payload_bytes);
    if (sl_ack_bytes(ack) != packet->payload_bytes || (uint64_t)ack->echo_ns >= LIMIT ||
        ack->grant_bytes == 0 || ack->grant_bytes > SL_LARGEST_GRANT_BYTES)
        return false;
    for (uint32_t i = 0, end = 0; i < ack->range_count; end = ack->ranges[i++].end)
        if (ack->ranges[i].start <= end || ack->ranges[i].end <= ack->ranges[i].start)
            return false;
    return true;
}
