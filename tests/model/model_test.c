/* The fits and Sandia's method, on machines that are made up, and the file of a model. */
#include "model/file.h"
#include "sandia.h"
#include "support/random.h"
#include "support/unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int64_t KIB = SL_KIB, MIB = SL_MIB;
enum { RANGES = 3, EAGER = 1, OFFERED = 2 };

#define assert_near(got, want, part) assert_true(fabs((got) - (want)) <= (part)*fabs(want) + 1e-6)

static const struct sl_cost_line TRUTH[RANGES][SL_MEASURED_VIEWS][SL_COST_COUNT] = {
    {{{400, 0.2}, {60, 0.2}, {40, 0.1}, {90, 0.1}, {0, 0}},
     {{410, 0.2}, {65, 0.2}, {45, 0.1}, {95, 0.1}, {0, 0}}},
    {{{900, 0.15}, {700, 0.15}, {300, 0.05}, {500, 0.1}, {0, 0}},
     {{950, 0.15}, {720, 0.15}, {300, 0.05}, {900, 0.1}, {9000, 0.2}}},
    {{{20000, 0.1}, {15000, 0.1}, {9000, 0.1}, {6000, 0.15}, {0, 0}},
     {{21000, 0.1}, {16000, 0.1}, {30000, 0}, {22000, 0}, {40000, 0.3}}}};

/* 52,000 ns offloaded is four fifths of 15,000 ns and 0.25 for each byte. */
enum { TRUE_CROSSING = 200000 };

static struct sl_model measure(double noise, uint64_t seed)
{
    const int64_t SIZES[] = {8,         64,        256,      KIB,      2 * KIB,  4 * KIB,
                             8 * KIB,   12 * KIB,  16 * KIB, 32 * KIB, 64 * KIB, 128 * KIB,
                             256 * KIB, 512 * KIB, MIB,      4 * MIB};
    struct sl_model model = {"shm", "data", .sample_count = SL_COUNT_OF(SIZES)};
    for (int i = 0; i < model.sample_count; i++) {
        model.samples[i].bytes = SIZES[i];
        int range = (SIZES[i] > 4 * KIB) + (SIZES[i] > 64 * KIB);
        for (int view = 0; view < SL_MEASURED_VIEWS; view++) {
            for (int cost = 0; cost < SL_COST_COUNT; cost++) {
                struct sl_cost_line line = TRUTH[range][view][cost];
                model.samples[i].ns[view][cost] =
                    (line.ns + line.ns_per_byte * (double)SIZES[i]) *
                    (1 + noise * (random_below(&seed, 2001) - 1000) / 1000);
            }
        }
    }
    assert_int_equal(sl_model_plan(&model), SL_OK);
    sl_model_fit(&model);
    return model;
}

static struct sl_model_error error_of(const struct sl_model *model, enum sl_view view,
                                      enum sl_cost cost)
{
    struct sl_model_error error;
    assert_true(sl_model_test(model, view, cost, &error));
    return error;
}

UNIT_TEST(exact_data_give_back_their_parameters)
{
    struct sl_model model = measure(0, 0);
    assert_int_equal(model.range_count, RANGES);
    for (int range = 0; range < RANGES; range++) {
        for (int view = 0; view < SL_MEASURED_VIEWS; view++) {
            for (int cost = 0; cost < SL_COST_COUNT; cost++) {
                struct sl_cost_line got = model.ranges[range].lines[view][cost];
                assert_near(got.ns, TRUTH[range][view][cost].ns, 1e-9);
                assert_near(got.ns_per_byte, TRUTH[range][view][cost].ns_per_byte, 1e-9);
            }
        }
    }
    struct sl_loggp loggp = model.ranges[0].loggp;
    assert_near(loggp.latency_ns, 270.0, 1e-9);
    assert_near(loggp.send_ns, 40.0, 1e-9);
    assert_near(loggp.receive_ns, 90.0, 1e-9);
    assert_near(loggp.gap_ns, 60.0, 1e-9);
    assert_near(loggp.ns_per_byte, 0.2, 1e-9);
    assert_near(error_of(&model, SL_VIEW_LOGGP, SL_COST_LATENCY).worst, 0.0, 0);
    assert_in_range(sl_model_pays_from(&model), TRUE_CROSSING - 1, TRUE_CROSSING + 1);
    assert_int_equal(sl_samples_pay_from(&model), 256 * KIB);
}

UNIT_TEST(noise_moves_predictions_by_little_more_than_itself)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct sl_model model = measure(0.03, seed);
        for (int cost = 0; cost < SL_COST_COUNT; cost++)
            assert_true(error_of(&model, SL_VIEW_OFFLOADED, cost).worst < 0.07);
        assert_near(model.ranges[OFFERED].loggp.ns_per_byte, 0.1, 0.05);
        assert_near((double)sl_model_pays_from(&model), (double)TRUE_CROSSING, 0.1);
    }
}

UNIT_TEST(sizes_that_are_held_back_change_only_the_error)
{
    struct sl_model model = measure(0, 0), before = model;
    int held = 0;
    for (int i = 0; i < model.sample_count; i++)
        if (!model.samples[i].is_fitted && held++ == 0)
            model.samples[i].ns[SL_VIEW_HOST][SL_COST_GAP] *= 2;
    sl_model_fit(&model);
    assert_memory_equal(model.ranges, before.ranges, sizeof model.ranges);
    assert_int_equal(held, 6);
    assert_near(error_of(&model, SL_VIEW_HOST, SL_COST_GAP).worst, 0.5, 1e-9);
    assert_near(error_of(&model, SL_VIEW_HOST, SL_COST_GAP).mean, 0.5 / held, 1e-9);
}

