/* Clocks, names, memory and addresses. */
#include "support/job.h"

#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

JOB_TEST(the_clock_counts_seconds)
{
    double start = MPI_Wtime();
    usleep(20 * 1000);
    double passed = MPI_Wtime() - start;
    CHECK(passed > 0.019 && passed < 19);
    CHECK(MPI_Wtick() > 0 && MPI_Wtick() <= 0.01);
}

JOB_TEST(versions_and_names)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int version, subversion, length;
    MPI_Get_version(&version, &subversion);
    CHECK(version == MPI_VERSION && subversion == MPI_SUBVERSION);

    MPI_Get_library_version(text, &length);
    CHECK(strncmp(text, "Sluice ", 7) == 0);
    CHECK_EQUAL(length, strlen(text));

    struct utsname host;
    uname(&host);
    MPI_Get_processor_name(text, &length);
    CHECK(strcmp(text, host.nodename) == 0);
    CHECK_EQUAL(length, strlen(text));
}

JOB_TEST(memory_starts_on_a_cache_line)
{
    for (MPI_Aint bytes = 0; bytes < 300; bytes += 100) {
        char *base;
        MPI_Alloc_mem(bytes, bytes ? MPI_INFO_NULL : MPI_INFO_ENV, &base);
        CHECK_EQUAL((uintptr_t)base % 64, 0);
        memset(base, 1, bytes);
        MPI_Free_mem(base);
    }
}

JOB_TEST(too_much_memory_is_an_error)
{
    char *base = NULL;
    job_return_errors();
    CHECK_ERROR(MPI_Alloc_mem(INTPTR_MAX, MPI_INFO_NULL, &base), MPI_ERR_NO_MEM,
                "size is 9223372036854775807");
    CHECK(!base);
}

JOB_TEST(addresses_add_and_subtract)
{
    double array[4] = {0};
    MPI_Aint first, last;
    MPI_Get_address(&array[0], &first);
    MPI_Get_address(&array[3], &last);
    CHECK_EQUAL(MPI_Aint_diff(first, last), -24);
    CHECK_EQUAL(MPI_Aint_add(first, 24), last);
    CHECK_EQUAL(MPI_Aint_add(INTPTR_MAX, 1), INTPTR_MIN);
}
