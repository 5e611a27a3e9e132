#include "fuzz_target.h"
#include "launch/orders.h"
#include "support/random.h"
#include "support/unit.h"

static struct sl_buffer sample_orders(void)
{
    struct sl_program programs[] = {
        {.rank_count = 2, .arguments = (char *[]){"a b", "", "$c\n'\xff", NULL}},
        {.rank_count = 3,
         .arguments = (char *[]){"d", NULL},
         .directory = "sub",
         .assignments = {(char *[]){"E==", NULL}, 1}},
    };
    struct sl_plan plan = {.programs = programs,
                           .program_count = 2,
                           .binding = SL_BIND_CORE,
                           .peer_timeout_s = 7,
                           .directory = "/some where",
                           .exported = {(char *[]){"A=1", "B=", NULL}, 2}};
    struct sl_buffer orders = {0};
    sl_orders_encode(&plan, &(struct sl_ranks){(int[]){1, 4}, 2}, &orders);
    return orders;
}

UNIT_TEST(orders_arrive_as_given)
{
    struct sl_buffer orders = sample_orders(), again = {0};
    struct sl_plan plan = {0};
    assert_true(sl_orders_decode(orders.bytes, orders.length, &plan));
    assert_int_equal(plan.rank_count, 5);
    assert_int_equal(plan.binding, SL_BIND_CORE);
    assert_string_equal(plan.programs[0].arguments[2], "$c\n'\xff");
    assert_null(plan.programs[0].directory);
    sl_orders_encode(&plan, &plan.here, &again);
    assert_int_equal(again.length, orders.length);
    assert_memory_equal(again.bytes, orders.bytes, orders.length);
    sl_orders_release(&plan);
    sl_buffer_clear(&again);
    sl_buffer_clear(&orders);
}

UNIT_TEST(orders_that_are_cut_short_are_refused)
{
    struct sl_buffer orders = sample_orders();
    for (size_t length = 0; length < orders.length; length++) {
        struct sl_plan plan = {0};
        assert_false(sl_orders_decode(orders.bytes, length, &plan));
        sl_orders_release(&plan);
    }
    sl_buffer_clear(&orders);
}

UNIT_TEST(garbled_orders_are_refused_or_make_sense)
{
    static const char LIKELY[] = "0123456789-=";
    uint64_t seed = 1;
    for (int round = 0; round < 30000; round++) {
        struct sl_buffer orders = sample_orders();
        for (int count = 1 + random_below(&seed, 4); count > 0; count--)
            orders.bytes[random_below(&seed, (int)orders.length)] =
                round % 4 ? LIKELY[random_below(&seed, sizeof LIKELY)] : (char)seed;
        assert_int_equal(LLVMFuzzerTestOneInput((const uint8_t *)orders.bytes, orders.length), 0);
        sl_buffer_clear(&orders);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orders_arrive_as_given),
        cmocka_unit_test(orders_that_are_cut_short_are_refused),
        cmocka_unit_test(garbled_orders_are_refused_or_make_sense),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
