/* The engine's promises to its parts, with small parts of the test's own. */
#include "sim/engine/port.h"
#include "sim/routing/routing.h"
#include "sim/trials.h"

#include <string.h>

enum { BYTES = 250, PACKET_PS = 20000, LINK_PS = 50000, SWITCH_PS = 100000, MOST = 64 };
enum { UNLOADED_PS = 2 * LINK_PS + SWITCH_PS + PACKET_PS };

/* At time 0 every node but the last sends it a burst, with alternating priorities if there are two.
 */
static struct burst {
    struct sim_workload workload;
    int length, priorities, sink;
    struct sim_packet received[MOST];
    int64_t times_ps[MOST];
    int count;
} burst;

static struct sim_trial trial;

static void send_burst(SL_UNUSED struct sim_workload *workload, struct sim_network *network,
                       int node)
{
    for (int i = 0; i < burst.length && node != burst.sink; i++)
        sim_send(network, &(struct sim_packet){.source = node,
                                               .destination = burst.sink,
                                               .bytes = BYTES,
                                               .priority = (uint8_t)(i % burst.priorities),
                                               .tag = (uint32_t)i});
}

static void receive(SL_UNUSED struct sim_workload *workload, struct sim_network *network,
                    SL_UNUSED int node, const struct sim_packet *packet)
{
    burst.times_ps[burst.count] = sim_now(network);
    burst.received[burst.count++] = *packet;
}

static void prepare(const char *topology, const char *routing)
{
    struct sim_scenario scenario = sim_scenario_default();
    scenario.topology = topology;
    scenario.routing = routing;
    scenario.packet_bytes = BYTES;
    assert_ok(sim_trial_prepare(&trial, &scenario, (struct sim_venue){0}));
    trial.setup.warm_ps = 0;
}

static void prepare_burst(const char *topology, int length, int priorities)
{
    prepare(topology, NULL);
    burst = (struct burst){{.start = send_burst, .on_delivery = receive},
                           length,
                           priorities,
                           .sink = trial.topology->node_count - 1};
    trial.setup.workload->destroy(trial.setup.workload);
    trial.setup.workload = &burst.workload;
    trial.setup.switches.priority_count = priorities;
    trial.setup.end_ps = SIM_NEVER;
}

static int destroy_trial(SL_UNUSED void **state)
{
    sim_trial_destroy(&trial);
    return 0;
}

UNIT_TEST(a_burst_arrives_in_order_and_to_the_picosecond)
{
    prepare_burst("switch:2", 40, 1);
    assert_ok(sim_run(&trial.setup, &trial.result));
    assert_int_equal(burst.count, 40);
    for (int i = 0; i < burst.count; i++) {
        assert_int_equal(burst.received[i].tag, i);
        assert_int_equal(burst.times_ps[i], UNLOADED_PS + i * PACKET_PS);
    }
    assert_int_equal(trial.result.links[0].bytes, 40 * BYTES);
    assert_within(sim_latency_quantile_ns(&trial.result, 0.5) * SIM_NS,
                  UNLOADED_PS + 19 * PACKET_PS, 0.01);
}

UNIT_TEST(a_packet_does_not_outrun_its_tail_on_a_faster_link)
{
    prepare_burst("switch:2", 1, 1);
    sim_topology_join(trial.topology, 0, 0, 2, 0, 10, LINK_PS);
    assert_ok(sim_run(&trial.setup, &trial.result));
    assert_int_equal(burst.times_ps[0], UNLOADED_PS + 9 * PACKET_PS);
}

static const int64_t TIMES_PS[] = {5 * SIM_S, 7, 7, SIM_US, 3, 7, SIM_MS};

static void set_timers(SL_UNUSED struct sim_workload *workload, struct sim_network *network,
                       SL_UNUSED int node)
{
    for (uint32_t token = 0; token < SL_COUNT_OF(TIMES_PS); token++)
        sim_set_timer(network, TIMES_PS[token], token);
}

static void note_timer(SL_UNUSED struct sim_workload *workload, struct sim_network *network,
                       SL_UNUSED int node, uint32_t token)
{
    assert_int_equal(sim_now(network), TIMES_PS[token]);
    burst.times_ps[burst.count++] = token;
}

