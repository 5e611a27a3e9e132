/* The engine against what queueing theory and arithmetic say, within 3%. */
#include "sim/trials.h"

#define assert_close(got, want) assert_within(got, want, 0.03)

/* The defaults, in nanoseconds. */
static const double PACKET = 20.48, LINK = 50, GLOBAL_LINK = 300, SWITCH = 100;

struct figures {
    double load, least_load, latency_ns, hops;
};

/* Every run also obeys Little's law, unless its nodes hold packets back. */
static struct figures measure(const char *options, int number, double load)
{
    struct sim_trial trial;
    run_trial(&trial, "%s%.0d --load %g", options, number, load);
    const struct sim_counts *counts = &trial.result.counts;
    struct sim_loads loads = sim_accepted_loads(&trial.result);
    struct figures figures = {loads.mean, loads.least, sim_mean_latency_ns(&counts->measured),
                              sim_mean_hops(&counts->measured)};
    assert_int_equal(counts->injected, counts->delivered + counts->in_flight);
    if (figures.load > 0.9 * load && load <= 0.1 && counts->measured.packets > 10000)
        assert_close((double)counts->packet_ns,
                     (double)counts->measured.packets * figures.latency_ns);
    sim_trial_destroy(&trial);
    return figures;
}

UNIT_TEST(input_queues_block_at_their_heads)
{
    const char *options = "--queues input --arrivals slotted --warm-up 4us --topology switch:";
    static const struct {
        int ports;
        double throughput;
    } CASES[] = {{2, 0.750}, {3, 0.683}, {4, 0.655}, {8, 0.618}, {256, 0.586}};
    for (size_t i = 0; i < SL_COUNT_OF(CASES); i++) {
        char timed[SL_FAILURE_TEXT_BYTES];
        snprintf(timed, sizeof timed, "--duration %dus %s", 1600 / CASES[i].ports, options);
        assert_close(measure(timed, CASES[i].ports, 1).load, CASES[i].throughput);
    }
}

UNIT_TEST(output_queues_carry_a_full_load)
{
    const char *options =
        "--arrivals slotted --buffer 64K --warm-up 50us --duration 100us --topology switch:";
    assert_close(measure(options, 16, 1).load, 1);
}

UNIT_TEST(an_output_queue_waits_as_theory_says)
{
    const char *options = "--arrivals slotted --buffer 64K --duration 1ms --topology switch:";
    for (int ports = 2; ports <= 8; ports *= 4) {
        double load = 0.6,
               wait = measure(options, ports, load).latency_ns - (2 * LINK + SWITCH + PACKET);
        assert_close(wait / PACKET, (ports - 1.0) / ports * load / (2 * (1 - load)));
    }
}

/* A node alone on a switch sends to itself, and waits only for its own link. */
UNIT_TEST(a_link_is_an_md1_or_mm1_queue)
{
    const double load = 0.5, unloaded = 2 * LINK + SWITCH + PACKET;
    double wait = measure("--duration 8ms --topology switch:", 1, load).latency_ns - unloaded;
    assert_close(wait / PACKET, load / (2 * (1 - load)));
    wait = measure("--lengths exponential --duration 16ms --topology switch:", 1, load).latency_ns -
           unloaded;
    assert_close(wait / PACKET, load / (1 - load));
}

UNIT_TEST(an_empty_network_takes_the_sum_of_its_delays)
{
    struct figures mesh = measure("--topology mesh:8x8 --duration 1ms", 0, 0.001);
    assert_within(mesh.latency_ns, (mesh.hops + 1) * (SWITCH + LINK) + LINK + PACKET, 0.001);
    mesh = measure("--topology mesh:8x8 --switching store --duration 1ms", 0, 0.001);
    assert_within(mesh.latency_ns, (mesh.hops + 1) * (SWITCH + LINK + PACKET) + LINK + PACKET,
                  0.001);
    struct figures fly = measure("--topology dragonfly:2 --traffic adv:1 --duration 1ms", 0, 0.001);
    assert_within(fly.latency_ns, (fly.hops + 1) * (SWITCH + LINK) + GLOBAL_LINK + PACKET, 0.001);
}

UNIT_TEST(credits_limit_a_link)
{
    const char *options = "--arrivals paced --topology switch:1 --duration 100us --buffer ";
    for (int packets = 1; packets <= 16; packets *= 2)
        assert_close(measure(options, packets * 256, 1).load,
                     fmin(1, packets * PACKET / (2 * LINK + SWITCH + PACKET)));
}

UNIT_TEST(paths_in_a_grid_have_the_mean_length)
{
    assert_close(measure("--topology mesh:8x8 --duration 50us", 0, 0.1).hops,
                 2 * (8 * 8 - 1) / (3.0 * 8));
    assert_close(measure("--topology torus:8x8 --duration 50us", 0, 0.1).hops, 2 * 8 / 4.0);
    const char *line =
        "--topology mesh:1000 --latency 1ns --delay 0 --warm-up 2us --duration 200us";
    assert_close(measure(line, 0, 0.0005).hops, 1000 / 3.0);
}

