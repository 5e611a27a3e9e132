/* A sender and a receiver, over a network that loses, copies, delays and reorders by a seed. */
#include "policy/reliable/receiver.h"
#include "policy/reliable/sender.h"

#include "base/clock.h"
#include "base/compiler.h"
#include "packet_fuzz.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

enum {
    SCHEDULES = 10000,
    MOST_BYTES = 400 * SL_KIB,
    MOST_TRAVELLING = 4096,
    LONGEST_RUN = 20000,
    US = SL_NS_PER_US
};

static struct {
    int loss_percent, copy_percent, mark_percent, refusal_percent;
    int delay_ns, jitter_ns;
    size_t packet_bytes, later_packet_bytes; /* Longer ones vanish. */
    int64_t change_ns, heal_ns;              /* All vanish between these. */
} network;

static struct travelling {
    int64_t due_ns;
    struct sl_packet packet;
} travelling[MOST_TRAVELLING];
static int travelling_count;

static struct sl_sender sender;
static struct sl_receiver receiver;
static struct sl_intake intake;
static uint64_t seed, first_offset;
static int64_t now_ns, stamp_ns;
static size_t total_bytes, added_bytes, delivered_bytes, resent_count, ask_count;
static char source[MOST_BYTES], loan[MOST_BYTES];
static bool is_framed[MOST_BYTES];

static bool happens(int percent)
{
    return random_below(&seed, 100) < percent;
}

static int64_t stamp(void)
{
    return stamp_ns = SL_MAX(stamp_ns + 1, now_ns);
}

static void transmit(struct sl_packet_header header, const void *start, size_t start_bytes,
                     const void *rest, size_t rest_bytes)
{
    size_t bytes = start_bytes + rest_bytes;
    bool is_later = now_ns >= network.change_ns;
    if (SL_HEADER_BYTES + bytes > (is_later ? network.later_packet_bytes : network.packet_bytes) ||
        (is_later && now_ns < network.heal_ns))
        return;
    for (int copies = !happens(network.loss_percent) + happens(network.copy_percent);
         copies > 0 && travelling_count < MOST_TRAVELLING; copies--) {
        char *payload = malloc(bytes + 1);
        memcpy(payload, start, start_bytes);
        memcpy(payload + start_bytes, rest, rest_bytes);
        int64_t due_ns = now_ns + network.delay_ns + random_below(&seed, network.jitter_ns + 1);
        enum sl_mark mark = happens(network.mark_percent) ? SL_MARKED + happens(50) : SL_UNMARKED;
        /* Latest first. */
        int place = travelling_count++;
        for (; place > 0 && travelling[place - 1].due_ns <= due_ns; place--)
            travelling[place] = travelling[place - 1];
        travelling[place] = (struct travelling){due_ns, {header, payload, bytes, mark, due_ns}};
    }
}

static void check_delivery(struct sl_receiver *from SL_UNUSED, const char *payload,
                           size_t framed_bytes, size_t bytes)
{
    assert_true(bytes > 0 && delivered_bytes + bytes <= added_bytes);
    assert_true(memcmp(payload, source + delivered_bytes, bytes) == 0);
    assert_null(memchr(is_framed + delivered_bytes, false, framed_bytes));
    assert_null(memchr(is_framed + delivered_bytes + framed_bytes, true, bytes - framed_bytes));
    delivered_bytes += bytes;
    /* A handler may answer before the packets that came early have been delivered. */
    if (happens(network.loss_percent))
        transmit((struct sl_packet_header){.stamp_ns = stamp(),
                                           .acked = first_offset + delivered_bytes,
                                           .kind = SL_PACKET_BYE},
                 "", 0, "", 0);
}

static void ask(size_t packet_bytes)
{
    ask_count++;
    transmit((struct sl_packet_header){.stamp_ns = stamp(), .kind = SL_PACKET_ASK}, source,
             packet_bytes - SL_HEADER_BYTES, "", 0);
}

static void send_data(void)
{
    uint16_t lengths[SL_MOST_PROBES];
    for (int i = sl_mtu_plan_probes(&sender.mtu, now_ns, lengths); i > 0; i--)
        ask(lengths[i - 1]);
    for (struct sl_data_segment *segment; (segment = sl_sender_next(&sender, now_ns));) {
        assert_true(sender.flight_bytes < sender.congestion.window_bytes);
        assert_true(segment->state == SL_SEGMENT_LOST ||
                    segment->header.offset < sender.acked + (uint64_t)sender.grant_bytes);
        resent_count += segment->tries > 0;
        sl_sender_emit(&sender, segment, stamp());
        if (happens(network.refusal_percent))
            sl_sender_take_back(&sender, segment);
        else
            transmit(segment->header, segment->data, segment->header.framed_bytes,
                     sl_segment_body(segment), sl_segment_body_bytes(segment));
    }
}

