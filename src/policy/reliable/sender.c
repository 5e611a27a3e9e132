#include "policy/reliable/sender.h"

#include "base/clock.h"
#include "base/compiler.h"
#include "base/copy.h"

enum {
    LEAST_COST_BYTES = 256, /* A short packet takes room in queues too. */
    FIRST_RTT_NS = 100 * SL_NS_PER_US,
    QUEUING_NS = 100 * SL_NS_PER_US,
    LEAST_TIMEOUT_NS = 4 * SL_ACK_DELAY_NS,
    LONGEST_TIMEOUT_NS = SL_NS_PER_S / 4,
    MOST_DOUBLINGS = 12,
    LEAST_REORDER_NS = 10 * SL_NS_PER_US,
    MOST_REORDER_NS = 2 * SL_NS_PER_MS,
    PACE_SLACK_NS = 50 * SL_NS_PER_US, /* A sleep ends about this late. */
    GRANT_LIFE_NS = SL_NS_PER_MS,      /* Of one that is not used. */
    TRIES_BEFORE_SHRINKING = 4,
    ACKS_PER_WINDOW = 4,
    MVCM_RADIX = 4,
    MVCM_MOST_SLOTS = 64,
};

static struct sl_data_segment *segment_of(struct sl_link *link)
{
    return link ? SL_CONTAINER_OF(link, struct sl_data_segment, link) : NULL;
}

static int32_t cost_of(const struct sl_data_segment *segment)
{
    return SL_MAX(segment->bytes, LEAST_COST_BYTES);
}

static uint64_t end_of(const struct sl_data_segment *segment)
{
    return segment->header.offset + segment->bytes;
}

void sl_sender_open(struct sl_sender *sender, const struct sl_sender_terms *terms, int64_t now_ns)
{
    *sender = (struct sl_sender){
        .acked = terms->offset,
        .end = terms->offset,
        .grant_bytes = SL_UNSCHEDULED_BYTES,
        .has_rtt = terms->base_rtt_ns > 0,
        .rtt_ns = FIRST_RTT_NS,
        .rtt_spread_ns = FIRST_RTT_NS / 2,
        .reorder_ns = LEAST_REORDER_NS,
        .ack.review_ns = SL_NEVER,
        .mtu.bytes = terms->packet_bytes,
        .path = {.controller = terms->controller,
                 .packet_bytes = terms->packet_bytes - SL_HEADER_BYTES,
                 .first_window_bytes = SL_UNSCHEDULED_BYTES,
                 .largest_window_bytes = SL_LARGEST_GRANT_BYTES,
                 .line_bytes_per_s = terms->line_bytes_per_s,
                 .base_rtt_ns = terms->base_rtt_ns ? terms->base_rtt_ns : FIRST_RTT_NS,
                 .queuing_ns = QUEUING_NS,
                 .radix = MVCM_RADIX,
                 .most_slots = MVCM_MOST_SLOTS}};
    sl_congestion_start(&sender->congestion, &sender->path, now_ns);
}

/* Adding */

static struct sl_data_segment *append(struct sl_sender *sender, size_t room)
{
    struct sl_data_segment *segment = sl_segment_new(room, sender->end, sender->priority);
    sl_list_append(&sender->segments, &segment->link);
    if (!sender->unsent)
        sender->unsent = segment;
    return segment;
}

/* The last segment, if more can go into it. */
static struct sl_data_segment *open_segment(const struct sl_sender *sender)
{
    struct sl_data_segment *last = sender->unsent ? segment_of(sender->segments.last) : NULL;
    return last && last->bytes < last->room && sl_segment_body_bytes(last) == 0 ? last : NULL;
}

static char *extend(struct sl_sender *sender, struct sl_data_segment *segment, size_t *bytes)
{
    *bytes = SL_MIN(*bytes, (size_t)segment->room - segment->bytes);
    char *place = segment->data + segment->bytes;
    segment->bytes += (uint16_t)*bytes;
    segment->priority = SL_MAX(segment->priority, sender->priority);
    sender->end += *bytes;
    sender->unsent_bytes += (int32_t)*bytes;
    return place;
}

