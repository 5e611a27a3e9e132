#include "transport/udp/output.h"

#include "base/clock.h"
#include "base/counters.h"
#include "transport/udp/seal.h"

enum { BATCH_PACKETS = 2 * SL_TRAIN_PACKETS };

/* In bytes a round. A turn is charged in packets, which is what costs the host and the switches. */
static const int32_t WEIGHTS[] = {[SL_PRIORITY_LOW] = 16 * SL_KIB,
                                  [SL_PRIORITY_NORMAL] = 64 * SL_KIB,
                                  [SL_PRIORITY_HIGH] = 256 * SL_KIB};

static struct sl_drr turns = {.adaptive = true};

/* What one system call sends. Its packets are stamped as it is made, so it is kept short. */
static struct {
    int train_count, packet_count;
    size_t part_count, bytes;
    struct sl_train trains[SL_BATCH_TRAINS];
    struct {
        struct sl_udp_channel *channel;
        int first_packet, packet_count;
        int32_t bytes;
    } loads[SL_BATCH_TRAINS];
    struct sl_data_segment *packets[BATCH_PACKETS];
    struct iovec parts[2 * BATCH_PACKETS];
} batch;

int64_t sl_udp_stamp(int64_t now_ns)
{
    static int64_t last_ns;
    return last_ns = SL_MAX(now_ns, last_ns + 1);
}

void sl_udp_wake(struct sl_udp_channel *channel)
{
    if (!channel->sender.unsent && channel->sender.lost_count == 0)
        return;
    channel->turn.weight = WEIGHTS[channel->sender.priority];
    sl_drr_wake(&turns, &channel->turn);
}

void sl_udp_rest(struct sl_udp_channel *channel)
{
    sl_drr_rest(&turns, &channel->turn);
}

bool sl_udp_has_output(void)
{
    return turns.awake.first;
}

static void add_packet(struct sl_udp_channel *channel, struct sl_data_segment *segment,
                       int64_t now_ns)
{
    struct sl_packet_header *header = &segment->header;
    size_t body_bytes = sl_segment_body_bytes(segment);
    size_t lent_bytes = segment->loan ? body_bytes : 0;
    sl_count_up(SL_DATAGRAMS_RESENT, segment->tries > 0);
    sl_sender_emit(&channel->sender, segment, sl_udp_stamp(now_ns));
    header->acked = channel->receiver.delivered;
    header->from = sl_job.rank;
    header->kind = SL_PACKET_DATA;
    header->tag =
        sl_udp_tag(header, channel->peer, segment->data, sl_segment_body(segment), body_bytes);
    batch.packets[batch.packet_count++] = segment;
    batch.parts[batch.part_count++] =
        (struct iovec){header, SL_HEADER_BYTES + segment->bytes - lent_bytes};
    if (lent_bytes)
        batch.parts[batch.part_count++] = (struct iovec){(void *)segment->loan, lent_bytes};
}

static void add_train(struct sl_udp_channel *channel, struct sl_data_segment *first, int64_t now_ns)
{
    size_t first_part = batch.part_count;
    int first_packet = batch.packet_count, count = 0, bytes = 0;
    int most = SL_MIN(sl_udp_most_packets, BATCH_PACKETS - first_packet);
    for (struct sl_data_segment *segment = first;;) {
        add_packet(channel, segment, now_ns);
        bytes += SL_HEADER_BYTES + segment->bytes;
        if (++count == most || segment->bytes < first->bytes)
            break;
        segment = sl_sender_next(&channel->sender, now_ns);
        if (!segment || segment->bytes > first->bytes || segment->priority != first->priority ||
            bytes + SL_HEADER_BYTES + segment->bytes > SL_TRAIN_BYTES)
            break;
    }
    int index = batch.train_count++;
    batch.trains[index] =
        (struct sl_train){channel->address, &batch.parts[first_part], batch.part_count - first_part,
                          count > 1 ? SL_HEADER_BYTES + first->bytes : 0, first->priority};
    batch.loads[index].channel = channel;
    batch.loads[index].first_packet = first_packet;
    batch.loads[index].packet_count = count;
    batch.loads[index].bytes = bytes;
    batch.bytes += (size_t)bytes;
    sl_drr_charge(&channel->turn, count, bytes);
}

static void fill_batch(int64_t now_ns)
{
    batch.train_count = batch.packet_count = 0;
    batch.part_count = batch.bytes = 0;
    for (struct sl_drr_queue *turn;
         batch.train_count < SL_BATCH_TRAINS && batch.packet_count < BATCH_PACKETS &&
         batch.bytes < SL_TRAIN_BYTES / 2 && (turn = sl_drr_next(&turns));) {
        struct sl_udp_channel *channel = SL_CONTAINER_OF(turn, struct sl_udp_channel, turn);
        struct sl_data_segment *first = sl_sender_next(&channel->sender, now_ns);
        if (first)
            add_train(channel, first, now_ns);
        else
            sl_udp_review(channel, now_ns);
        if (!first || (!channel->sender.unsent && channel->sender.lost_count == 0))
            sl_udp_rest(channel);
    }
}

