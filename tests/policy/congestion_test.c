/* Each controller's rules, and then its flows through one port that marks by its queue. */
#include "policy/congestion.h"

#include "base/compiler.h"
#include "support/unit.h"

enum {
    PACKET = 1000,
    PACKET_NS = 800, /* 10 Gb/s. */
    BASE_PACKETS = 20,
    BASE_NS = BASE_PACKETS * PACKET_NS,
    MARK_AT = 30,
    FLOWS = 16,
    RING = 1 << 12,
};

static struct sl_path path;
static struct sl_congestion flow;

static void begin(enum sl_controller controller, int32_t window_packets)
{
    path = (struct sl_path){.controller = controller,
                            .packet_bytes = PACKET,
                            .first_window_bytes = window_packets * PACKET,
                            .largest_window_bytes = 100 * PACKET,
                            .line_bytes_per_s = 1250000000,
                            .base_rtt_ns = BASE_NS,
                            .queuing_ns = BASE_NS,
                            .radix = 4,
                            .most_slots = 16};
    sl_congestion_start(&flow, &path, 0);
}

static void ack(int marks, int64_t rtt_ns, int64_t now_ns)
{
    struct sl_feedback feedback = {PACKET, marks > 0 ? PACKET : 0, marks > 1 ? PACKET : 0, rtt_ns};
    sl_congestion_on_ack(&flow, &path, &feedback, now_ns);
}

static void losses_of_one_round_trip_halve_once(void **state SL_UNUSED)
{
    const enum sl_controller windowed[] = {SL_DCTCP, SL_SWIFT, SL_MVCM};
    for (size_t i = 0; i < SL_COUNT_OF(windowed); i++) {
        begin(windowed[i], 40);
        sl_congestion_on_loss(&flow, &path, 100);
        sl_congestion_on_loss(&flow, &path, 200);
        assert_int_equal(flow.window_bytes, 20 * PACKET);
        sl_congestion_on_loss(&flow, &path, 100 + BASE_NS);
        assert_int_equal(flow.window_bytes, 10 * PACKET);
    }
}

static void dcqcn_halves_and_recovers_by_halves(void **state SL_UNUSED)
{
    begin(SL_DCQCN, 1);
    ack(1, BASE_NS, 1000);
    ack(1, BASE_NS, 2000);
    assert_int_equal(flow.bytes_per_s, 625000000);
    assert_int_equal(sl_congestion_gap_ns(&flow, PACKET), 2 * PACKET_NS);
    ack(0, BASE_NS, 56000);
    assert_int_equal(flow.bytes_per_s, 937500000);
    ack(0, BASE_NS, INT64_C(1) << 50);
    assert_int_equal(flow.bytes_per_s, path.line_bytes_per_s);
}

static void swift_paces_below_one_packet(void **state SL_UNUSED)
{
    enum { LONG_NS = 1000000 };
    begin(SL_SWIFT, 1);
    ack(0, LONG_NS, LONG_NS);
    ack(0, LONG_NS, INT64_C(2) * LONG_NS);
    assert_int_equal(flow.window_bytes, PACKET);
    assert_in_range(sl_congestion_gap_ns(&flow, PACKET), 4 * LONG_NS - 100, 4 * LONG_NS);
}

static void swift_leaves_its_least_window_to_losses(void **state SL_UNUSED)
{
    enum { LONG_NS = 1000000 };
    begin(SL_SWIFT, 1);
    path.least_window_bytes = PACKET;
    ack(0, LONG_NS, LONG_NS);
    assert_int_equal(flow.bytes_per_s, 0);
    sl_congestion_on_loss(&flow, &path, INT64_C(2) * LONG_NS);
    assert_in_range(sl_congestion_gap_ns(&flow, PACKET), 2 * LONG_NS - 100, 2 * LONG_NS);
}

static void mvcm_pauses_only_hot_flows(void **state SL_UNUSED)
{
    begin(SL_MVCM, 3);
    int64_t now_ns = 0;
    for (int i = 0; i < 10; i++)
        ack(1, BASE_NS, now_ns += BASE_NS);
    assert_int_equal(flow.window_bytes, PACKET);
    assert_int_equal(flow.bytes_per_s, 0);
    const int slots[] = {1, 4, 16, 16, 4, 1, 0};
    for (size_t i = 0; i < SL_COUNT_OF(slots); i++) {
        ack(i < 4 ? 2 : 0, BASE_NS, now_ns += BASE_NS);
        assert_int_equal(flow.mvcm.slots, slots[i]);
        assert_int_equal(flow.window_bytes, PACKET);
    }
    ack(0, BASE_NS, now_ns);
    assert_int_equal(flow.window_bytes, 2 * PACKET);
}