void sl_sender_add_frames(struct sl_sender *sender, const void *frames, size_t bytes,
                          size_t more_bytes)
{
    for (size_t done = 0, part; done < bytes; done += part) {
        part = bytes - done;
        struct sl_data_segment *segment = open_segment(sender);
        if (!segment)
            segment = append(sender, !sender->unsent && part + more_bytes <= SL_SMALL_SEGMENT_BYTES
                                         ? SL_SMALL_SEGMENT_BYTES
                                         : sl_sender_payload_bytes(sender));
        char *place = extend(sender, segment, &part);
        sl_copy(place, (const char *)frames + done, part);
        segment->header.framed_bytes = segment->bytes;
    }
}

char *sl_sender_add_body(struct sl_sender *sender, const char *loan, size_t *bytes)
{
    struct sl_data_segment *segment = open_segment(sender);
    if (!segment)
        segment = append(sender, sl_sender_payload_bytes(sender));
    segment->loan = loan;
    return extend(sender, segment, bytes);
}

void sl_sender_settle(struct sl_sender *sender)
{
    for (struct sl_link *link = sender->segments.last;
         link && end_of(segment_of(link)) > sender->settled; link = link->previous)
        sl_segment_settle(segment_of(link));
    sender->settled = sender->end;
}

/* Sending */

static int32_t window_of(const struct sl_sender *sender)
{
    return SL_MIN(sender->congestion.window_bytes, sender->grant_bytes);
}

static bool is_paced_out(const struct sl_sender *sender, int64_t now_ns)
{
    return sender->paced_ns > now_ns;
}

bool sl_sender_is_held_back(const struct sl_sender *sender, int64_t now_ns)
{
    return !sender->congestion.starting &&
           (sender->flight_bytes >= sender->congestion.window_bytes ||
            is_paced_out(sender, now_ns));
}

int64_t sl_sender_room(const struct sl_sender *sender, int64_t now_ns)
{
    if (is_paced_out(sender, now_ns) || sender->lost_count > 0)
        return -sender->unsent_bytes;
    int64_t granted = (int64_t)(sender->acked - sender->end) + sender->grant_bytes;
    return SL_MIN(granted,
                  sender->congestion.window_bytes - sender->flight_bytes - sender->unsent_bytes);
}

static struct sl_data_segment *first_lost(const struct sl_sender *sender)
{
    struct sl_link *link = sender->segments.first;
    while (segment_of(link)->state != SL_SEGMENT_LOST)
        link = link->next;
    return segment_of(link);
}

/* A grant was a share of what the receiver had then. */
static void let_grant_lapse(struct sl_sender *sender, int64_t now_ns)
{
    if (sender->flight_bytes == 0 && now_ns - sender->sent_ns > GRANT_LIFE_NS)
        sender->grant_bytes = SL_MIN(sender->grant_bytes, SL_UNSCHEDULED_BYTES);
}

struct sl_data_segment *sl_sender_next(struct sl_sender *sender, int64_t now_ns)
{
    struct sl_data_segment *segment = sender->lost_count > 0 ? first_lost(sender) : sender->unsent;
    if (!segment || sender->flight_bytes >= sender->congestion.window_bytes ||
        is_paced_out(sender, now_ns))
        return NULL;
    let_grant_lapse(sender, now_ns);
    if (segment == sender->unsent &&
        segment->header.offset >= sender->acked + (uint64_t)sender->grant_bytes)
        return NULL;
    if (SL_UNLIKELY(segment->bytes > sl_sender_payload_bytes(sender))) {
        struct sl_data_segment *rest =
            sl_segment_split(segment, (uint16_t)sl_sender_payload_bytes(sender));
        sl_list_insert_after(&sender->segments, &segment->link, &rest->link);
        sender->lost_count += rest->state == SL_SEGMENT_LOST;
    }
    return segment;
}

