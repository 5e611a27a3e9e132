/* The two learners behind RL-CC, on problems whose answers are known, and what its policy sees. */
#include "base/compiler.h"
#include "sim/base/random.h"
#include "sim/rlcc/boost.h"
#include "sim/rlcc/perceptron.h"
#include "support/unit.h"

static struct sim_decision draw_example(uint64_t *random)
{
    struct sim_decision example = {0};
    for (int i = 0; i < SL_RLCC_FEATURES; i++)
        example.features[i] = sim_random_below(random, 2 * SL_RLCC_ONE) - SL_RLCC_ONE;
    return example;
}

static void the_gradient_is_the_slope_of_the_output(void **state SL_UNUSED)
{
    const double step = 1e-7;
    uint64_t random = 1;
    struct sim_perceptron perceptron;
    sim_perceptron_init(&perceptron, &random);
    struct sim_decision example = draw_example(&random);
    double gradient[SIM_WEIGHTS] = {0}, steepest = 0;
    double output = sim_perceptron_output(&perceptron, example.features);
    sim_perceptron_add_gradient(&perceptron, example.features, 1, gradient);
    for (int i = 0; i < SIM_WEIGHTS; i++) {
        struct sim_perceptron moved = perceptron;
        moved.weights[i] += step;
        double slope = (sim_perceptron_output(&moved, example.features) - output) / step;
        assert_true(fabs(slope - gradient[i]) < 1e-5);
        steepest = fmax(steepest, fabs(slope));
    }
    assert_true(steepest > 0.01);
}

static int32_t staircase(const int32_t *features)
{
    return (features[0] > 1000 ? 2000 : -500) + (features[1] > 0 && features[3] > -2000 ? 700 : 0);
}

static void trees_find_steps_that_they_were_not_shown(void **state SL_UNUSED)
{
    enum { COUNT = 2000 };
    static struct sim_decision examples[COUNT];
    uint64_t random = 2;
    for (int i = 0; i < COUNT; i++) {
        examples[i] = draw_example(&random);
        examples[i].label = staircase(examples[i].features);
    }
    struct sl_tree trees[SL_TREES];
    assert_true(sim_boost(examples, COUNT, trees) < 1);
    int right = 0;
    for (int i = 0; i < COUNT; i++) {
        struct sim_decision fresh = draw_example(&random);
        right += sl_trees_decide(trees, fresh.features) == staircase(fresh.features);
    }
    assert_in_range(right, COUNT * 99 / 100, COUNT);
}

static int32_t change_seen_after(int round_trips)
{
    enum { BASE_NS = 10000, RTT_NS = 16000 };
    struct sl_path path = {SL_RLCC, 4096, 4096, 1 << 20, 1000000000, .base_rtt_ns = BASE_NS};
    struct sl_congestion flow;
    sl_congestion_start(&flow, &path, 0);
    assert_true(sl_rlcc_observe(&flow, &path, BASE_NS, BASE_NS));
    assert_true(sl_rlcc_observe(&flow, &path, RTT_NS, BASE_NS + round_trips * RTT_NS));
    return flow.rlcc.features[SL_RLCC_SIGNAL_CHANGE];
}

/* A round trip of 1.6 bases raises the signal by 12.5 times 0.1. */
static void a_flow_that_seldom_decides_sees_the_change_of_four_round_trips(void **state SL_UNUSED)
{
    assert_in_range(change_seen_after(1), 1.24 * SL_RLCC_ONE, 1.25 * SL_RLCC_ONE);
    assert_int_equal(change_seen_after(4), change_seen_after(1));
    assert_int_equal(change_seen_after(40), change_seen_after(1) / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_gradient_is_the_slope_of_the_output),
        cmocka_unit_test(trees_find_steps_that_they_were_not_shown),
        cmocka_unit_test(a_flow_that_seldom_decides_sees_the_change_of_four_round_trips),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