static void rlcc_acts_once_a_round_trip_and_by_a_fifth_at_most(void **state SL_UNUSED)
{
    enum { LONG_NS = 10 * BASE_NS };
    begin(SL_RLCC, 1);
    int64_t full = flow.bytes_per_s;
    assert_in_range(full, path.line_bytes_per_s * 0.999, path.line_bytes_per_s);
    ack(0, LONG_NS, LONG_NS);
    int64_t cut = flow.bytes_per_s;
    assert_in_range(cut, full / 1.2 - 1, full * 0.9);
    ack(0, LONG_NS, 2 * LONG_NS - 1);
    assert_int_equal(flow.bytes_per_s, cut);
    sl_congestion_on_loss(&flow, &path, 2 * LONG_NS);
    assert_in_range(flow.bytes_per_s, cut / 2 - 2, cut / 2 + 2);
    for (int round = 0; round < 100; round++)
        ack(0, BASE_NS, 3 * LONG_NS + round * BASE_NS);
    assert_int_equal(flow.bytes_per_s, full);
}

static struct source {
    struct sl_congestion control;
    int64_t in_flight, next_ns, delivered;
} sources[FLOWS];

/* Between `acked` and `served` packets travel, and from there to `end` they queue. */
static struct {
    struct packet {
        struct source *source;
        int marks;
        int64_t sent_ns, acked_ns;
    } ring[RING];
    unsigned acked, served, end;
} port;

static void offer(struct source *source, int64_t now_ns)
{
    if (source->in_flight >= source->control.window_bytes || now_ns < source->next_ns)
        return;
    unsigned queued = port.end - port.served;
    assert_true(port.end - port.acked < RING);
    port.ring[port.end++ % RING] =
        (struct packet){source, (queued > MARK_AT) + (queued > 2 * MARK_AT), now_ns, 0};
    source->in_flight += PACKET;
    source->next_ns = now_ns + sl_congestion_gap_ns(&source->control, PACKET);
}

static void take_acks(int64_t now_ns, bool counts)
{
    while (port.acked != port.served && port.ring[port.acked % RING].acked_ns <= now_ns) {
        struct packet *packet = &port.ring[port.acked++ % RING];
        flow = packet->source->control;
        ack(packet->marks, now_ns - packet->sent_ns, now_ns);
        packet->source->control = flow;
        packet->source->in_flight -= PACKET;
        packet->source->delivered += counts;
    }
}

static void share_a_port(enum sl_controller controller, int least_percent, int longest_queue)
{
    enum { STEPS = 100000 };
    begin(controller, 10);
    port.acked = port.served = port.end = 0;
    for (int i = 0; i < FLOWS; i++)
        sources[i] = (struct source){.control = flow};
    int64_t queued = 0, sum = 0, squares = 0;
    for (int64_t step = 0; step < INT64_C(2) * STEPS; step++) {
        int64_t now_ns = step * PACKET_NS;
        take_acks(now_ns, step >= STEPS);
        for (int i = 0; i < FLOWS; i++)
            offer(&sources[(i + step) % FLOWS], now_ns);
        if (port.served != port.end)
            port.ring[port.served++ % RING].acked_ns = now_ns + BASE_NS;
        queued += step >= STEPS ? port.end - port.served : 0;
    }
    for (int i = 0; i < FLOWS; i++) {
        sum += sources[i].delivered;
        squares += sources[i].delivered * sources[i].delivered;
    }
    assert_in_range(sum * 100 / STEPS, least_percent, 100);
    assert_in_range(queued / STEPS, 0, longest_queue);
    assert_true(sum * sum * 100 >= squares * FLOWS * 90);
}

static void flows_fill_a_port_fairly_with_a_short_queue(void **state SL_UNUSED)
{
    share_a_port(SL_DCTCP, 99, MARK_AT * 3 / 2);
    share_a_port(SL_SWIFT, 99, MARK_AT * 3 / 2);
    share_a_port(SL_RLCC, 90, MARK_AT * 3 / 2);
    share_a_port(SL_MVCM, 90, MARK_AT * 3 / 2);
    share_a_port(SL_DCQCN, 75, MARK_AT * 3 / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(losses_of_one_round_trip_halve_once),
        cmocka_unit_test(dcqcn_halves_and_recovers_by_halves),
        cmocka_unit_test(swift_paces_below_one_packet),
        cmocka_unit_test(swift_leaves_its_least_window_to_losses),
        cmocka_unit_test(mvcm_pauses_only_hot_flows),
        cmocka_unit_test(rlcc_acts_once_a_round_trip_and_by_a_fifth_at_most),
        cmocka_unit_test(flows_fill_a_port_fairly_with_a_short_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