static bool wants_ack(struct sl_sender *sender, const struct sl_data_segment *segment)
{
    sender->unasked_bytes += cost_of(segment);
    if (segment->tries == 1 && sender->unasked_bytes < window_of(sender) / ACKS_PER_WINDOW)
        return false;
    sender->unasked_bytes = 0;
    return true;
}

void sl_sender_emit(struct sl_sender *sender, struct sl_data_segment *segment, int64_t stamp_ns)
{
    if (segment->state == SL_SEGMENT_LOST) {
        sender->lost_count--;
    } else {
        sender->unsent = segment_of(segment->link.next);
        sender->unsent_bytes -= segment->bytes;
    }
    segment->state = SL_SEGMENT_IN_FLIGHT;
    segment->tries += segment->tries < UINT8_MAX;
    sender->flight_bytes += cost_of(segment);
    sender->sent_ns = segment->header.stamp_ns = stamp_ns;
    if (sender->congestion.bytes_per_s)
        sender->paced_ns = SL_MAX(sender->paced_ns, stamp_ns - PACE_SLACK_NS) +
                           sl_congestion_gap_ns(&sender->congestion, segment->bytes);
    segment->header.flags = segment->priority |
                            (wants_ack(sender, segment) ? SL_PACKET_WANTS_ACK : 0) |
                            (sender->has_more || sender->unsent ? SL_PACKET_HAS_MORE : 0);
}

static void mark_lost(struct sl_sender *sender, struct sl_data_segment *segment)
{
    segment->state = SL_SEGMENT_LOST;
    sender->flight_bytes -= cost_of(segment);
    sender->lost_count++;
}

void sl_sender_take_back(struct sl_sender *sender, struct sl_data_segment *segment)
{
    segment->tries--;
    if (segment->header.flags & SL_PACKET_WANTS_ACK)
        sl_sender_want_ack(sender);
    sender->paced_ns -= sl_congestion_gap_ns(&sender->congestion, segment->bytes);
    mark_lost(sender, segment);
}

/* Acknowledgements */

static void retire(struct sl_sender *sender, struct sl_data_segment *segment)
{
    if (segment->state == SL_SEGMENT_IN_FLIGHT)
        sender->flight_bytes -= cost_of(segment);
    sender->lost_count -= segment->state == SL_SEGMENT_LOST;
    sender->unreported_bytes =
        SL_MIN(sender->unreported_bytes + cost_of(segment), sender->congestion.window_bytes);
    sl_list_remove(&sender->segments, &segment->link);
    sl_segment_free(segment);
}

void sl_sender_clear(struct sl_sender *sender)
{
    while (sender->segments.first)
        retire(sender, segment_of(sender->segments.first));
    sender->unsent = NULL;
    sender->unsent_bytes = 0;
    sender->acked = sender->end;
}

static void note_rtt(struct sl_sender *sender, int64_t rtt_ns)
{
    int64_t error_ns = SL_MIN(rtt_ns, LONGEST_TIMEOUT_NS) - sender->rtt_ns;
    sender->rtt_ns += error_ns / 8;
    sender->rtt_spread_ns += (SL_MAX(error_ns, -error_ns) - sender->rtt_spread_ns) / 4;
}

static void note_base_rtt(struct sl_sender *sender, int64_t rtt_ns)
{
    if (rtt_ns > 0 && (!sender->has_rtt || rtt_ns < sender->path.base_rtt_ns)) {
        sender->path.base_rtt_ns = SL_MIN(rtt_ns, LONGEST_TIMEOUT_NS);
        sender->has_rtt = true;
    }
}

static bool has_left(const struct sl_sender *sender, uint64_t end)
{
    return end <= (sender->unsent ? sender->unsent->header.offset : sender->end);
}

