#include "base/compiler.h"
#include "boot/pmi.h"
#include "pmi_fuzz.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>

static struct sl_pmi_line line;

static bool parse(const char *text)
{
    return sl_pmi_parse(text, strlen(text), &line);
}

UNIT_TEST(fields_are_found_by_name)
{
    assert_true(parse("cmd=get_result  rc=-1 msg=no such key value=a=b "));
    assert_string_equal(sl_pmi_text(&line, "cmd"), "get_result");
    assert_string_equal(sl_pmi_text(&line, "value"), "a=b");
    assert_string_equal(sl_pmi_text(&line, "key"), "");
    assert_int_equal(sl_pmi_number(&line, "rc", 7), -1);
    assert_int_equal(sl_pmi_number(&line, "value", 7), 7);
}

UNIT_TEST(a_message_runs_to_the_end)
{
    assert_true(parse("cmd=abort exitcode=4294967296 message=x=1 is wrong"));
    assert_string_equal(sl_pmi_text(&line, "message"), "x=1 is wrong");
    assert_int_equal(sl_pmi_number(&line, "exitcode", 1), 1);
}

UNIT_TEST(what_is_no_command_is_refused)
{
    assert_false(parse(""));
    assert_false(parse("rc=0 cmd=init"));
    assert_false(parse("cmd=a\ncmd=b"));
    assert_false(parse("cmd=a b=1 c=1 d=1 e=1 f=1 g=1 h=1 i=1 j=1 k=1 l=1 m=1"));
    assert_false(sl_pmi_parse("cmd=a\0b", 7, &line));
    char longest[SL_PMI_LINE_BYTES] = "cmd=";
    memset(longest + 4, 'x', sizeof longest - 4);
    assert_true(sl_pmi_parse(longest, sizeof longest - 1, &line));
    assert_false(sl_pmi_parse(longest, sizeof longest, &line));
}

/* `hosts` has a digit for each rank. */
static void assert_maps(const char *mapping, const char *hosts)
{
    int host_of[16], ranks = (int)strlen(hosts);
    assert_true(sl_pmi_map_ranks(mapping, ranks, host_of));
    for (int rank = 0; rank < ranks; rank++)
        assert_int_equal(host_of[rank], hosts[rank] - '0');
}

UNIT_TEST(a_mapping_gives_each_rank_its_host)
{
    assert_maps("(vector,(0,1,1))", "00000000");
    assert_maps("(vector,(0,4,2))", "001");
    assert_maps("(vector,(0,4,2))", "00112233001");
    assert_maps("(vector,(0,2,4),(2,1,8))", "000011112");
    assert_maps("(vector,(1,1,1),(0,2,2))", "100111001");
    const char *const useless[] = {"",
                                   "(vector)",
                                   "(vector,(0,1,0))",
                                   "(vector,(0,1,1)",
                                   "(vector,(4,1,1))",
                                   "(vector,(0,99999999999999999999,1))"};
    int host_of[4];
    for (size_t i = 0; i < SL_COUNT_OF(useless); i++)
        assert_false(sl_pmi_map_ranks(useless[i], 4, host_of));
}

UNIT_TEST(an_abort_never_passes_for_success)
{
    assert_int_equal(sl_pmi_exit_status(0), 0);
    assert_int_equal(sl_pmi_exit_status(-1), 255);
    assert_int_equal(sl_pmi_exit_status(256), 1);
}

UNIT_TEST(garbled_sessions_break_no_invariant)
{
    static const char *const PIECES[] = {"\ncmd=init pmi_version=1",
                                         "\ncmd=put key=k value=",
                                         "\ncmd=get key=k",
                                         "\ncmd=barrier_in",
                                         "\ncmd=finalize",
                                         "\ncmd=abort exitcode=",
                                         "\ncmd=get_appnum",
                                         " message=",
                                         " value=(vector,(0,",
                                         "1073741823",
                                         ",1",
                                         "),(",
                                         "))",
                                         " ",
                                         "=",
                                         "-"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        uint8_t input[4 * SL_PMI_LINE_BYTES];
        size_t length = 0;
        for (int count = random_below(&seed, 24); count > 0; count--) {
            const char *piece = PIECES[random_below(&seed, SL_COUNT_OF(PIECES))];
            for (; *piece; piece++)
                input[length++] = random_below(&seed, 64) ? *piece : random_below(&seed, 256);
            if (length < SL_PMI_LINE_BYTES && random_below(&seed, 32) == 0)
                for (int run = random_below(&seed, SL_PMI_LINE_BYTES + 64); run > 0; run--)
                    input[length++] = 'x';
        }
        assert_int_equal(LLVMFuzzerTestOneInput(input, length), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_found_by_name),
        cmocka_unit_test(a_message_runs_to_the_end),
        cmocka_unit_test(what_is_no_command_is_refused),
        cmocka_unit_test(a_mapping_gives_each_rank_its_host),
        cmocka_unit_test(an_abort_never_passes_for_success),
        cmocka_unit_test(garbled_sessions_break_no_invariant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
