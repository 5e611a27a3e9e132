/* Amid a long body, the next train is likely to go on with it. It is then read with its payloads
 * aimed at their places in the body, which hold nothing yet. If it turns out to be anything else,
 * they are moved back to where they would have been. */
#include "transport/udp/receive.h"

#include "base/settings.h"
#include "transport/loss.h"
#include "transport/udp/cast.h"
#include "transport/udp/output.h"
#include "transport/udp/seal.h"

#include <string.h>

enum { BUFFER_BYTES = 64 * SL_KIB, READS_BEFORE_BATCHING = 4 };

static char buffers[SL_BATCH_TRAINS][BUFFER_BYTES];

static struct {
    int peer;
    size_t stride;      /* The length of its latest payloads of body. */
    int fruitful_reads; /* In a row, and of short packets. */
} latest;

static bool is_genuine(const struct sl_packet *packet)
{
    const struct sl_packet_header *header = &packet->header;
    if (!sl_packet_is_sound(packet, sl_job.size) || header->from == sl_job.rank ||
        sl_has_failed(header->from))
        return false;
    int to = header->kind == SL_PACKET_CAST ? SL_TO_GROUP : sl_job.rank;
    return header->tag == sl_udp_tag(header, to, packet->payload,
                                     packet->payload + header->framed_bytes,
                                     packet->payload_bytes - header->framed_bytes);
}

static void take_ack(struct sl_udp_channel *channel, const struct sl_packet *packet, int64_t now_ns)
{
    struct sl_ack ack;
    if (packet->header.stamp_ns <= channel->sender.ack.stamp_ns || !sl_ack_decode(packet, &ack))
        return;
    sl_sender_on_ack(&channel->sender, packet, &ack, now_ns);
    sl_udp_cast_on_ack(channel, ack.hears_casts);
}

static void take_data(struct sl_udp_channel *channel, const struct sl_packet *packet,
                      int64_t now_ns)
{
    const struct sl_packet_header *header = &packet->header;
    if (header->kind != SL_PACKET_CAST)
        sl_sender_on_acked(&channel->sender, header->acked, now_ns);
    if (!sl_receiver_take(&channel->receiver, &sl_udp_intake, packet, now_ns))
        return;
    channel->in.priority = SL_MIN(header->flags & SL_PACKET_PRIORITY, SL_PRIORITY_HIGH);
    if (SL_UNLIKELY(header->flags & SL_PACKET_JOIN))
        sl_udp_cast_join(channel, now_ns);
    if (header->kind != SL_PACKET_ASK && sl_missing_bytes(&channel->in.long_body) &&
        packet->payload_bytes > SL_SMALL_SEGMENT_BYTES) {
        latest.peer = channel->peer;
        latest.stride = packet->payload_bytes;
    }
}

/* A closed channel has acknowledged all that it had, and awaits nothing. */
static bool is_stale(const struct sl_udp_peer *peer, const struct sl_packet_header *header)
{
    return header->kind == SL_PACKET_ACK || header->kind == SL_PACKET_CAST ||
           header->stamp_ns <= peer->newest_stamp_ns;
}

static void take_packet(struct sl_packet *packet, const union sl_address *from, int64_t now_ns)
{
    if (!is_genuine(packet))
        return;
    const struct sl_packet_header *header = &packet->header;
    struct sl_udp_peer *peer = &sl_udp_peers[header->from];
    if (SL_UNLIKELY(header->kind == SL_PACKET_BYE)) {
        sl_udp_end_peer(header->from);
        return;
    }
    if (SL_UNLIKELY(!peer->channel) && is_stale(peer, header))
        return;
    struct sl_udp_channel *channel =
        peer->channel ? peer->channel : sl_udp_open_channel(header->from, from);
    if (SL_UNLIKELY(header->kind == SL_PACKET_CAST) &&
        !sl_udp_cast_translate(channel, packet, now_ns))
        return;
    if (SL_UNLIKELY(channel->search))
        sl_udp_end_search(channel, from);
    if (header->kind == SL_PACKET_ACK)
        take_ack(channel, packet, now_ns);
    else
        take_data(channel, packet, now_ns);
    sl_udp_wake(channel);
    sl_udp_review(channel, now_ns);
}

/* The payloads follow their headers in the buffer, unless they lie side by side at `placed`. */
static void take_train(const struct sl_landing *landing, const char *buffer, const char *placed,
                       int64_t now_ns)
{
    for (size_t at = 0, bytes; at < landing->bytes; at += bytes) {
        bytes = SL_MIN(landing->packet_bytes, landing->bytes - at);
        if (bytes < SL_HEADER_BYTES)
            return;
        struct sl_packet packet = {.payload = placed ? placed : buffer + at + SL_HEADER_BYTES,
                                   .payload_bytes = bytes - SL_HEADER_BYTES,
                                   .mark = landing->mark,
                                   .arrived_ns = landing->arrived_ns};
        memcpy(&packet.header, buffer + at, SL_HEADER_BYTES);
        take_packet(&packet, &landing->from, now_ns);
        placed = placed ? placed + packet.payload_bytes : NULL;
    }
}

