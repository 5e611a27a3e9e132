#include "stream/seat.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Cores have CPUs 0-1, 2-3 and so on; two cores share an L2, and four an L3. */
static const char MACHINE[] = "package:2 l3:1 l2:2 core:2 pu:2";

static cpu_set_t set_of(const char *list)
{
    char text[64];
    struct sl_offload layout;
    snprintf(text, sizeof text, "data@%s", list);
    assert_int_equal(sl_offload_parse(text, &layout), SL_OK);
    return layout.listed;
}

static void assert_seat(const char *place, const char *own, const char *taken, int rank_count,
                        const char *allowed, const char *want, bool is_spare)
{
    struct sl_offload layout;
    struct sl_seat seat;
    struct sl_cpus cpus = {set_of(own), set_of(taken), set_of(allowed), rank_count};
    assert_int_equal(sl_offload_parse(place, &layout), SL_OK);
    assert_int_equal(sl_seat_choose(&layout, &cpus, &seat), want ? SL_OK : SL_ERR_ARG);
    if (!want)
        return;
    cpu_set_t wanted = set_of(want);
    assert_true(CPU_EQUAL(&seat.cpus, &wanted));
    assert_int_equal(seat.is_spare, is_spare);
}

static void takes_the_nearest_free_core(void **state SL_UNUSED)
{
    assert_seat("data", "0-1", "0-1,8-9", 2, "0-15", "2-3", true);
    assert_seat("data", "8-9", "0-1,8-11", 3, "0-15", "12-15", true);
    assert_seat("data", "0-1", "0-3", 2, "0-5", "4-5", true);
    /* A whole core before another thread of a busy one, and that before another package. */
    assert_seat("data", "0", "0,2", 2, "0-15", "4-7", true);
    assert_seat("data@cache", "0", "0,2,4,6", 4, "0-15", "1,3", true);
    assert_seat("data", "0", "0-7", 8, "0-15", "8-15", true);
}

static void shares_when_no_core_is_free(void **state SL_UNUSED)
{
    assert_seat("data", "0-3", "0-15", 4, "0-15", "0-3", true);
    assert_seat("data", "5", "0-15", 16, "0-15", "0-15", false);
    assert_seat("data", "0-15", "0-15", 12, "0-15", "0-15", false);
}

static void obeys_or_refuses_a_place(void **state SL_UNUSED)
{
    assert_seat("data@own", "0", "0-1", 2, "0-15", "0", false);
    assert_seat("data@any", "0", "0-1", 2, "0-7", "0-7", true);
    assert_seat("data@3, 6 - 7", "0", "0-1", 2, "0-7", "3,6-7", true);
    assert_seat("data@7-8", "0", "0-1", 2, "0-7", NULL, false);
    assert_seat("data@cache", "0", "0-7", 8, "0-15", NULL, false);
}

static void refuses_what_is_no_layout(void **state SL_UNUSED)
{
    static const char *const BAD[] = {"",          "@own",       "data@",  "data@3-1",    "data@1,",
                                      "data@1024", "data@1-2-3", "none@0", "data@own@own"};
    struct sl_offload layout;
    for (size_t i = 0; i < SL_COUNT_OF(BAD); i++) {
        assert_int_equal(sl_offload_parse(BAD[i], &layout), SL_ERR_ARG);
        assert_non_null(strstr(sl_failure_text(), BAD[i]));
    }
}

static void survives_any_text(void **state SL_UNUSED)
{
    static const char *const PARTS[] = {"data", "none", "@",           "-", ",",
                                        "0",    "9",    "99999999999", " ", "own"};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[128];
        size_t length = (size_t)snprintf(text, sizeof text, "%s", round % 2 ? "data@" : "");
        for (int left = random_below(&seed, 7); left > 0; left--)
            length += (size_t)snprintf(text + length, sizeof text - length, "%s",
                                       PARTS[random_below(&seed, SL_COUNT_OF(PARTS))]);
        struct sl_offload layout;
        if (sl_offload_parse(text, &layout) == SL_OK)
            assert_int_equal(layout.place == SL_PLACE_LISTED, CPU_COUNT(&layout.listed) > 0);
    }
}

int main(void)
{
    setenv("HWLOC_SYNTHETIC", MACHINE, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(takes_the_nearest_free_core),
        cmocka_unit_test(shares_when_no_core_is_free), cmocka_unit_test(obeys_or_refuses_a_place),
        cmocka_unit_test(refuses_what_is_no_layout), cmocka_unit_test(survives_any_text)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