/* A loan is spoilt as soon as it has been settled. */
static void add_run(void)
{
    size_t start = added_bytes;
    size_t bytes = 1 + (size_t)random_below(&seed, happens(50) ? 100 : LONGEST_RUN);
    bytes = SL_MIN(bytes, total_bytes - start);
    added_bytes += bytes;
    sender.has_more = added_bytes < total_bytes;
    memset(is_framed + start, happens(50), bytes);
    if (is_framed[start]) {
        sl_sender_add_frames(&sender, source + start, bytes, 0);
        return;
    }
    memcpy(loan, source + start, bytes);
    for (size_t done = 0, part; done < bytes; done += part) {
        part = bytes - done;
        sl_sender_add_body(&sender, loan + done, &part);
    }
    send_data();
    sl_sender_settle(&sender);
    memset(loan, 0, bytes);
}

static void arrive(const struct sl_packet *packet)
{
    struct sl_ack ack;
    assert_true(sl_packet_is_sound(packet, 1));
    if (packet->header.kind == SL_PACKET_ACK) {
        assert_true(sl_ack_decode(packet, &ack));
        sl_sender_on_ack(&sender, packet, &ack, now_ns);
    } else if (packet->header.kind == SL_PACKET_BYE) {
        sl_sender_on_acked(&sender, packet->header.acked, now_ns);
    } else {
        sl_receiver_take(&receiver, &intake, packet, now_ns);
        /* A replay does nothing. */
        assert_false(sl_receiver_take(&receiver, &intake, packet, now_ns));
    }
}

/* A BYE stands for data that goes the other way. */
static void answer(void)
{
    struct sl_packet_header header = {
        .stamp_ns = stamp(), .acked = receiver.delivered, .kind = SL_PACKET_BYE};
    if (receiver.ack_at_ns && happens(5)) {
        transmit(header, "", 0, "", 0);
        sl_receiver_note_ride(&receiver);
    }
    if (receiver.ack_at_ns && receiver.ack_at_ns <= now_ns) {
        struct sl_ack ack;
        sl_receiver_write_ack(&receiver, &intake, now_ns, &ack);
        header.kind = SL_PACKET_ACK;
        transmit(header, &ack, sl_ack_bytes(&ack), "", 0);
    }
}

static void step(void)
{
    if (sl_sender_tick(&sender, now_ns))
        ask(SL_HEADER_BYTES);
    send_data();
    while (added_bytes < total_bytes && sender.unsent_bytes < LONGEST_RUN) {
        add_run();
        send_data();
    }
    answer();
    int64_t due_ns = SL_MIN(sl_sender_due_ns(&sender, now_ns),
                            receiver.ack_at_ns ? receiver.ack_at_ns : SL_NEVER);
    bool arrives = travelling_count > 0 && travelling[travelling_count - 1].due_ns <= due_ns;
    assert_true(arrives || due_ns != SL_NEVER);
    now_ns = SL_MAX(now_ns, arrives ? travelling[travelling_count - 1].due_ns : due_ns);
    if (arrives) {
        struct sl_packet packet = travelling[--travelling_count].packet;
        arrive(&packet);
        free((char *)packet.payload);
    }
}

static void transfer(enum sl_controller controller, size_t bytes)
{
    now_ns = stamp_ns = 1;
    total_bytes = bytes;
    added_bytes = delivered_bytes = resent_count = ask_count = 0;
    /* Offsets pass 32 bits. */
    first_offset = UINT32_MAX - (uint64_t)random_below(&seed, (int)bytes);
    receiver = (struct sl_receiver){.delivered = first_offset};
    intake.deliver = check_delivery;
    sl_sender_open(&sender,
                   &(struct sl_sender_terms){.offset = first_offset,
                                             .controller = controller,
                                             .line_bytes_per_s = SL_NS_PER_S,
                                             .packet_bytes = SL_SAFE_PACKET_BYTES},
                   now_ns);
    sender.mtu.ceiling_bytes = SL_LARGEST_PACKET_BYTES;
    for (int steps = 0; added_bytes < total_bytes || sender.segments.first; steps++) {
        assert_true(steps < 1000000);
        step();
    }
    assert_int_equal(delivered_bytes, total_bytes);
    assert_int_equal(sender.flight_bytes + sender.unsent_bytes + sender.lost_count, 0);
    assert_int_equal(sl_segments_bytes + intake.early_bytes, 0);
    sl_receiver_clear(&receiver, &intake);
    assert_int_equal(intake.askers, 0);
    while (travelling_count > 0)
        free((char *)travelling[--travelling_count].packet.payload);
}

static int make_network_perfect(void **state SL_UNUSED)
{
    memset(&network, 0, sizeof network);
    network.delay_ns = 10 * US;
    network.packet_bytes = network.later_packet_bytes = SL_LARGEST_PACKET_BYTES;
    intake.budget_bytes = SL_MIB;
    intake.most_early_bytes = SL_MIB;
    return 0;
}

static int sometimes_up_to(int most)
{
    return happens(60) ? random_below(&seed, most + 1) : 0;
}

