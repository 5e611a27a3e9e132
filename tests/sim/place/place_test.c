/* The trees, the ways to place ranks, and the flow model against packets. */
#include "sim/base/random.h"
#include "sim/place/forest.h"
#include "sim/place/puzzle.h"
#include "sim/place/search.h"
#include "sim/trials.h"

#include <string.h>

static struct sim_study open_study(const char *topology, const char *routing, const char *traffic,
                                   const char *nodes, int ranks_per_node)
{
    struct sim_study study = sim_study_default((struct sim_venue){0});
    study.scenario.topology = topology;
    study.scenario.routing = routing;
    study.traffic = traffic;
    study.scenario.replay.seating.node_list = nodes;
    study.scenario.replay.seating.ranks_per_node = ranks_per_node;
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

/* The model's errors over all links, as a part of the packets' bytes there. Destroys the study. */
static double error_of_model(struct sim_study *study)
{
    struct sim_flow_loads loads = sim_study_model(study, study->nodes);
    struct sim_result result;
    double time_ps = 0, errors = 0, bytes = 0;
    assert_ok(sim_study_simulate(study, study->nodes, &time_ps, &result));
    for (int port = 0; port < study->topology->port_count; port++) {
        errors += fabs(loads.link_bytes[port] - (double)result.links[port].bytes);
        bytes += sim_joins_switches(study->topology, port) * (double)result.links[port].bytes;
    }
    assert_true(loads.time_ps > 0 && (errors > 0 || loads.time_ps <= time_ps));
    free(loads.link_bytes);
    sim_result_destroy(&result);
    sim_study_destroy(study);
    return errors / bytes;
}

UNIT_TEST(the_model_has_every_byte_of_a_routing_that_keeps_order)
{
    static const char *const NETWORKS[][2] = {
        {"pgft:m=4x3x3,w=1x2x2", "ecmp"}, {"dragonfly:2", "min"}, {"torus:6x6", "dor"}};
    for (size_t i = 0; i < SL_COUNT_OF(NETWORKS); i++) {
        struct sim_study study =
            open_study(NETWORKS[i][0], NETWORKS[i][1], "alltoall:5x8", "random:20", 2);
        assert_true(error_of_model(&study) == 0);
    }
}

UNIT_TEST(the_model_hashes_a_trace_as_its_replay_does)
{
    FILE *file = tmpfile();
    fputs("num_ranks 16\n", file);
    for (int rank = 0; rank < 16; rank++)
        fprintf(file, "rank %d {send 900b to %d recv 900b from -1}\n", rank, (rank + 8) % 16);
    fflush(file);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    struct sim_study study = sim_study_default((struct sim_venue){0});
    study.scenario.topology = "pgft:m=2x4,w=1x4";
    study.scenario.routing = "ecmp";
    study.scenario.replay.traces = path;
    study.scenario.replay.seating.ranks_per_node = 2;
    assert_ok(sim_study_open(&study));
    assert_true(error_of_model(&study) == 0);
    fclose(file);
}

/* What is left is the noise of 1,000 packets a pair, which the tree spreads the thinnest. */
UNIT_TEST(the_model_has_the_means_of_a_routing_by_chance)
{
    static const char *const NETWORKS[][2] = {{"pgft:m=2x3x2,w=2x2x1,p=1x1x2", "spray"},
                                              {"dragonfly:p=1,a=3,h=2", "valiant"},
                                              {"dragonfly:p=1,a=3,h=2", "valiant:g"},
                                              {"dragonfly:p=1,a=3,h=2", "valiant:lg"},
                                              {"dragonfly:p=1,a=3,h=2", "valiant:gl"}};
    for (size_t i = 0; i < SL_COUNT_OF(NETWORKS); i++) {
        struct sim_study study =
            open_study(NETWORKS[i][0], NETWORKS[i][1], "stencil:3x4", "random:12", 1);
        study.scenario.packet_bytes = 1;
        assert_true(error_of_model(&study) < (i == 0 ? 0.05 : 0.02));
    }
}

UNIT_TEST(a_sampled_pattern_goes_from_a_few_nodes_to_all_alike)
{
    enum { GROUP = 200, GROUPS = 300 };
    struct sim_study study = open_study("switch:60000", NULL, "uniform", NULL, 1);
    double received[GROUPS] = {0};
    for (const struct sim_transfer *next = study.demand.transfers; next->from < GROUP; next++)
        received[next->to / GROUP] += next->bytes;
    for (int group = 0; group < GROUPS; group++)
        assert_within(received[group], GROUP * GROUP * study.bytes, 0.2);
    sim_study_destroy(&study);
}

static double part_from, part_to, shown;
static int showing_count;

static void begin_part(double from, double to)
{
    part_from = from;
    part_to = to;
}

static void expect_progress(double fraction, SL_UNUSED int64_t now_ps)
{
    double whole = part_from + (part_to - part_from) * fraction;
    assert_true(whole > shown - 1e-9 && whole <= 1);
    showing_count += whole > shown;
    shown = whole;
}

UNIT_TEST(the_model_and_a_search_show_one_rising_progress)
{
    static const char *const NETWORKS[][2] = {
        {"pgft:m=1x72,w=1x2", "spray"}, {"dragonfly:2", "ugal"}, {"dragonfly:2", "min"}};
    for (size_t i = 0; i <= SL_COUNT_OF(NETWORKS); i++) {
        bool searches = i == SL_COUNT_OF(NETWORKS);
        struct sim_study study =
            searches ? open_study("mesh:4x4", NULL, "stencil:4x4", NULL, 1)
                     : open_study(NETWORKS[i][0], NETWORKS[i][1], "uniform", NULL, 1);
        study.venue = (struct sim_venue){NULL, expect_progress, begin_part};
        begin_part(0, 1);
        shown = showing_count = 0;
        if (searches) {
            struct sim_search search = sim_search_begin(&study, 4);
            assert_true(showing_count > 5 && shown < 0.5);
            assert_ok(sim_search_run(&search, 4));
            sim_search_destroy(&search);
        } else {
            free(sim_study_model(&study, study.nodes).link_bytes);
        }
        assert_true(showing_count > 10 && shown > 0.9);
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
        cmocka_unit_test(the_model_hashes_a_trace_as_its_replay_does),
        cmocka_unit_test(the_model_has_the_means_of_a_routing_by_chance),
        cmocka_unit_test(a_sampled_pattern_goes_from_a_few_nodes_to_all_alike),
        cmocka_unit_test(the_model_and_a_search_show_one_rising_progress),
        cmocka_unit_test(every_placer_keeps_the_seats),
        cmocka_unit_test(tiles_and_bisection_find_the_quarters_of_a_grid)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