/* Data that rode back may have waited for the program, so its round trip is only a bound. */
void sl_sender_on_acked(struct sl_sender *sender, uint64_t acked, int64_t now_ns)
{
    if (acked <= sender->acked || !has_left(sender, acked))
        return;
    sender->acked = acked;
    sender->timeouts = 0;
    int64_t rtt_ns = SL_NEVER;
    for (struct sl_data_segment *segment;
         (segment = segment_of(sender->segments.first)) && end_of(segment) <= acked;) {
        rtt_ns = segment->tries == 1 ? now_ns - segment->header.stamp_ns : SL_NEVER;
        retire(sender, segment);
    }
    if (rtt_ns < sender->rtt_ns) {
        note_rtt(sender, rtt_ns);
        note_base_rtt(sender, rtt_ns);
    }
    if (!sender->segments.first)
        sender->unasked_bytes = 0;
}

static bool was_only_late(const struct sl_data_segment *segment, const struct sl_ack *ack)
{
    return segment->state == SL_SEGMENT_LOST ||
           (segment->tries > 1 && ack->echo_ns < segment->header.stamp_ns);
}

static void retire_arrived(struct sl_sender *sender, uint64_t acked, const struct sl_ack *ack)
{
    bool has_misjudged = false;
    struct sl_data_segment *segment = segment_of(sender->segments.first);
    for (int i = -1; i < ack->range_count; i++) {
        uint64_t start = i < 0 ? 0 : acked + ack->ranges[i].start;
        uint64_t end = i < 0 ? acked : acked + ack->ranges[i].end;
        while (segment != sender->unsent && end_of(segment) <= end) {
            struct sl_data_segment *next = segment_of(segment->link.next);
            if (segment->header.offset >= start) {
                has_misjudged |= was_only_late(segment, ack);
                retire(sender, segment);
            }
            segment = next;
        }
    }
    if (has_misjudged)
        sender->reorder_ns = SL_MIN(2 * sender->reorder_ns, MOST_REORDER_NS);
}

static void lose(struct sl_sender *sender, struct sl_data_segment *segment, int64_t now_ns)
{
    mark_lost(sender, segment);
    if (segment->tries >= TRIES_BEFORE_SHRINKING && sender->mtu.bytes > SL_SAFE_PACKET_BYTES &&
        segment->bytes > SL_SAFE_PACKET_BYTES - SL_HEADER_BYTES) {
        sl_mtu_fall_back(&sender->mtu, now_ns);
        segment->tries = 1;
    }
    if (segment->header.stamp_ns > sender->cut_ns) {
        sender->cut_ns = now_ns;
        sender->reorder_ns = SL_MAX(sender->reorder_ns * 15 / 16, LEAST_REORDER_NS);
        sl_congestion_on_loss(&sender->congestion, &sender->path, now_ns);
    }
}

static void find_losses(struct sl_sender *sender, int64_t now_ns)
{
    sender->ack.review_ns = SL_NEVER;
    for (struct sl_data_segment *segment = segment_of(sender->segments.first);
         segment != sender->unsent && segment->header.offset < sender->ack.end;
         segment = segment_of(segment->link.next)) {
        int64_t lead_ns = sender->ack.echo_ns - segment->header.stamp_ns;
        /* All that follow a first try have left later still. */
        if (lead_ns < 0 && segment->state == SL_SEGMENT_IN_FLIGHT && segment->tries == 1)
            return;
        if (segment->state != SL_SEGMENT_IN_FLIGHT || lead_ns < 0)
            continue;
        int64_t lost_ns = sender->ack.arrived_ns + sender->reorder_ns - lead_ns;
        if (lost_ns <= now_ns)
            lose(sender, segment, now_ns);
        else
            sender->ack.review_ns = SL_MIN(sender->ack.review_ns, lost_ns);
    }
}