static void every_schedule_delivers_each_byte_once(void **state SL_UNUSED)
{
    static const size_t packet_bytes[] = {SL_SAFE_PACKET_BYTES, 1472, SL_LARGEST_PACKET_BYTES};
    for (int schedule = 0; schedule < SCHEDULES; schedule++) {
        seed = (uint64_t)schedule;
        network.loss_percent = sometimes_up_to(40);
        network.copy_percent = sometimes_up_to(30);
        network.mark_percent = sometimes_up_to(100);
        network.refusal_percent = sometimes_up_to(20);
        network.delay_ns = 1 + random_below(&seed, 500 * US);
        network.jitter_ns = sometimes_up_to(2000 * US);
        network.packet_bytes = packet_bytes[random_below(&seed, 3)];
        network.later_packet_bytes = packet_bytes[random_below(&seed, 3)];
        network.change_ns = random_below(&seed, 3000 * US);
        network.heal_ns = network.change_ns + (happens(10) ? 2 * (int64_t)SL_NS_PER_S : 0);
        intake.budget_bytes = 1 + random_below(&seed, 200 * SL_KIB);
        intake.most_early_bytes = (size_t)random_below(&seed, 200 * SL_KIB);
        transfer((enum sl_controller)(schedule % SL_CONTROLLERS),
                 1 + (size_t)random_below(&seed, schedule % 50 ? MOST_BYTES / 8 : MOST_BYTES));
    }
}

static void a_sound_path_gets_long_packets_and_no_repeats(void **state SL_UNUSED)
{
    transfer(SL_SWIFT, MOST_BYTES);
    assert_int_equal(sender.mtu.bytes, SL_LARGEST_PACKET_BYTES);
    assert_int_equal(resent_count, 0);
    assert_int_equal(ask_count, 1);
}

static void long_packets_that_begin_to_vanish_are_cut_up(void **state SL_UNUSED)
{
    network.later_packet_bytes = 1472;
    network.change_ns = network.heal_ns = INT64_C(30) * US;
    transfer(SL_DCTCP, MOST_BYTES);
    assert_true(resent_count > 0);
    assert_int_equal(sender.mtu.bytes, 1472);
}

static void a_slow_answer_costs_no_resending(void **state SL_UNUSED)
{
    network.delay_ns = SL_NS_PER_S;
    transfer(SL_DCTCP, MOST_BYTES);
    assert_true(ask_count > 10);
    assert_int_equal(resent_count, 0);
    assert_true(sender.congestion.starting);
}

static void only_congestion_holds_a_sender_back(void **state SL_UNUSED)
{
    struct sl_sender_terms terms = {.controller = SL_SWIFT, .packet_bytes = SL_SAFE_PACKET_BYTES};
    sl_sender_open(&sender, &terms, now_ns);
    sl_sender_add_frames(&sender, source, sizeof source, 0);
    for (struct sl_data_segment *segment; (segment = sl_sender_next(&sender, now_ns));)
        sl_sender_emit(&sender, segment, stamp());
    assert_false(sl_sender_is_held_back(&sender, now_ns));
    sl_congestion_on_loss(&sender.congestion, &sender.path, now_ns);
    assert_true(sl_sender_is_held_back(&sender, now_ns));
    sl_sender_clear(&sender);
    assert_false(sl_sender_is_held_back(&sender, now_ns));
}

static void the_grants_are_shared_among_those_who_ask(void **state SL_UNUSED)
{
    struct sl_receiver receivers[4] = {0};
    struct sl_packet early = {
        {.stamp_ns = 1, .offset = 1, .flags = SL_PACKET_HAS_MORE}, "x", 1, SL_UNMARKED, 1};
    struct sl_ack ack;
    for (size_t i = 0; i < SL_COUNT_OF(receivers); i++) {
        assert_true(sl_receiver_take(&receivers[i], &intake, &early, 1));
        sl_receiver_write_ack(&receivers[0], &intake, 1, &ack);
        assert_int_equal(ack.grant_bytes, SL_MIN(SL_MIB / (i + 1), SL_LARGEST_GRANT_BYTES));
    }
    for (size_t i = 0; i < SL_COUNT_OF(receivers); i++)
        sl_receiver_clear(&receivers[i], &intake);
}

static void any_packets_are_safe(void **state SL_UNUSED)
{
    uint8_t bytes[400];
    for (int round = 0; round < 5000; round++) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = happens(88) ? 0 : (uint8_t)random_below(&seed, happens(50) ? 4 : 256);
        assert_int_equal(LLVMFuzzerTestOneInput(bytes, sizeof bytes), 0);
    }
}

int main(void)
{
    for (size_t i = 0; i < sizeof source; i++)
        source[i] = (char)(1 + random_below(&seed, 255));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_schedule_delivers_each_byte_once),
        cmocka_unit_test_setup(a_sound_path_gets_long_packets_and_no_repeats, make_network_perfect),
        cmocka_unit_test_setup(long_packets_that_begin_to_vanish_are_cut_up, make_network_perfect),
        cmocka_unit_test_setup(a_slow_answer_costs_no_resending, make_network_perfect),
        cmocka_unit_test_setup(the_grants_are_shared_among_those_who_ask, make_network_perfect),
        cmocka_unit_test(only_congestion_holds_a_sender_back),
        cmocka_unit_test(any_packets_are_safe),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    sl_segments_trim();
    return failures;
}
