#include "launch/fuzz_target.h"
#include "mpi/dynamic/soft.h"
#include "support/unit.h"
#include "transport/tcp/port_name.h"

#include <string.h>

#define SECRET "0123456789abcdef0123456789ABCDEF0123456789abcdef0123456789abcdef"

static void soft_gives_the_largest_number_allowed(void **state)
{
    (void)state;
    static const struct {
        const char *list;
        int chosen; /* Of 10 at most; -1 if the list is malformed. */
    } CASES[] = {{"3", 3},       {"0:100", 10}, {"2:100:3", 8}, {"1, 2 ,4,16", 4},
                 {"13:1:-4", 9}, {"11:20", 0},  {"-5:2", 2},    {"", -1},
                 {"1:5:0", -1},  {"5:1", -1},   {"1:2:3:4", -1}};
    for (size_t i = 0; i < SL_COUNT_OF(CASES); i++) {
        int chosen;
        assert_int_equal(sl_soft_choose(CASES[i].list, 10, &chosen) ? chosen : -1, CASES[i].chosen);
    }
}

static void a_port_name_may_come_from_a_file(void **state)
{
    (void)state;
    static const char SAVED[] = " sluice:" SECRET ":4000,fd00::1\r\n";
    struct sl_port_name name;
    assert_true(sl_port_name_parse(SAVED, &name));
    assert_string_equal(name.contact, "4000,fd00::1");
    assert_int_equal(name.secret[1], 0x23);
    assert_false(sl_port_name_parse("sluice:" SECRET ":4000 more", &name));
    assert_false(sl_port_name_parse("sluice:0" SECRET ":4000", &name));
    for (size_t length = 0; length < sizeof SAVED; length++)
        LLVMFuzzerTestOneInput((const uint8_t *)SAVED, length);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(soft_gives_the_largest_number_allowed),
                                       cmocka_unit_test(a_port_name_may_come_from_a_file)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
