/* CPU quotas, on made-up trees of control groups. */
#include "transport/shm/cpus.h"

#include "support/unit.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int quota_of(const char *membership)
{
    write_file("membership", membership);
    return sl_cpu_quota("membership", ".");
}

UNIT_TEST(the_tightest_ancestor_counts_in_the_unified_hierarchy)
{
    assert_int_equal(mkdir("job", 0700) | mkdir("job/step", 0700), 0);
    write_file("job/step/cpu.max", "max 100000\n");
    assert_int_equal(quota_of("0::/job/step\n"), INT_MAX);
    write_file("job/cpu.max", "250000 100000\n");
    assert_int_equal(quota_of("0::/job/step\n"), 3);
    write_file("cpu.max", "100000 100000\n");
    assert_int_equal(quota_of("0::/a/path/outside/this/container\n"), 1);
    assert_int_equal(quota_of("0::/\n"), 1);
}

UNIT_TEST(the_first_hierarchy_counts_too)
{
    assert_int_equal(mkdir("cpu", 0700) | mkdir("cpu/pod", 0700), 0);
    write_file("cpu/cpu.cfs_quota_us", "-1\n");
    write_file("cpu/pod/cpu.cfs_quota_us", "200000\n");
    write_file("cpu/pod/cpu.cfs_period_us", "50000\n");
    assert_int_equal(quota_of("5:cpuset:/pod\n4:cpu,cpuacct:/pod\n"), 4);
    assert_int_equal(quota_of("5:cpuset:/pod\n4:cpu,cpuacct:/\n"), INT_MAX);
}

UNIT_TEST(what_cannot_be_read_limits_nothing)
{
    assert_int_equal(quota_of("\n:\nnonsense\n"), INT_MAX);
    assert_int_equal(sl_cpu_quota("missing", "."), INT_MAX);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(void)
{
    char folder[] = "/tmp/sluice-cpus-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_ancestor_counts_in_the_unified_hierarchy),
        cmocka_unit_test(the_first_hierarchy_counts_too),
        cmocka_unit_test(what_cannot_be_read_limits_nothing),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) || failures;
}
