#include "base/table.h"

#include "support/unit.h"

struct thing {
    struct sl_object object;
    uint64_t value;
};

static struct thing predefined[] = {{SL_PREDEFINED_OBJECT(0), 7}};
static struct sl_table table = SL_TABLE("things", struct thing, predefined, 1);

UNIT_TEST(objects_stay_put_while_the_table_grows)
{
    enum { COUNT = 20 * SL_TABLE_CHUNK };
    static struct thing *things[COUNT];
    for (int i = 0; i < COUNT; i++) {
        things[i] = sl_table_new(&table);
        things[i]->value = (uint64_t)i;
    }
    for (int i = 0; i < COUNT; i++) {
        uint32_t index = things[i]->object.index;
        assert_ptr_equal(sl_table_find(&table, index), things[i]);
        assert_int_equal(things[i]->value, i);
        assert_true(sl_object_release(&things[i]->object));
        sl_table_delete(&table, things[i]);
        assert_null(sl_table_find(&table, index));
    }
}

UNIT_TEST(any_index_is_safe_to_ask_for)
{
    assert_ptr_equal(sl_table_find(&table, 0), predefined);
    const uint32_t unused[] = {1, SL_TABLE_CHUNK - 1, SL_TABLE_LIMIT, UINT32_MAX};
    for (size_t i = 0; i < SL_COUNT_OF(unused); i++)
        assert_null(sl_table_find(&table, unused[i]));
}

UNIT_TEST(a_predefined_object_is_never_released)
{
    assert_false(sl_object_release(&predefined[0].object));
    assert_ptr_equal(sl_table_find(&table, 0), predefined);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_stay_put_while_the_table_grows),
        cmocka_unit_test(any_index_is_safe_to_ask_for),
        cmocka_unit_test(a_predefined_object_is_never_released),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