struct aim {
    const struct sl_udp_channel *channel;
    char *place;
    size_t bytes, stride;
};

static bool take_aim(struct aim *aim)
{
    const struct sl_udp_channel *channel = sl_udp_peers[latest.peer].channel;
    if (!channel || !sl_missing_bytes(&channel->in.long_body) || !latest.stride ||
        channel->receiver.early.first || sl_settings.authenticate == SL_AUTHENTICATE_ALL)
        return false;
    size_t packets = SL_MIN(SL_TRAIN_BYTES / (SL_HEADER_BYTES + latest.stride), SL_TRAIN_PACKETS);
    size_t room = sl_deliver_room(&channel->in.long_body, &aim->place);
    aim->channel = channel;
    aim->stride = latest.stride;
    /* A train may end with a shorter packet. */
    aim->bytes = SL_MIN(room, SL_MIN((packets + 1) * aim->stride,
                                     SL_TRAIN_BYTES - (packets + 1) * SL_HEADER_BYTES));
    return room > 0;
}

static size_t lay_out(const struct aim *aim, char *buffer, struct iovec *parts)
{
    size_t count = 0, at = 0;
    for (size_t done = 0, bytes; done < aim->bytes; done += bytes) {
        bytes = SL_MIN(aim->stride, aim->bytes - done);
        parts[count++] = (struct iovec){buffer + at, SL_HEADER_BYTES};
        parts[count++] = (struct iovec){aim->place + done, bytes};
        at += SL_HEADER_BYTES + bytes;
    }
    parts[count++] = (struct iovec){buffer + at, BUFFER_BYTES - at};
    return count;
}

static bool is_on_target(const struct aim *aim, const struct sl_landing *landing,
                         const char *buffer)
{
    const struct sl_udp_channel *channel = aim->channel;
    size_t step = SL_HEADER_BYTES + aim->stride, done = 0;
    if (SL_MIN(step, landing->bytes) != SL_MIN(landing->packet_bytes, landing->bytes))
        return false;
    for (size_t at = 0; at < landing->bytes; at += step) {
        struct sl_packet_header header;
        if (landing->bytes - at <= SL_HEADER_BYTES)
            return false;
        memcpy(&header, buffer + at, sizeof header);
        bool is_cast = header.kind == SL_PACKET_CAST && header.cast == channel->cast_in.id;
        uint64_t offset = header.offset + (is_cast ? channel->cast_in.offset : 0);
        if ((header.kind != SL_PACKET_DATA && !is_cast) || header.from != channel->peer ||
            header.framed_bytes || offset != channel->receiver.delivered + done)
            return false;
        done += SL_MIN(step, landing->bytes - at) - SL_HEADER_BYTES;
    }
    return done <= aim->bytes;
}

static void move_back(const struct sl_landing *landing, char *buffer)
{
    for (size_t i = 0, at = 0; at < landing->bytes; at += landing->parts[i++].iov_len)
        if (i % 2 == 1)
            memcpy(buffer + at, landing->parts[i].iov_base,
                   SL_MIN(landing->parts[i].iov_len, landing->bytes - at));
}

static bool take_in_aimed(int fd, const struct aim *aim, int64_t *now_ns)
{
    struct iovec parts[2 * (SL_TRAIN_PACKETS + 1) + 1];
    struct sl_landing landing = {.parts = parts, .part_count = lay_out(aim, *buffers, parts)};
    if (sl_udp_receive(fd, &landing, 1, now_ns) == 0)
        return false;
    bool has_hit = is_on_target(aim, &landing, *buffers);
    if (!has_hit)
        move_back(&landing, *buffers);
    take_train(&landing, *buffers, has_hit ? aim->place : NULL, *now_ns);
    return true;
}

/* A batch would only delay a lone packet, and keep a long body from being aimed at. */
bool sl_udp_take_in(int fd, int64_t *now_ns)
{
    struct aim aim;
    if (take_aim(&aim))
        return take_in_aimed(fd, &aim, now_ns);
    struct iovec parts[SL_BATCH_TRAINS];
    struct sl_landing landings[SL_BATCH_TRAINS];
    bool batches = latest.fruitful_reads == READS_BEFORE_BATCHING;
    int count = batches ? SL_BATCH_TRAINS : 1;
    for (int i = 0; i < count; i++) {
        parts[i] = (struct iovec){buffers[i], BUFFER_BYTES};
        landings[i].parts = &parts[i];
        landings[i].part_count = 1;
    }
    count = sl_udp_receive(fd, landings, count, now_ns);
    for (int i = 0; i < count; i++)
        take_train(&landings[i], buffers[i], NULL, *now_ns);
    bool is_fruitful = count > (batches ? 1 : 0) &&
                       landings[count - 1].bytes <= SL_LARGEST_PACKET_BYTES && !latest.stride;
    latest.fruitful_reads =
        is_fruitful ? SL_MIN(latest.fruitful_reads + 1, READS_BEFORE_BATCHING) : 0;
    if (count > 0 && !take_aim(&aim))
        latest.stride = 0;
    return count > 0;
}
