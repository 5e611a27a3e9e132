#include "mpi/environment/environment.h"

#include "base/clock.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { STANDARD_VERSION = 5, STANDARD_SUBVERSION = 0 };

double sl_wtime(void)
{
    return (double)sl_now_ns() / SL_NS_PER_S;
}

double sl_wtick(void)
{
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC, &tick);
    return (double)tick.tv_sec + (double)tick.tv_nsec / SL_NS_PER_S;
}

sl_status sl_get_version(int *version, int *subversion)
{
    *version = STANDARD_VERSION;
    *subversion = STANDARD_SUBVERSION;
    return SL_OK;
}

sl_status sl_get_library_version(char *version, int *length)
{
    *length = snprintf(version, SL_NAME_BYTES, "Sluice " SL_VERSION);
    return SL_OK;
}

sl_status sl_get_processor_name(char *name, int *length)
{
    if (gethostname(name, SL_NAME_BYTES) != 0)
        return sl_fail_errno("cannot read the host's name");
    *length = (int)strlen(name);
    return SL_OK;
}

sl_status sl_pcontrol(int level)
{
    (void)level;
    return SL_OK;
}

sl_status sl_get_address(const void *location, sl_count *address)
{
    *address = (intptr_t)location;
    return SL_OK;
}

sl_count sl_aint_add(sl_count base, sl_count displacement)
{
    return (sl_count)((uint64_t)base + (uint64_t)displacement);
}

sl_count sl_aint_diff(sl_count first, sl_count second)
{
    return (sl_count)((uint64_t)first - (uint64_t)second);
}

sl_status sl_test_cancelled(const struct sl_outcome *outcome, int *cancelled)
{
    *cancelled = outcome->cancelled;
    return SL_OK;
}

sl_status sl_status_set_cancelled(struct sl_outcome *outcome, int cancelled)
{
    outcome->cancelled = cancelled;
    return SL_OK;
}
