#include "base/buffer.h"
#include "fuzz_target.h"
#include "launch/hostfile.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdio.h>
#include <string.h>

/* The entries as "a*4 b*1 ", or the failure. */
static const char *describe(sl_status status, struct sl_host_list *list)
{
    static char text[256];
    text[0] = '\0';
    for (size_t i = 0; i < list->count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s*%d ", list->entries[i].name,
                 list->entries[i].slots);
    sl_hosts_release(list);
    return status == SL_OK ? text : sl_failure_text();
}

static const char *read_file(const char *text)
{
    struct sl_host_list list = {0};
    return describe(sl_hosts_parse_lines(text, strlen(text), "f", &list), &list);
}

static const char *read_word(const char *word)
{
    struct sl_host_list list = {0};
    return describe(sl_hosts_parse_word(word, "-H", &list), &list);
}

UNIT_TEST(every_spelling_gives_the_same_hosts)
{
    const char *const FILES[] = {
        "a:4\nb\n",
        "a slots=4\nb slots=1",
        "a\tSLOTS = 4 max_slots=8\nb max-slots=1\nc slots=0\n",
        "# the rack\n\n  a: 4  # fast\n \t\nb#slow\n",
        "\357\273\277a:4\r\nb\r\n",
        "a:4\rb\r",
    };
    for (size_t i = 0; i < SL_COUNT_OF(FILES); i++)
        assert_string_equal(read_file(FILES[i]), "a*4 b*1 ");
    assert_string_equal(read_file("a\na\nb\n"), "a*1 a*1 b*1 ");
    assert_string_equal(read_word("a:4, b,"), "a*4 b*1 ");
}

UNIT_TEST(a_name_may_be_an_address_or_have_a_user)
{
    assert_string_equal(read_word("me@n-1.example:2,192.0.2.1:3,fd00::4,[fd00::5]:6,[::1]"),
                        "me@n-1.example*2 192.0.2.1*3 fd00::4*1 fd00::5*6 ::1*1 ");
}

UNIT_TEST(what_is_no_name_is_refused)
{
    const char *const WORDS[] = {"-v", "me@-v", "-l@a",  "a;b", "$a",     "`a`",   "a/b",     "a'",
                                 ":2", "a@",    "a@b@c", "[a",  "n[1-4]", "a:2:3", "\xc3\xa9"};
    for (size_t i = 0; i < SL_COUNT_OF(WORDS); i++)
        assert_non_null(strstr(read_word(WORDS[i]), "is no host's name"));
}

UNIT_TEST(a_mistake_is_named_with_its_line)
{
    assert_string_equal(read_file("a\r\n\r\nb:many\r\n"),
                        "f, line 3: slots are a number from 0 to 16384, not 'many'");
    assert_string_equal(read_file("a 4"),
                        "f, line 1: write HOST, HOST:N or HOST slots=N, without '4'");
    assert_string_equal(read_file("a:2 slots=4"), "f, line 1: the slots are given twice");
    assert_string_equal(read_file("a:2 max_slots=1"), "f, line 1: max_slots is less than slots");
    assert_string_equal(read_file("# a\n"), "f names no host");
    struct sl_host_list list = {0};
    assert_string_equal(describe(sl_hosts_parse_lines("a\0\n\0", 4, "f", &list), &list),
                        "f is not plain text; save it as UTF-8");
}

UNIT_TEST(garbled_lists_yield_only_harmless_names)
{
    static const char *const PIECES[] = {
        "a",      "node-1", ":", "4", "99999", " ", "\n", "\r", "\n",          ",",           "#",
        "slots=", "=",      "[", "]", "::1",   "@", "-",  "$x", "max_slots=2", "\xef\xbb\xbf"};
    uint64_t seed = 1;
    for (int round = 0; round < 50000; round++) {
        struct sl_buffer text = {0};
        for (int count = random_below(&seed, 10); count > 0; count--)
            for (const char *piece = PIECES[random_below(&seed, SL_COUNT_OF(PIECES))]; *piece;
                 piece++)
                sl_buffer_append(&text, random_below(&seed, 32) ? piece : (const char *)&seed, 1);
        assert_int_equal(LLVMFuzzerTestOneInput((const uint8_t *)text.bytes, text.length), 0);
        sl_buffer_clear(&text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_gives_the_same_hosts),
        cmocka_unit_test(a_name_may_be_an_address_or_have_a_user),
        cmocka_unit_test(what_is_no_name_is_refused),
        cmocka_unit_test(a_mistake_is_named_with_its_line),
        cmocka_unit_test(garbled_lists_yield_only_harmless_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