UNIT_TEST(timers_fire_in_order_until_the_run_ends)
{
    prepare_burst("switch:1", 0, 1);
    burst.workload = (struct sim_workload){.start = set_timers, .on_timer = note_timer};
    trial.setup.end_ps = SIM_MS + 1;
    assert_ok(sim_run(&trial.setup, &trial.result));
    static const int64_t TOKENS[] = {4, 1, 2, 5, 3, 6};
    assert_int_equal(burst.count, SL_COUNT_OF(TOKENS));
    assert_memory_equal(burst.times_ps, TOKENS, sizeof TOKENS);
    assert_int_equal(trial.result.end_ps, SIM_MS + 1);
}

static int pick_highest(SL_UNUSED struct sim_arbiter *arbiter,
                        SL_UNUSED struct sim_network *network, SL_UNUSED int port, uint32_t ready)
{
    return 31 - __builtin_clz(ready);
}

UNIT_TEST(an_arbiter_replaces_the_round_robin)
{
    prepare_burst("switch:2", 20, 2);
    trial.setup.switches.arbiter = &(struct sim_arbiter){pick_highest};
    assert_ok(sim_run(&trial.setup, &trial.result));
    for (int i = 0; i < 20; i++)
        assert_int_equal(burst.received[i].priority, i < 10);
}

static bool admit_four(SL_UNUSED struct sim_flow_control *control, struct sim_network *network,
                       SL_UNUSED int in_port, int out_port,
                       SL_UNUSED const struct sim_packet *packet)
{
    return sim_port(network, out_port)->queued_bytes < 4 * BYTES;
}

static void note_queue(SL_UNUSED struct sim_marker *marker, struct sim_network *network, int port,
                       struct sim_packet *packet)
{
    packet->marks = (uint8_t)(sim_port(network, port)->queued_bytes / BYTES);
}

UNIT_TEST(drops_are_counted_and_marks_carried)
{
    prepare_burst("switch:3", 20, 1);
    trial.setup.switches.flow_control = &(struct sim_flow_control){.admit = admit_four};
    trial.setup.switches.marker = &(struct sim_marker){.on_enqueue = note_queue};
    assert_ok(sim_run(&trial.setup, &trial.result));
    assert_in_range(burst.count, 20 + 3, 20 + 4);
    assert_int_equal(trial.result.counts.dropped, 40 - burst.count);
    assert_int_equal(burst.received[0].marks, 0);
    assert_int_equal(burst.received[burst.count - 1].marks, 3);
    assert_int_equal(trial.result.links[trial.topology->port_count - 1].peak_queue_bytes,
                     4 * BYTES);
}

static bool signal_at_first(SL_UNUSED struct sim_flow_control *control, struct sim_network *network,
                            int in_port, SL_UNUSED int out_port, const struct sim_packet *packet)
{
    if (packet->tag == 0)
        sim_signal_control(network, in_port, packet);
    return true;
}

static bool is_odd(const struct sim_packet *packet, SL_UNUSED const void *context)
{
    return packet->tag % 2;
}

static void park_odd(SL_UNUSED struct sim_flow_control *control, struct sim_network *network,
                     int port, SL_UNUSED const struct sim_packet *signal)
{
    sim_queue_pause(network, port, 1, true);
    sim_queue_move(network, port, 0, 1, is_odd, NULL);
    sim_set_port_timer(network, port, SIM_MS, 1);
}

static void resume(SL_UNUSED struct sim_flow_control *control, struct sim_network *network,
                   int port, uint32_t queue)
{
    sim_queue_pause(network, port, (int)queue, false);
}

UNIT_TEST(a_signal_can_park_a_stream_upstream)
{
    prepare_burst("switch:2", 30, 1);
    trial.setup.switches.flow_control = &(struct sim_flow_control){
        .side_queue_count = 1, .admit = signal_at_first, .on_signal = park_odd, .on_timer = resume};
    assert_ok(sim_run(&trial.setup, &trial.result));
    enum { BEFORE = (2 * LINK_PS + SWITCH_PS) / PACKET_PS };
    for (int i = 0; i < 10; i++) {
        assert_int_equal(burst.received[BEFORE + i].tag, BEFORE + 2 * i);
        assert_int_equal(burst.received[20 + i].tag, BEFORE + 2 * i + 1);
    }
    assert_int_equal(burst.times_ps[20], SIM_MS + UNLOADED_PS);
}

/* The first ring's nodes send three switches on; the second's talk among themselves for ever. */
static void send_on(SL_UNUSED struct sim_workload *workload, struct sim_network *network, int node,
                    SL_UNUSED const struct sim_packet *packet)
{
    sim_send(network, &(struct sim_packet){.source = node,
                                           .destination = node < 8 ? (node + 3) % 8 : node,
                                           .bytes = BYTES});
}

