#include "base/settings.h"
#include "base/text.h"

#include "support/random.h"
#include "support/unit.h"

#include <stdio.h>
#include <string.h>

static sl_status load(const char *assignment)
{
    return sl_settings_load((char *[]){"PATH=/bin", (char *)assignment, NULL});
}

UNIT_TEST(sizes_read_as_people_type_them)
{
    const char *spellings[] = {"2097152", "2048K", "2m",    "2MB",
                               "2 MiB",   " 2M\r", "+2mib", "2097152B"};
    for (size_t i = 0; i < SL_COUNT_OF(spellings); i++) {
        char assignment[64];
        snprintf(assignment, sizeof assignment, "SLUICE_BUDGET=%s", spellings[i]);
        assert_int_equal(load(assignment), SL_OK);
        assert_int_equal(sl_settings.budget_bytes, 2 * SL_MIB);
    }
}

UNIT_TEST(words_ignore_case_and_blanks)
{
    assert_int_equal(load("SLUICE_CREDITS= Static\r"), SL_OK);
    assert_int_equal(sl_settings.credits, SL_CREDITS_STATIC);
    assert_int_equal(load("SLUICE_SWAP=NO"), SL_OK);
    assert_int_equal(sl_settings.swap, 0);
}

UNIT_TEST(an_empty_or_absent_setting_has_its_default)
{
    assert_int_equal(load("SLUICE_BUDGET="), SL_OK);
    for (const struct sl_setting *setting = sl_setting_table; setting->name; setting++) {
        char text[SL_SETTING_TEXT_BYTES];
        sl_setting_format(setting, text);
        assert_string_equal(text, setting->default_text);
    }
}

UNIT_TEST(a_bad_value_is_named_with_what_would_do)
{
    const char *cases[][2] = {
        {"SLUICE_BUDGET=lots", "SLUICE_BUDGET is 'lots', but must be a whole size from 64K to 1T"},
        {"SLUICE_BUDGET=1.5M", "a whole size"},
        {"SLUICE_BUDGET=1,000,000", "a whole size"},
        {"SLUICE_BUDGET=-1", "a whole size"},
        {"SLUICE_BUDGET=99999999999T", "a whole size"},
        {"SLUICE_BUDGET=16", "from 64K to 1T"},
        {"SLUICE_CREDITS=fixed", "must be on-demand or static"},
        {"SLUICE_SWAP=maybe", "must be on or off"},
        {"SLUICE_TRACE=1", "must be none, or a folder"},
        {"SLUICE_RECORDS=Yes", "must be auto, none, or a folder"},
    };
    for (size_t i = 0; i < SL_COUNT_OF(cases); i++) {
        assert_int_equal(load(cases[i][0]), SL_ERR_ARG);
        assert_non_null(strstr(sl_failure_text(), cases[i][1]));
    }
}

UNIT_TEST(whatever_size_is_accepted_survives_formatting)
{
    const char letters[] = "0123456789999kKMGTiB -+.\t\xff";
    uint64_t seed = 3;
    int accepted = 0;
    for (int i = 0; i < 200000; i++) {
        char text[24] = "", formatted[SL_BYTES_TEXT];
        for (int length = random_below(&seed, sizeof text - 1); length-- > 0;)
            text[length] = letters[random_below(&seed, sizeof letters - 1)];
        int64_t bytes, again = -1;
        if (!sl_parse_bytes(text, &bytes))
            continue;
        accepted++;
        assert_true(bytes >= 0 && sl_parse_bytes(sl_format_bytes(bytes, formatted), &again));
        assert_int_equal(again, bytes);
    }
    assert_true(accepted > 1000);
}

UNIT_TEST(edit_distance_counts_single_letters)
{
    assert_int_equal(sl_edit_distance("kitten", "SITTING"), 3);
    assert_int_equal(sl_edit_distance("", "abc"), 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_read_as_people_type_them),
        cmocka_unit_test(words_ignore_case_and_blanks),
        cmocka_unit_test(an_empty_or_absent_setting_has_its_default),
        cmocka_unit_test(a_bad_value_is_named_with_what_would_do),
        cmocka_unit_test(whatever_size_is_accepted_survives_formatting),
        cmocka_unit_test(edit_distance_counts_single_letters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
