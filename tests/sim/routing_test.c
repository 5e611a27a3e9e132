/* Topologies and routings, against a search of the graph and under load. */
#include "base/memory.h"
#include "sim/experiment/experiment.h"
#include "sim/routing/routing.h"
#include "sim/trials.h"

#include <stdlib.h>

enum { ROOM = 64 };

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define TREE_ROUTINGS \
    NAMES("dmodk", "smodk", "gdmodk", "gsmodk", "random", "ecmp", "spray", "flowlet")
#define DETOURING                                                                                \
    NAMES("valiant", "valiant:g", "valiant:lg", "valiant:gl", "ugal", "piggyback", "qcn-switch", \
          "acor", "acor:level=packet", "piggyback:detour=acor", "lian")

static struct sim_topology *make_topology(const char *text)
{
    struct sim_topology *topology = NULL;
    struct sim_cabling cabling = sim_scenario_default().cabling;
    assert_ok(sim_topology_make(text, &cabling, &topology));
    return topology;
}

/* In links, with no node on the way. */
static int *distances_from(const struct sim_topology *topology, int source)
{
    int *distances = sl_alloc_zeroed((size_t)topology->device_count, sizeof(int));
    int *queue = sl_alloc_zeroed((size_t)topology->device_count + 1, sizeof(int)), *end = queue;
    *end++ = source;
    for (const int *device = queue; device < end; device++) {
        for (int port = topology->first_port[*device]; port < topology->first_port[*device + 1];
             port++) {
            int next = topology->links[port].to_device;
            if (next < 0 || distances[next])
                continue;
            assert_int_equal(topology->links[topology->links[port].to_port].to_port, port);
            distances[next] = distances[*device] + 1;
            if (next >= topology->node_count)
                *end++ = next;
        }
    }
    free(queue);
    return distances;
}

/* `most_links` is 0 if every path must be a shortest one. */
static void check_paths(const struct sim_topology *topology, const char *name, int most_links)
{
    struct sim_routing *routing = NULL;
    assert_ok(sim_routing_make(name, topology, 1, &routing));
    uint64_t random = 1;
    for (int source = 0; source < topology->node_count; source++) {
        int *distances = distances_from(topology, source), path[ROOM], again[ROOM];
        for (int destination = 0; destination < topology->node_count; destination++) {
            int length = sim_routing_walk(routing, source, destination, 7, &random, path, ROOM);
            assert_in_range(length, distances[destination],
                            most_links ? most_links : distances[destination]);
            sim_routing_walk(routing, source, destination, 7, &random, again, ROOM);
            if (routing->keeps_order)
                assert_memory_equal(path, again, (size_t)length * sizeof *path);
        }
        free(distances);
    }
    sim_routing_free(routing);
}

static void check_all(const char *const *topologies, const char *const *routings, int most_links)
{
    for (; *topologies; topologies++) {
        struct sim_topology *topology = make_topology(*topologies);
        assert_ok(sim_topology_set_types(topology, "0"));
        for (const char *const *name = routings; *name; name++)
            check_paths(topology, *name, most_links);
        sim_topology_free(topology);
    }
}

UNIT_TEST(trees_and_grids_are_routed_by_shortest_paths)
{
    check_all(NAMES("switch:1", "pgft:3x2x4", "pgft:m=4x3x2,w=1x2x3,p=1x2x4",
                    "pgft:m=3x1x5,w=2x3x1,p=2x1x3"),
              TREE_ROUTINGS, 0);
    check_all(NAMES("mesh:1", "mesh:5x1x3", "torus:2x2", "torus:1x7", "torus:4x3x6"), NAMES("dor"),
              0);
}

UNIT_TEST(a_dragonfly_takes_three_links_or_six)
{
    const char *const *flies = NAMES("dragonfly:p=1,a=1,h=1", "dragonfly:p=2,a=1,h=3",
                                     "dragonfly:p=1,a=3,h=1", "dragonfly:p=1,a=4,h=2");
    check_all(flies, NAMES("min"), 2 + 3);
    check_all(flies, DETOURING, 2 + 6);
}

UNIT_TEST(topologies_have_their_sizes)
{
    static const struct {
        const char *text;
        int nodes, switches;
    } CASES[] = {{"pgft:m=8x4x2,w=1x2x1,p=1x1x4", 64, 8 + 4 + 2},
                 {"pgft:4x4x4", 64, 48},
                 {" Dragonfly : P = 4, a=8, h=4, ", 1056, 264},
                 {"dragonfly:8", 16512, 2064},
                 {"TORUS:3 X 4", 12, 12}};
    for (size_t i = 0; i < SL_COUNT_OF(CASES); i++) {
        struct sim_topology *topology = make_topology(CASES[i].text);
        assert_int_equal(topology->node_count, CASES[i].nodes);
        assert_int_equal(topology->device_count, CASES[i].nodes + CASES[i].switches);
        sim_topology_free(topology);
    }
}