static void take_back(int train)
{
    struct sl_udp_channel *channel = batch.loads[train].channel;
    int count = batch.loads[train].packet_count;
    for (int i = 0; i < count; i++)
        sl_sender_take_back(&channel->sender, batch.packets[batch.loads[train].first_packet + i]);
    sl_drr_charge(&channel->turn, -count, -batch.loads[train].bytes);
    sl_udp_wake(channel);
}

bool sl_udp_flush(void)
{
    bool has_sent = false;
    while (turns.awake.first && (!sl_udp_is_full || sl_udp_has_space())) {
        int64_t now_ns = sl_now_ns();
        fill_batch(now_ns);
        int sent = sl_udp_send(batch.trains, batch.train_count);
        for (int i = 0; i < batch.train_count; i++) {
            if (i < sent)
                sl_receiver_note_ride(&batch.loads[i].channel->receiver);
            else
                take_back(i);
            sl_udp_review(batch.loads[i].channel, now_ns);
        }
        has_sent |= sent > 0;
    }
    return has_sent;
}

/* Returns false if the socket is full. */
static bool send_control(int peer, const union sl_address *to, struct sl_packet_header header,
                         const void *payload, size_t bytes)
{
    header.stamp_ns = sl_udp_stamp(sl_now_ns());
    header.from = sl_job.rank;
    header.tag = sl_udp_tag(&header, peer, NULL, payload, bytes);
    struct iovec parts[] = {{&header, sizeof header}, {(void *)payload, bytes}};
    struct sl_train train = {to, parts, bytes ? 2 : 1, 0, header.flags & SL_PACKET_PRIORITY};
    return sl_udp_send(&train, 1) == 1;
}

void sl_udp_ask(struct sl_udp_channel *channel, uint8_t flags, size_t packet_bytes)
{
    static const char padding[SL_LARGEST_PACKET_BYTES];
    const struct sl_link *oldest = channel->sender.segments.first;
    /* It must not pass what it asks about. */
    flags |= oldest ? SL_CONTAINER_OF(oldest, struct sl_data_segment, link)->priority
                    : SL_PRIORITY_NORMAL;
    struct sl_packet_header header = {
        .acked = channel->receiver.delivered, .kind = SL_PACKET_ASK, .flags = flags};
    send_control(channel->peer, channel->address, header, padding, packet_bytes - SL_HEADER_BYTES);
}

void sl_udp_probe_path(struct sl_udp_channel *channel, int64_t now_ns)
{
    uint16_t lengths[SL_MOST_PROBES];
    sl_udp_find_route(channel);
    for (int i = 0, count = sl_mtu_plan_probes(&channel->sender.mtu, now_ns, lengths); i < count;
         i++)
        sl_udp_ask(channel, 0, lengths[i]);
}

void sl_udp_say_bye(int peer)
{
    send_control(peer, &sl_udp_peers[peer].address,
                 (struct sl_packet_header){.kind = SL_PACKET_BYE, .flags = SL_PRIORITY_NORMAL},
                 NULL, 0);
}

static void acknowledge(struct sl_udp_channel *channel, int64_t now_ns)
{
    struct sl_ack ack;
    sl_receiver_write_ack(&channel->receiver, &sl_udp_intake, sl_now_ns(), &ack);
    ack.hears_casts = channel->cast_in.was_heard;
    channel->cast_in.was_heard = false;
    struct sl_packet_header header = {
        .acked = channel->receiver.delivered, .kind = SL_PACKET_ACK, .flags = channel->in.priority};
    if (!send_control(channel->peer, channel->address, header, &ack, sl_ack_bytes(&ack))) {
        channel->receiver.ack_at_ns = now_ns + SL_ACK_DELAY_NS;
        channel->receiver.is_urgent = true;
    }
}

static void tick(struct sl_udp_channel *channel, int64_t now_ns)
{
    if (sl_sender_tick(&channel->sender, now_ns)) {
        if (channel->search)
            sl_udp_search_further(channel, now_ns);
        sl_udp_ask(channel, 0, SL_HEADER_BYTES);
    }
}

void sl_udp_run_timers(int64_t now_ns, int64_t ack_by_ns, bool ticks)
{
    sl_udp_due_ns = SL_NEVER;
    for (struct sl_link *link = sl_udp_busy.first; link;) {
        struct sl_udp_channel *channel = SL_CONTAINER_OF(link, struct sl_udp_channel, busy_link);
        link = link->next;
        if (channel->receiver.ack_at_ns && channel->receiver.ack_at_ns <= ack_by_ns)
            acknowledge(channel, now_ns);
        if (ticks)
            tick(channel, now_ns);
        if (sl_sender_next(&channel->sender, now_ns))
            sl_udp_wake(channel);
        sl_udp_review(channel, now_ns);
    }
}