static void inform_controller(struct sl_sender *sender, const struct sl_ack *ack, int64_t rtt_ns,
                              int64_t now_ns)
{
    note_base_rtt(sender, rtt_ns);
    sender->path.packet_bytes = (int32_t)sl_sender_payload_bytes(sender);
    /* Less would take timers, which a busy host keeps badly, and leave the link idle. */
    sender->path.least_window_bytes = sender->path.packet_bytes;
    struct sl_feedback feedback = {.bytes = sender->unreported_bytes,
                                   .rtt_ns = SL_MIN(rtt_ns, LONGEST_TIMEOUT_NS)};
    feedback.marked_bytes = (int32_t)SL_MIN(ack->marked_bytes, (uint32_t)feedback.bytes);
    feedback.validated_bytes =
        (int32_t)SL_MIN(ack->validated_bytes, (uint32_t)feedback.marked_bytes);
    sender->unreported_bytes = 0;
    if (feedback.bytes > 0)
        sl_congestion_on_ack(&sender->congestion, &sender->path, &feedback, now_ns);
}

void sl_sender_on_ack(struct sl_sender *sender, const struct sl_packet *packet,
                      const struct sl_ack *ack, int64_t now_ns)
{
    uint64_t acked = packet->header.acked;
    if (packet->header.stamp_ns <= sender->ack.stamp_ns || acked < sender->acked ||
        !has_left(sender, acked))
        return;
    bool has_sample = ack->echo_ns > sender->ack.echo_ns && ack->echo_ns <= now_ns;
    sender->ack.stamp_ns = packet->header.stamp_ns;
    sender->ack.echo_ns = ack->echo_ns;
    sender->ack.arrived_ns = packet->arrived_ns;
    sender->ack.end = ack->range_count == SL_MOST_RANGES
                          ? acked + ack->ranges[SL_MOST_RANGES - 1].end
                          : UINT64_MAX;
    sender->acked = acked;
    sender->grant_bytes = (int32_t)ack->grant_bytes;
    sender->timeouts = 0;
    if (has_sample)
        note_rtt(sender, now_ns - ack->echo_ns);
    sl_mtu_on_echo(&sender->mtu, ack->probe_bytes, ack->echo_ns);
    retire_arrived(sender, acked, ack);
    int64_t network_ns = packet->arrived_ns - ack->echo_ns - ack->delay_ns;
    inform_controller(sender, ack, has_sample ? SL_MAX(network_ns, 0) : 0, now_ns);
    find_losses(sender, now_ns);
}

/* Timers */

/* All that was sent has arrived, but the grant counts from a place that is out of date. */
static bool lacks_last_ack(const struct sl_sender *sender)
{
    return sender->unsent && sender->lost_count == 0 &&
           sender->acked < sender->unsent->header.offset;
}

static int64_t timeout_at_ns(const struct sl_sender *sender)
{
    if (sender->flight_bytes == 0 && !lacks_last_ack(sender))
        return SL_NEVER;
    int64_t timeout_ns = sender->rtt_ns + SL_MAX(4 * sender->rtt_spread_ns, LEAST_TIMEOUT_NS);
    return sender->sent_ns + SL_MIN(timeout_ns << sender->timeouts, LONGEST_TIMEOUT_NS);
}

int64_t sl_sender_due_ns(const struct sl_sender *sender, int64_t now_ns)
{
    int64_t due_ns = SL_MIN(timeout_at_ns(sender), sender->ack.review_ns);
    bool has_waiting = sender->unsent || sender->lost_count > 0 || sender->has_more;
    return has_waiting && is_paced_out(sender, now_ns) ? SL_MIN(due_ns, sender->paced_ns) : due_ns;
}

bool sl_sender_tick(struct sl_sender *sender, int64_t now_ns)
{
    if (now_ns >= sender->ack.review_ns)
        find_losses(sender, now_ns);
    if (now_ns < timeout_at_ns(sender))
        return false;
    sender->sent_ns = now_ns;
    sender->timeouts += sender->timeouts < MOST_DOUBLINGS;
    return true;
}
