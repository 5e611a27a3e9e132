#include "launch/placement.h"
#include "support/unit.h"

#include <hwloc/glibc-sched.h>

enum { MAX_RANKS = 64 };

static const char SERVER[] = "package:2 numa:1 l3:2 core:2 pu:2";
static cpu_set_t cpus[MAX_RANKS];

static hwloc_topology_t load(const char *description, const char *allowed)
{
    hwloc_topology_t topology;
    assert_int_equal(hwloc_topology_init(&topology), 0);
    assert_int_equal(hwloc_topology_set_synthetic(topology, description), 0);
    assert_int_equal(hwloc_topology_load(topology), 0);
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(set, allowed);
    assert_int_equal(hwloc_topology_restrict(topology, set, 0), 0);
    hwloc_bitmap_free(set);
    return topology;
}

/* Each rank's CPUs, as in "0-1 2-3", or "" if they are unbound. */
static const char *place(const char *machine, const char *allowed, enum sl_binding binding,
                         int turn, int rank_count)
{
    static char text[1024];
    size_t length = 0;
    hwloc_topology_t topology = load(machine, allowed);
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    bool bound = sl_place_ranks(topology, binding, turn, rank_count, cpus);
    for (int rank = 0; bound && rank < rank_count; rank++) {
        hwloc_cpuset_from_glibc_sched_affinity(topology, set, &cpus[rank], sizeof *cpus);
        text[length++] = ' ';
        length += (size_t)hwloc_bitmap_list_snprintf(text + length, sizeof text - length, set);
    }
    hwloc_bitmap_free(set);
    hwloc_topology_destroy(topology);
    return bound ? text + 1 : "";
}

UNIT_TEST(ranks_get_equal_shares_of_whole_cores)
{
    assert_string_equal(place(SERVER, "0-15", SL_BIND_SHARE, 0, 1), "0-15");
    assert_string_equal(place(SERVER, "0-15", SL_BIND_SHARE, 0, 2), "0-7 8-15");
    assert_string_equal(place(SERVER, "0-15", SL_BIND_SHARE, 0, 3), "0-3 4-9 10-15");
    assert_string_equal(place("core:2 pu:2(indexes=0,2,1,3)", "0-3", SL_BIND_SHARE, 0, 2),
                        "0,2 1,3");
}

UNIT_TEST(ranks_that_outnumber_cores_get_threads_and_then_nothing)
{
    assert_string_equal(place("core:2 pu:2", "0-3", SL_BIND_SHARE, 0, 4), "0 1 2 3");
    assert_string_equal(place("core:2 pu:2", "0-3", SL_BIND_SHARE, 0, 5), "");
}

UNIT_TEST(only_allowed_cpus_are_used)
{
    assert_string_equal(place(SERVER, "3-5,14", SL_BIND_SHARE, 0, 3), "3 4-5 14");
    assert_string_equal(place(SERVER, "8-11", SL_BIND_NUMA, 0, 2), "8-11 8-11");
}

UNIT_TEST(shares_cover_the_machine_without_overlap)
{
    for (int rank_count = 1; rank_count <= 48; rank_count++) {
        assert_string_not_equal(
            place("package:2 core:12 pu:2", "0-47", SL_BIND_SHARE, 0, rank_count), "");
        for (int cpu = 0; cpu < 48; cpu++) {
            int owners = 0;
            for (int rank = 0; rank < rank_count; rank++)
                owners += CPU_ISSET(cpu, &cpus[rank]) != 0;
            assert_int_equal(owners, 1);
        }
    }
}

UNIT_TEST(a_named_binding_gives_one_object)
{
    assert_string_equal(place(SERVER, "0-15", SL_BIND_HWTHREAD, 0, 2), "0 8");
    assert_string_equal(place(SERVER, "0-15", SL_BIND_CORE, 0, 2), "0-1 8-9");
    assert_string_equal(place(SERVER, "0-15", SL_BIND_L3CACHE, 0, 2), "0-3 8-11");
    assert_string_equal(place(SERVER, "0-15", SL_BIND_PACKAGE, 0, 4), "0-7 0-7 8-15 8-15");
    assert_string_equal(place(SERVER, "0-15", SL_BIND_NONE, 0, 2), "");
    assert_string_equal(place(SERVER, "0-15", SL_BIND_L2CACHE, 0, 2), "");
}

UNIT_TEST(a_second_job_takes_other_cores)
{
    assert_string_equal(place(SERVER, "0-15", SL_BIND_CORE, 0, 4), "0-1 4-5 8-9 12-13");
    assert_string_equal(place(SERVER, "0-15", SL_BIND_CORE, 1, 4), "2-3 6-7 10-11 14-15");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_get_equal_shares_of_whole_cores),
        cmocka_unit_test(ranks_that_outnumber_cores_get_threads_and_then_nothing),
        cmocka_unit_test(only_allowed_cpus_are_used),
        cmocka_unit_test(shares_cover_the_machine_without_overlap),
        cmocka_unit_test(a_named_binding_gives_one_object),
        cmocka_unit_test(a_second_job_takes_other_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