/* Just below the bound everything arrives; above it, some node gets no more than the bound. */
static void assert_saturates_at(const char *options, double bound)
{
    assert_within(measure(options, 0, 0.97 * bound).load, 0.97 * bound, 0.02);
    assert_true(measure(options, 0, fmin(1, 1.3 * bound)).least_load <= 1.01 * bound);
}

UNIT_TEST(grids_saturate_at_their_busiest_links)
{
#define PACED "--arrivals paced --duration 20us "
    assert_saturates_at(PACED "--topology mesh:8x8 --buffer 32K", 4.0 / 8);
    assert_saturates_at(PACED "--topology torus:12x12 --buffer 32K", 8.0 / 12);
    assert_saturates_at(PACED "--topology mesh:8x8 --traffic transpose", 1.0 / (8 - 1));
    assert_saturates_at(PACED "--topology mesh:8x8 --traffic complement", 2.0 / 8);
    assert_saturates_at(PACED "--topology torus:8 --traffic tornado", 1.0 / (4 - 1));
    assert_saturates_at(PACED "--topology torus:11 --traffic tornado", 1.0 / (6 - 1));
}

UNIT_TEST(dragonflies_saturate_at_their_busiest_links)
{
#define FLY "--topology dragonfly:p=4,a=8,h=4 --warm-up 6us --duration 3us "
    assert_close(measure(FLY "--traffic adv:1", 0, 0.06).load, 1.0 / (8 * 4));
    assert_close(measure(FLY "--traffic adv-local", 0, 0.4).load, 1.0 / 4);
    const char *valiant = FLY "--traffic adv:1 --routing valiant --warm-up 10us";
    assert_close(measure(valiant, 0, 0.45).load, 0.45);
    assert_true(measure(valiant, 0, 0.6).load <= 1.0 / 2);
    assert_true(measure(FLY "--traffic adv:4 --routing valiant:detour=lg", 0, 0.4).load <
                1.03 * (1.0 / 4 + 1.0 / 32));
}

UNIT_TEST(a_tapered_tree_divides_the_rate)
{
    const char *options =
        "--traffic shift:16 --warm-up 5us --duration 10us --topology pgft:m=8x4,w=1x";
    for (int taper = 1; taper <= 8; taper *= 2)
        assert_close(measure(options, 8 / taper, 1).load, fmin(1.0 / taper, 0.99));
}

UNIT_TEST(hashed_flows_leave_paths_unused)
{
    enum { PATHS = 16, LEAVES = 256 };
    struct sim_trial trial;
    run_trial(&trial,
              "--topology pgft:m=%dx%d --routing ecmp --traffic shift:%d --arrivals paced "
              "--load 0.05 --warm-up 0 --duration 1us",
              PATHS, LEAVES, PATHS);
    const struct sim_topology *tree = trial.topology;
    double used = 0;
    for (int leaf = tree->node_count; leaf < tree->node_count + LEAVES; leaf++)
        for (int up = 0; up < PATHS; up++)
            used += trial.result.links[tree->first_port[leaf] + PATHS + up].bytes > 0;
    assert_close(used / (LEAVES * PATHS), 1 - pow(1 - 1.0 / PATHS, PATHS));
    sim_trial_destroy(&trial);
}

UNIT_TEST(fairness_is_jains_index)
{
    struct sim_trial trial;
    run_trial(&trial, "--topology switch:5 --traffic incast --load 1 --duration 100us");
    assert_close(sim_accepted_loads(&trial.result).mean, 1.0 / 4);
    assert_within(sim_accepted_loads(&trial.result).fairness, 1, 0.001);
    trial.result.source_bytes[1] = trial.result.source_bytes[2] = 0;
    assert_close(sim_accepted_loads(&trial.result).fairness, 2.0 / 4);
    sim_trial_destroy(&trial);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(input_queues_block_at_their_heads),
        cmocka_unit_test(output_queues_carry_a_full_load),
        cmocka_unit_test(an_output_queue_waits_as_theory_says),
        cmocka_unit_test(a_link_is_an_md1_or_mm1_queue),
        cmocka_unit_test(an_empty_network_takes_the_sum_of_its_delays),
        cmocka_unit_test(credits_limit_a_link),
        cmocka_unit_test(paths_in_a_grid_have_the_mean_length),
        cmocka_unit_test(grids_saturate_at_their_busiest_links),
        cmocka_unit_test(dragonflies_saturate_at_their_busiest_links),
        cmocka_unit_test(a_tapered_tree_divides_the_rate),
        cmocka_unit_test(hashed_flows_leave_paths_unused),
        cmocka_unit_test(fairness_is_jains_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
