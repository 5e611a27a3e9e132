#include "mpi/sparse/shape.h"
#include "support/unit.h"

#include <stdio.h>
#include <string.h>

static const char *spelled(struct sl_shape shape)
{
    static char text[SL_MOST_LAYERS * 12];
    *text = '\0';
    for (int depth = 0; depth < shape.layer_count; depth++)
        sprintf(text + strlen(text), "%s%d", depth ? "," : "", shape.degrees[depth]);
    return text;
}

static struct sl_shape chosen(int size, int64_t count, bool has_network)
{
    struct sl_density density = {count, count * (size + 1) / 2};
    return sl_shape_for_load(&(struct sl_load){density, density, 8, has_network, false}, size);
}

static void check_falls_and_fits(struct sl_shape shape, int size)
{
    int64_t holders = 1;
    for (int depth = 0; depth < shape.layer_count; depth++) {
        assert_in_range(shape.degrees[depth], 2, depth ? shape.degrees[depth - 1] : size);
        holders *= shape.degrees[depth];
    }
    assert_in_range(holders, size / 2 + 1, size);
}

static void degrees_fall_and_fit_any_rank_count(void **state SL_UNUSED)
{
    for (int size = 1; size < 100000; size += 1 + size / 50) {
        check_falls_and_fits(sl_shape_for_size(size), size);
        for (int64_t count = 0; count < INT64_C(1) << 42; count = count * 300 + 1)
            check_falls_and_fits(chosen(size, count, size % 2), size);
    }
}

static void sparser_data_and_dearer_messages_mean_lower_degrees(void **state SL_UNUSED)
{
    for (int size = 61; size <= 64; size += 3) {
        assert_int_equal(chosen(size, 10000000, true).degrees[0], size);
        assert_in_range(chosen(size, 10, true).layer_count, 2, 6);
        assert_true(chosen(size, 30000, true).degrees[0] < chosen(size, 30000, false).degrees[0]);
    }
}

static void reproducible_shapes_stay_as_they_are(void **state SL_UNUSED)
{
    assert_string_equal(spelled(sl_shape_for_size(16)), "16");
    assert_string_equal(spelled(sl_shape_for_size(17)), "4,4");
    assert_string_equal(spelled(sl_shape_for_size(1009)), "15,4,4,4");
}

static void degrees_are_read_as_people_type_them(void **state SL_UNUSED)
{
    const char *good[] = {"8,4,2", "8x4x2", " 8 X 4 * 2 ", "8 4\t2", "8, 4, 2"};
    const char *bad[] = {"",    ",8",  "8,",   "8,,4", "8,0",   "-8",
                         "8;4", "8.5", "many", "65",   "8,4,4", "99999999999999999999,2"};
    struct sl_shape shape;
    for (size_t i = 0; i < SL_COUNT_OF(good); i++) {
        assert_int_equal(sl_shape_parse(good[i], 64, &shape), SL_OK);
        assert_string_equal(spelled(shape), "8,4,2");
    }
    for (size_t i = 0; i < SL_COUNT_OF(bad); i++)
        assert_int_equal(sl_shape_parse(bad[i], 64, &shape), SL_ERR_INFO_VALUE);
    assert_int_equal(sl_shape_parse(" Auto", 64, &shape), SL_OK);
    assert_int_equal(shape.layer_count, 0);

    char ones[2 * SL_MOST_LAYERS + 2] = "1";
    for (int i = 1; i <= 2 * SL_MOST_LAYERS; i++)
        ones[i] = i % 2 ? ',' : '1';
    assert_int_equal(sl_shape_parse(ones, 64, &shape), SL_ERR_INFO_VALUE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(degrees_fall_and_fit_any_rank_count),
        cmocka_unit_test(sparser_data_and_dearer_messages_mean_lower_degrees),
        cmocka_unit_test(reproducible_shapes_stay_as_they_are),
        cmocka_unit_test(degrees_are_read_as_people_type_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
