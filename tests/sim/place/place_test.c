/* The trees, the ways to place ranks, and the flow model against packets. */
#include "sim/base/random.h"
#include "sim/place/forest.h"
#include "sim/place/puzzle.h"
#include "sim/trials.h"

#include <string.h>

static struct sim_study open_study(const char *topology, const char *routing, const char *traffic,
                                   const char *nodes, int ranks_per_node)
{
    struct sim_study study = sim_study_default((struct sim_venue){0});
    study.scenario.topology = topology;
    study.scenario.routing = routing;
    study.traffic = traffic;
    study.node_list = nodes;
    study.ranks_per_node = ranks_per_node;
    study.bytes = 1000;
    assert_ok(sim_study_open(&study));
    return study;
}

UNIT_TEST(the_trees_learn_a_curve_among_idle_features)
{
    enum { COUNT = 200, FEATURES = 4 };
    double features[COUNT][FEATURES];
    struct sim_example examples[COUNT];
    uint64_t random = 1;
    for (int i = 0; i < COUNT; i++) {
        for (int j = 0; j < FEATURES; j++)
            features[i][j] = j == 3 ? 7 : sim_random_fraction(&random);
        examples[i] = (struct sim_example){features[i], 2 + sin(6 * features[i][1])};
    }
    struct sim_forest forest = sim_forest_grow(examples, COUNT, FEATURES, 1);
    assert_within(sim_forest_predict(&forest, examples[0].features), examples[0].value, 1e-9);
    for (int tenths = 1; tenths < 10; tenths++)
        assert_within(sim_forest_predict(&forest, (double[]){0.5, tenths / 10.0, 0.5, 7}),
                      2 + sin(0.6 * tenths), 0.1);
    sim_forest_destroy(&forest);
}

UNIT_TEST(the_model_has_every_byte_of_a_routing_that_keeps_order)
{
    static const char *const NETWORKS[][2] = {
        {"pgft:m=4x3x3,w=1x2x2", "ecmp"}, {"dragonfly:2", "min"}, {"torus:6x6", "dor"}};
    for (size_t i = 0; i < SL_COUNT_OF(NETWORKS); i++) {
        struct sim_study study =
            open_study(NETWORKS[i][0], NETWORKS[i][1], "alltoall:5x8", "random:20", 2);
        struct sim_flow_loads loads = sim_study_model(&study, study.nodes);
        struct sim_result result;
        double time_ps = 0;
        assert_ok(sim_study_simulate(&study, study.nodes, &time_ps, &result));
        for (int port = 0; port < study.topology->port_count; port++)
            assert_int_equal(loads.link_bytes[port], result.links[port].bytes);
        assert_true(loads.time_ps > 0 && loads.time_ps <= time_ps);
        free(loads.link_bytes);
        sim_result_destroy(&result);
        sim_study_destroy(&study);
    }
}

static int by_number(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

UNIT_TEST(every_placer_keeps_the_seats)
{
    static const char *const JOBS[] = {"stencil:1", "stencil:3x1x5", "alltoall:2x6", "stencil:17"};
    static sim_placer *const PLACERS[] = {sim_shuffle_nodes, sim_shuffle_switches,
                                          sim_place_tiles,   sim_place_by_bisection,
                                          sim_swap_for_hops, sim_swap_for_load};
    for (uint64_t seed = 0; seed < 12; seed++) {
        struct sim_study study = open_study(seed % 2 ? "dragonfly:2" : "mesh:5x5", NULL,
                                            JOBS[seed / 3], "random:20", 1 + (int)(seed % 3));
        struct sim_puzzle puzzle;
        sim_puzzle_make(&puzzle, &study);
        uint64_t random = seed;
        int nodes[20];
        for (size_t i = 0; i < SL_COUNT_OF(PLACERS); i++) {
            PLACERS[i](&puzzle, &random, nodes);
            qsort(nodes, (size_t)puzzle.rank_count, sizeof *nodes, by_number);
            assert_memory_equal(nodes, study.nodes, (size_t)puzzle.rank_count * sizeof *nodes);
        }
        sim_puzzle_destroy(&puzzle);
        sim_study_destroy(&study);
    }
}

/* An open grid of 8 by 8 on four nodes: rows cut 24 edges, and quarters 16, which is the least. */
UNIT_TEST(tiles_and_bisection_find_the_quarters_of_a_grid)
{
    static sim_placer *const PLACERS[] = {sim_place_tiles, sim_place_by_bisection};
    struct sim_study study = open_study("switch:4", NULL, "stencil:8x8,wrap=no", NULL, 16);
    struct sim_puzzle puzzle;
    sim_puzzle_make(&puzzle, &study);
    for (size_t i = 0; i < SL_COUNT_OF(PLACERS); i++) {
        double least_bytes = INFINITY;
        for (uint64_t seed = 0; seed < 10; seed++) {
            int nodes[64];
            PLACERS[i](&puzzle, &(uint64_t){sim_hash(seed, 0)}, nodes);
            struct sim_flow_loads loads = sim_study_model(&study, nodes);
            least_bytes = fmin(least_bytes, loads.bytes);
            free(loads.link_bytes);
        }
        assert_int_equal(least_bytes, 2 * 16 * study.bytes);
    }
    sim_puzzle_destroy(&puzzle);
    sim_study_destroy(&study);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_trees_learn_a_curve_among_idle_features),
        cmocka_unit_test(the_model_has_every_byte_of_a_routing_that_keeps_order),
        cmocka_unit_test(every_placer_keeps_the_seats),
        cmocka_unit_test(tiles_and_bisection_find_the_quarters_of_a_grid)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
