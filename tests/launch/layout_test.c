/* Layouts are only worked out here: no host is contacted. */
#include "base/memory.h"
#include "boot/pmi.h"
#include "launch/layout.h"
#include "launch/options.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct sl_plan plan;

static void release_plan(void)
{
    for (int i = 0; i < plan.host_count; i++) {
        free(plan.hosts[i].name);
        free(plan.hosts[i].ranks.numbers);
    }
    free(plan.hosts);
    free(plan.host_of);
    free(plan.programs);
    plan = (struct sl_plan){0};
}

/* The first letters of the first ranks' hosts, or the failure. */
static const char *lay_out(const char *command_line)
{
    static char letters[64];
    char *text = sl_format("%s", command_line), *rest = text, *words[32];
    for (int count = 0; (words[count] = strsep(&rest, " "));)
        count++;
    release_plan();
    sl_status status = sl_options_parse(words, &plan);
    if (status == SL_OK)
        status = sl_layout_over_hosts(&plan);
    free(text);
    if (status != SL_OK)
        return sl_failure_text();
    memset(letters, 0, sizeof letters);
    for (int rank = 0; rank < SL_MIN(plan.rank_count, (int)sizeof letters - 1); rank++)
        letters[rank] = plan.hosts[plan.host_of[rank]].name[0];
    return letters;
}

UNIT_TEST(ranks_take_the_slots_in_turn)
{
    assert_string_equal(lay_out("-hosts a:3,b p"), "aaab");
    assert_string_equal(lay_out("-H a,b,A p"), "aba");
    assert_string_equal(lay_out("-H a:2,b -n 7 p"), "aabaaba");
    assert_string_equal(lay_out("-H a:2,b:9 -n 2 p"), "aa");
    assert_int_equal(plan.host_count, 1);
    assert_int_equal(plan.universe_size, 11);
}

UNIT_TEST(slots_can_be_set_or_dealt_by_host)
{
    assert_string_equal(lay_out("-H a:9,b,a -ppn 2 p"), "aabb");
    assert_string_equal(lay_out("-H a,b --map-by ppr:3:node -n 7 p"), "aaabbba");
    assert_string_equal(lay_out("-H a,a,a,b:2 --map-by node p"), "ababa");
    assert_string_equal(lay_out("-ppn 3 p"), "lll");
    assert_int_equal(plan.here.count, 3);
}

UNIT_TEST(a_program_goes_on_from_the_last_or_has_its_own_hosts)
{
    assert_string_equal(lay_out("-H a:2,b:2 p : -n 2 q : -host c,a -n 3 r"), "aabcac");
    assert_int_equal(plan.host_count, 3);
}

UNIT_TEST(the_names_of_this_host_are_one_host)
{
    assert_string_equal(lay_out("-H localhost,b,127.0.0.1 p"), "lbl");
    assert_int_equal(plan.here.count, 2);
    assert_int_equal(plan.here.numbers[1], 2);
}

UNIT_TEST(limits_are_kept)
{
    assert_string_equal(lay_out("-H a:16384,b p"), "a job may have at most 16384 ranks");
    assert_string_equal(lay_out("-H a:16384,b:16384 --map-by node -n 3 p"), "aba");
    assert_string_equal(lay_out("-H a\tmax_slots=2,b -n 4 p"),
                        "a would get more ranks than its max_slots, 2");
    assert_string_equal(lay_out("-H a\tmax_slots=2 -n 2 p : -H a\tmax_slots=2 -n 1 p"),
                        "a would get more ranks than its max_slots, 2");
    assert_string_equal(lay_out("-H a\tmax_slots=2,a\tmax_slots=1 p"), "aaa");
    assert_string_equal(lay_out("-H a\tmax_slots=2,a:2 p"), "aaaa");
}

UNIT_TEST(an_allocation_gives_the_default_hosts)
{
    setenv("SLURM_JOB_ID", "1", 1);
    setenv("SLURM_JOB_NODELIST", "a,b,c", 1);
    setenv("SLURM_TASKS_PER_NODE", "2(x2),1", 1);
    assert_string_equal(lay_out("p"), "aabbc");
    assert_string_equal(lay_out("-H c p"), "c");
    setenv("SLURM_TASKS_PER_NODE", "2(x4)", 1);
    assert_non_null(strstr(lay_out("p"), "does not fit"));
    unsetenv("SLURM_JOB_ID");
}

UNIT_TEST(a_client_reads_from_the_mapping_what_was_laid_out)
{
    static int host_of[SL_MAX_RANKS];
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        char line[4096];
        int length = snprintf(line, sizeof line, "-n %d --map-by %s -H ",
                              1 + random_below(&seed, 600), round % 2 ? "node" : "slot");
        for (int entry = random_below(&seed, 200); entry >= 0; entry--)
            length += sprintf(line + length, "n%d:%d,", random_below(&seed, 1 + round),
                              1 + random_below(&seed, 3));
        sprintf(line + length, " p");
        lay_out(line);
        char *mapping = sl_layout_mapping(&plan);
        assert_true(sl_pmi_map_ranks(mapping, plan.rank_count, host_of));
        assert_memory_equal(host_of, plan.host_of, (size_t)plan.rank_count * sizeof(int));
        free(mapping);
    }
}

UNIT_TEST(a_regular_mapping_is_short)
{
    lay_out("-H a:2,b:2,c:3 -n 16000 p");
    char *mapping = sl_layout_mapping(&plan);
    assert_string_equal(mapping, "(vector,(0,2,2),(2,1,3))");
    free(mapping);
}

static void assert_named(const char *command_line, const char *expected)
{
    lay_out(command_line);
    char *text = sl_name_ranks(&plan.hosts[0].ranks);
    assert_string_equal(text, expected);
    free(text);
}

UNIT_TEST(ranks_are_named_in_runs)
{
    assert_named("-H a,b p", "rank 0");
    assert_named("-H a:4,b,a p", "ranks 0 to 3, 5");
    assert_named("-H a,b -n 100 p",
                 "ranks 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32 and 33 more");
}

int main(void)
{
    unsetenv("SLURM_JOB_ID");
    unsetenv("PMI_RANK");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_take_the_slots_in_turn),
        cmocka_unit_test(slots_can_be_set_or_dealt_by_host),
        cmocka_unit_test(a_program_goes_on_from_the_last_or_has_its_own_hosts),
        cmocka_unit_test(the_names_of_this_host_are_one_host),
        cmocka_unit_test(limits_are_kept),
        cmocka_unit_test(an_allocation_gives_the_default_hosts),
        cmocka_unit_test(a_client_reads_from_the_mapping_what_was_laid_out),
        cmocka_unit_test(a_regular_mapping_is_short),
        cmocka_unit_test(ranks_are_named_in_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