/* With room for one packet in a buffer, any cycle of waits soon closes, and the run would fail. */
static void saturate(const char *topology, const char *const *routings, const char *const *patterns)
{
    for (; *routings; routings++) {
        for (const char *const *pattern = patterns; *pattern; pattern++) {
            struct sim_trial trial;
            run_trial(&trial,
                      "--topology %s --routing %s --traffic %s --load 1 --buffer 256 --latency 5ns "
                      "--global-latency 5ns --delay 0 --warm-up 4us --duration 1us",
                      topology, *routings, *pattern);
            assert_true(trial.result.counts.measured.packets > 0);
            sim_trial_destroy(&trial);
        }
    }
}

UNIT_TEST(no_routing_deadlocks)
{
    saturate("dragonfly:2", DETOURING, NAMES("uniform", "adv:2", "adv-local"));
    saturate("pgft:m=4x2x3,w=2x2x1,p=1x1x2", TREE_ROUTINGS, NAMES("uniform", "hotspot"));
    saturate("torus:8x5", NAMES("dor"), NAMES("uniform", "tornado", "permutation"));
}

static struct sim_reading on_small_dragonfly(const char *routing, const char *traffic, double load)
{
    struct sim_lab lab = {.seed = 1};
    struct sim_reading reading = sim_measure(
        &lab,
        "--topology dragonfly:2 --routing %s --traffic %s --load %g --warm-up 80us --duration 20us",
        routing, traffic, load);
    assert_ok(lab.status);
    return reading;
}

UNIT_TEST(adaptive_routings_detour_only_when_they_must)
{
    for (const char *const *name = NAMES("ugal", "piggyback", "qcn-switch", "lian"); *name;
         name++) {
        assert_true(on_small_dragonfly(*name, "uniform", 0.2).detoured < 0.01);
        assert_true(on_small_dragonfly(*name, "adv:1", 0.3).loads.mean > 0.9 * 0.3);
    }
}

/* Were detours by the minimal path's own port never taken, it could carry only a third. */
UNIT_TEST(ugal_carries_what_valiant_does_past_saturation)
{
    struct sim_trial trial;
    run_trial(&trial, "--topology dragonfly:3 --routing ugal --traffic adv:1 --load 0.6 "
                      "--warm-up 20us --duration 5us");
    assert_within(sim_accepted_loads(&trial.result).mean, 0.5, 0.05);
    sim_trial_destroy(&trial);
}

/* The longest packet is then twelve times the mean. */
UNIT_TEST(thresholds_count_mean_packets)
{
    for (const char *const *name = NAMES("ugal", "qcn-switch"); *name; name++) {
        char routing[SIM_NAME_BYTES];
        snprintf(routing, sizeof routing, "%s --lengths exponential", *name);
        assert_within(on_small_dragonfly(routing, "adv:1", 0.2).latency_ns,
                      on_small_dragonfly(*name, "adv:1", 0.2).latency_ns, 0.5);
    }
}

static double hops_gained_under_load(const char *routing)
{
    return on_small_dragonfly(routing, "adv:2", 0.45).hops -
           on_small_dragonfly(routing, "adv:2", 0.2).hops;
}

UNIT_TEST(short_detours_grow_with_the_load)
{
    double valiant_hops = on_small_dragonfly("valiant", "adv:1", 0.05).hops;
    assert_true(on_small_dragonfly("acor", "adv:1", 0.05).hops < valiant_hops - 1.5);
    assert_true(hops_gained_under_load("acor") > 0.5);
    /* Below half the link's rate, it still skips the first local hop. */
    assert_true(hops_gained_under_load("lian") > 0.3);
}

UNIT_TEST(lian_fills_the_minimal_link_before_it_detours)
{
    struct sim_reading lian = on_small_dragonfly("lian", "adv:1", 0.15);
    assert_true(lian.detoured < 0.75);
    assert_true(lian.latency_ns < 0.95 * on_small_dragonfly("valiant:g", "adv:1", 0.15).latency_ns);
}

/* Which of a leaf's 8 links up carry the one flow that leaves it. */
static int paths_used(const char *routing)
{
    struct sim_trial trial;
    run_trial(&trial,
              "--topology pgft:m=1x2,w=1x8 --traffic shift --arrivals paced --load 0.02 --duration "
              "100us --routing %s",
              routing);
    int used = 0;
    for (int up = 1; up <= 8; up++)
        used += trial.result.links[trial.topology->first_port[2] + up].bytes > 0;
    sim_trial_destroy(&trial);
    return used;
}

UNIT_TEST(a_flowlet_ends_after_its_gap)
{
    assert_int_equal(paths_used("ecmp"), 1);
    assert_int_equal(paths_used("spray"), 8);
    assert_int_equal(paths_used("flowlet:gap=1.1us"), 1);
    assert_int_equal(paths_used("flowlet:gap=1us"), 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(trees_and_grids_are_routed_by_shortest_paths),
        cmocka_unit_test(a_dragonfly_takes_three_links_or_six),
        cmocka_unit_test(topologies_have_their_sizes),
        cmocka_unit_test(no_routing_deadlocks),
        cmocka_unit_test(adaptive_routings_detour_only_when_they_must),
        cmocka_unit_test(ugal_carries_what_valiant_does_past_saturation),
        cmocka_unit_test(thresholds_count_mean_packets),
        cmocka_unit_test(short_detours_grow_with_the_load),
        cmocka_unit_test(lian_fills_the_minimal_link_before_it_detours),
        cmocka_unit_test(a_flowlet_ends_after_its_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