static void start_sending(struct sim_workload *workload, struct sim_network *network, int node)
{
    send_on(workload, network, node, NULL);
}

static void assert_deadlocks(enum sim_queueing queueing)
{
    prepare_burst("torus:8x2", 0, 1);
    sim_routing_free(trial.setup.routing);
    assert_ok(sim_routing_make("dor:vcs=1", trial.topology, 1, &trial.setup.routing));
    burst.workload = (struct sim_workload){.start = start_sending, .on_sent = send_on};
    trial.setup.switches.queueing = queueing;
    trial.setup.switches.buffer_bytes = 2 * BYTES;
    assert_int_equal(sim_run(&trial.setup, &trial.result), SL_ERR_OTHER);
    assert_non_null(strstr(sl_failure_text(), "the full buffers of 8 links wait for each other"));
}

UNIT_TEST(deadlock_is_found_while_other_packets_move)
{
    assert_deadlocks(SIM_OUTPUT_QUEUES);
}

UNIT_TEST(deadlock_is_found_behind_input_queues)
{
    assert_deadlocks(SIM_INPUT_QUEUES);
}

static int step_astray(SL_UNUSED struct sim_routing *routing,
                       SL_UNUSED const struct sim_place *place, SL_UNUSED struct sim_packet *packet)
{
    return 0;
}

UNIT_TEST(a_packet_that_goes_astray_fails_the_run)
{
    prepare_burst("switch:2", 1, 1);
    trial.setup.routing->step = step_astray;
    assert_int_equal(sim_run(&trial.setup, &trial.result), SL_ERR_INTERN);
}

static void ignore(SL_UNUSED struct sim_workload *workload, SL_UNUSED struct sim_network *network,
                   SL_UNUSED int node, SL_UNUSED const struct sim_packet *packet)
{
}

/* Parts that do nothing still have every event handled in its turn, and every packet queued. */
static void run_without_shortcuts(struct sim_trial *plain)
{
    static struct sim_marker idle_marker;
    assert_ok(sim_trial_prepare(plain, &trial.scenario, (struct sim_venue){0}));
    plain->topology->district_count = 0;
    plain->setup.switches.marker = &idle_marker;
    plain->setup.workload->on_delivery = ignore;
    assert_ok(sim_run(&plain->setup, &plain->result));
}

UNIT_TEST(districts_and_unsorted_events_change_no_count)
{
    static const char *const CASES[] = {
        "--routing ugal:threshold=1 --load 0.8",
        "--routing piggyback:margin=1 --traffic adv:1 --load 0.4",
        "--routing acor --load 0.6 --packet 40 --lengths exponential",
        "--routing valiant --load 0.7 --queues input --buffer 2K",
        "--routing min --load 0.5 --latency 1ns --global-latency 9us --duration 20us"};
    for (size_t i = 0; i < SL_COUNT_OF(CASES); i++) {
        run_trial(&trial, "--topology dragonfly:2 --warm-up 1us --duration 4us %s", CASES[i]);
        struct sim_trial plain;
        run_without_shortcuts(&plain);
        assert_true(trial.result.counts.measured.packets > 1000);
        assert_memory_equal(&trial.result.counts, &plain.result.counts, sizeof plain.result.counts);
        assert_memory_equal(trial.result.links, plain.result.links,
                            (size_t)plain.topology->port_count * sizeof *plain.result.links);
        sim_trial_destroy(&plain);
        sim_trial_destroy(&trial);
    }
    trial = (struct sim_trial){0};
}

#define TRIAL_TEST(name) cmocka_unit_test_teardown(name, destroy_trial)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TRIAL_TEST(a_burst_arrives_in_order_and_to_the_picosecond),
        TRIAL_TEST(a_packet_does_not_outrun_its_tail_on_a_faster_link),
        TRIAL_TEST(timers_fire_in_order_until_the_run_ends),
        TRIAL_TEST(an_arbiter_replaces_the_round_robin),
        TRIAL_TEST(drops_are_counted_and_marks_carried),
        TRIAL_TEST(a_signal_can_park_a_stream_upstream),
        TRIAL_TEST(deadlock_is_found_while_other_packets_move),
        TRIAL_TEST(deadlock_is_found_behind_input_queues),
        TRIAL_TEST(a_packet_that_goes_astray_fails_the_run),
        TRIAL_TEST(districts_and_unsorted_events_change_no_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
