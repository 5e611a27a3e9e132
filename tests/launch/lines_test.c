#include "base/clock.h"
#include "launch/lines.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>

enum { SOURCES = 4 };

static struct sl_lines lines;
static int64_t now_ns;

static int set_up(void **state __attribute__((unused)))
{
    sl_lines_release(&lines);
    sl_lines_init(&lines, SOURCES);
    return 0;
}

static void add(int source, const char *text)
{
    sl_lines_add(&lines, source, text, strlen(text), now_ns);
}

static void pass_ms(int64_t milliseconds)
{
    now_ns += milliseconds * SL_NS_PER_MS;
    assert_true(sl_lines_advance(&lines, now_ns) > now_ns);
}

static void expect_after_ms(int64_t milliseconds, const char *text)
{
    pass_ms(milliseconds);
    sl_buffer_append(&lines.ready, "", 1);
    assert_string_equal(lines.ready.bytes, text);
    sl_buffer_clear(&lines.ready);
}

UNIT_TEST(others_wait_for_a_prompts_line)
{
    add(0, "name? ");
    expect_after_ms(SL_LINES_PROMPT_MS - 1, "");
    expect_after_ms(1, "name? ");
    add(1, "other\n");
    expect_after_ms(SL_LINES_PATIENCE_MS - 1, "");
    add(0, "thanks\nnext\n");
    expect_after_ms(0, "thanks\nother\nnext\n");
}

UNIT_TEST(a_line_is_cut_only_for_one_who_has_waited)
{
    memcpy(lines.sources[0].tag, "[0] ", sizeof "[0] ");
    add(0, "working");
    expect_after_ms(100000, "[0] working");
    add(1, "other\n");
    expect_after_ms(SL_LINES_PATIENCE_MS, "\nother\n");
    add(0, "done\n");
    expect_after_ms(0, "[0] done\n");
}

UNIT_TEST(a_line_that_stdio_cut_waits_for_its_rest)
{
    char block[4096];
    memset(block, 'x', sizeof block);
    sl_lines_add(&lines, 0, block, sizeof block, now_ns);
    add(1, "other\n");
    expect_after_ms(100000, "other\n");
    add(0, "\n");
    assert_int_equal(lines.ready.length, sizeof block + 1);
}

UNIT_TEST(last_lines_are_parted_but_not_ended)
{
    add(0, "a");
    add(1, "b");
    sl_lines_finish(&lines);
    expect_after_ms(0, "a\nb");
}

UNIT_TEST(endless_lines_take_bounded_memory)
{
    static char block[SL_MIB];
    for (int i = 0; i < 64; i++) {
        sl_lines_add(&lines, i % SOURCES, block, sizeof block, now_ns);
        pass_ms(0);
        assert_true(lines.unfinished_bytes + lines.waiting.length <= SL_LINES_HELD_BYTES);
        sl_buffer_consume(&lines.ready, lines.ready.length);
    }
}

/* A source's letters are its own and count up, so a loss, a swap or a mixed line shows. */
UNIT_TEST(no_byte_is_lost_and_no_line_is_mixed)
{
    enum { LETTERS = 20, FIRST = ' ' };
    uint64_t seed = 1;
    int sent[SOURCES] = {0}, seen[SOURCES] = {0};
    for (int round = 0; round < 20000; round++) {
        int source = random_below(&seed, SOURCES);
        char text[16] = "";
        for (int i = 0, length = 1 + random_below(&seed, 15); i < length; i++)
            text[i] = random_below(&seed, 12) ? FIRST + source * LETTERS + sent[source]++ % LETTERS
                                              : '\n';
        add(source, text);
        pass_ms(random_below(&seed, 8) ? random_below(&seed, 40) : random_below(&seed, 3000));
    }
    sl_lines_finish(&lines);
    for (size_t i = 0; i < lines.ready.length; i++) {
        const char *byte = &lines.ready.bytes[i];
        if (*byte == '\n')
            continue;
        int source = (*byte - FIRST) / LETTERS;
        assert_int_equal((*byte - FIRST) % LETTERS, seen[source]++ % LETTERS);
        assert_true(i == 0 || byte[-1] == '\n' || (byte[-1] - FIRST) / LETTERS == source);
    }
    assert_memory_equal(seen, sent, sizeof sent);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(others_wait_for_a_prompts_line, set_up),
        cmocka_unit_test_setup(a_line_is_cut_only_for_one_who_has_waited, set_up),
        cmocka_unit_test_setup(a_line_that_stdio_cut_waits_for_its_rest, set_up),
        cmocka_unit_test_setup(last_lines_are_parted_but_not_ended, set_up),
        cmocka_unit_test_setup(endless_lines_take_bounded_memory, set_up),
        cmocka_unit_test_setup(no_byte_is_lost_and_no_line_is_mixed, set_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