UNIT_TEST(no_parameter_is_negative_and_loggp_keeps_the_latency)
{
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct sl_model model = measure(1, seed), read;
        json_t *document = sl_model_to_json(&model);
        assert_int_equal(sl_model_from_json(document, &read), SL_OK);
        json_decref(document);
        assert_memory_equal(read.ranges, model.ranges, sizeof model.ranges);
        for (int64_t bytes = 1; bytes < 8 * MIB; bytes *= 8)
            assert_near(sl_model_predict_ns(&model, SL_VIEW_LOGGP, SL_COST_LATENCY, bytes),
                        sl_model_predict_ns(&model, SL_VIEW_HOST, SL_COST_LATENCY, bytes), 1e-9);
    }
}

UNIT_TEST(offload_may_pay_from_a_protocol_s_start_or_never)
{
    struct sl_model model = measure(0, 0);
    struct sl_cost_line *offered = model.ranges[OFFERED].lines[SL_VIEW_OFFLOADED];
    offered[SL_COST_SEND].ns = 0;
    assert_int_equal(sl_model_pays_from(&model), 64 * KIB + 1);
    memset(model.ranges[EAGER].lines[SL_VIEW_OFFLOADED], 0, sizeof TRUTH[0][0]);
    assert_int_equal(sl_model_pays_from(&model), 4 * KIB + 1);
    memset(model.ranges[0].lines[SL_VIEW_OFFLOADED], 0, sizeof TRUTH[0][0]);
    assert_int_equal(sl_model_pays_from(&model), 8);
    offered[SL_COST_SEND].ns_per_byte = 0.25;
    assert_int_equal(sl_model_pays_from(&model), SL_NEVER_PAYS);
}

/* Replaces a member of `part`, at a depth that the seed picks. */
static void damage(json_t *part, uint64_t *seed)
{
    static const char *const WRONG[] = {"null", "-1", "1e300", "\"8\"", "[]", "{}", "0", "true"};
    for (;;) {
        void *member = json_object_iter(part);
        size_t place = (size_t)random_below(
            seed, (int)(json_is_array(part) ? json_array_size(part) : json_object_size(part)));
        for (size_t i = 0; i < place && member; i++)
            member = json_object_iter_next(part, member);
        json_t *inner = member ? json_object_iter_value(member) : json_array_get(part, place);
        if (json_object_size(inner) + json_array_size(inner) > 0 && random_below(seed, 4)) {
            part = inner;
            continue;
        }
        json_t *wrong =
            json_loads(WRONG[random_below(seed, SL_COUNT_OF(WRONG))], JSON_DECODE_ANY, NULL);
        if (member)
            json_object_iter_set_new(part, member, wrong);
        else
            json_array_set_new(part, place, wrong);
        return;
    }
}

UNIT_TEST(a_damaged_model_is_refused_or_can_be_used)
{
    json_t *whole = json_load_file(VERSION_1, 0, NULL);
    int refused = 0;
    for (uint64_t number = 0; number < 400; number++) {
        json_t *document = json_deep_copy(whole);
        damage(document, &(uint64_t){number});
        struct sl_model model;
        if (sl_model_from_json(document, &model) == SL_OK) {
            json_t *again = sl_model_to_json(&model);
            assert_int_equal(sl_model_from_json(again, &model), SL_OK);
            json_decref(again);
        } else {
            refused++;
            assert_true(strstr(sl_failure_text(), "must be") ||
                        strstr(sl_failure_text(), "no model"));
        }
        json_decref(document);
    }
    json_decref(whole);
    assert_in_range(refused, 200, 399);
}

/* A transfer of a millisecond, of which the host spends `overhead` in the calls. */
static double overhead, stray_work;

static struct loop_times time_made_up_loop(double work, bool counts)
{
    double stray = !counts && work > stray_work && work < 1.5 * stray_work ? 1e-3 : 0;
    return (struct loop_times){.loop = fmax(1e-3, overhead + work) + stray, work, .agent = 2e-4};
}

UNIT_TEST(sandia_s_method_finds_the_overhead)
{
    for (int percent = 0; percent <= 100; percent++) {
        overhead = 1e-5 * percent;
        stray_work = percent % 2 ? 5e-4 : 0;
        struct overlap found = find_overlap(time_made_up_loop);
        assert_near(1e6 * found.transfer, 1000.0, 0.02);
        assert_near(1e6 * found.overhead, 10.0 * percent, 1e-9);
        assert_near(1e6 * found.agent, 200.0, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_data_give_back_their_parameters),
        cmocka_unit_test(noise_moves_predictions_by_little_more_than_itself),
        cmocka_unit_test(sizes_that_are_held_back_change_only_the_error),
        cmocka_unit_test(no_parameter_is_negative_and_loggp_keeps_the_latency),
        cmocka_unit_test(offload_may_pay_from_a_protocol_s_start_or_never),
        cmocka_unit_test(a_damaged_model_is_refused_or_can_be_used),
        cmocka_unit_test(sandia_s_method_finds_the_overhead)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
