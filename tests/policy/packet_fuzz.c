/* Packets that have passed for a rank's, each as a header, two bytes of length, and its payload.
 * They go to a receiver, and to a sender that has data under way. Both must keep their books. */
#include "packet_fuzz.h"

#include "base/compiler.h"
#include "policy/reliable/receiver.h"
#include "policy/reliable/sender.h"

#include <stdlib.h>
#include <string.h>

enum { STEP_NS = 40000, DATA_BYTES = 20000 };

static uint64_t delivered_bytes;

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void count(struct sl_receiver *receiver, const char *payload, size_t framed_bytes,
                  size_t bytes)
{
    char copy[SL_LARGEST_PACKET_BYTES];
    delivered_bytes += bytes;
    require(framed_bytes <= bytes && bytes <= sizeof copy &&
            receiver->delivered == delivered_bytes);
    memcpy(copy, payload, bytes);
}

/* What a receiver writes, a sender accepts. */
static void check_answer(struct sl_receiver *receiver, const struct sl_intake *intake,
                         int64_t now_ns)
{
    struct sl_ack ack;
    sl_receiver_write_ack(receiver, intake, now_ns, &ack);
    struct sl_packet packet = {.payload = (char *)&ack, .payload_bytes = sl_ack_bytes(&ack)};
    require(sl_ack_decode(&packet, &(struct sl_ack){0}));
}

static void run_sender(struct sl_sender *sender, int64_t now_ns)
{
    sl_sender_tick(sender, now_ns);
    for (struct sl_data_segment *segment; (segment = sl_sender_next(sender, now_ns));)
        sl_sender_emit(sender, segment, now_ns);
    require(sender->acked <= sender->end && sender->flight_bytes >= 0 && sender->lost_count >= 0);
    require(sender->congestion.window_bytes > 0 && sl_sender_due_ns(sender, now_ns) > now_ns);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char zeros[DATA_BYTES];
    struct sl_intake intake = {SL_MIB, 0, 0, 4096, count};
    struct sl_receiver receiver = {0};
    struct sl_sender sender;
    struct sl_sender_terms terms = {.controller = (enum sl_controller)(size % SL_CONTROLLERS),
                                    .line_bytes_per_s = SL_MIB,
                                    .packet_bytes = 4048};
    sl_sender_open(&sender, &terms, 0);
    sl_sender_add_frames(&sender, zeros, sizeof zeros, 0);
    delivered_bytes = 0;
    for (int64_t now_ns = STEP_NS; size >= SL_HEADER_BYTES + 2; now_ns += STEP_NS) {
        run_sender(&sender, now_ns);
        size_t start = SL_HEADER_BYTES + 2;
        size_t bytes = SL_MIN((size_t)(data[start - 2] | data[start - 1] << 8), size - start);
        struct sl_packet packet = {
            .payload = (const char *)data + start, .payload_bytes = bytes, .arrived_ns = now_ns};
        memcpy(&packet.header, data, SL_HEADER_BYTES);
        data += start + bytes;
        size -= start + bytes;
        struct sl_ack ack;
        if (!sl_packet_is_sound(&packet, 2))
            continue;
        if (packet.header.kind != SL_PACKET_ACK) {
            sl_sender_on_acked(&sender, packet.header.acked, now_ns);
            sl_receiver_take(&receiver, &intake, &packet, now_ns);
            check_answer(&receiver, &intake, now_ns);
        } else if (sl_ack_decode(&packet, &ack)) {
            sl_sender_on_ack(&sender, &packet, &ack, now_ns);
        }
    }
    sl_sender_clear(&sender);
    sl_receiver_clear(&receiver, &intake);
    require(sl_segments_bytes == 0 && intake.early_bytes == 0 && intake.askers == 0);
    sl_segments_trim();
    return 0;
}
