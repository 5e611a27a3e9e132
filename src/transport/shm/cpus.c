#include "transport/shm/cpus.h"

#include "base/cgroup.h"
#include "base/futex.h"
#include "transport/shm/segment.h"

#include <limits.h>
#include <string.h>

enum verdict { UNDECIDED, ROOMY, CROWDED };

static int64_t group_quota(const char *folder, bool unified)
{
    int64_t quota = sl_cgroup_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota == 0)
        return INT64_MAX;
    int64_t period = sl_cgroup_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
    return period ? (quota + period - 1) / period : INT64_MAX;
}

int sl_cpu_quota(const char *membership, const char *mount)
{
    int64_t least = sl_cgroup_least(membership, mount, "cpu", group_quota);
    return (int)SL_MIN(least, INT_MAX);
}

int sl_host_cpus(cpu_set_t *cpus)
{
    uint64_t mask[SL_COUNT_OF(sl_segment.cpu_count->cpus)];
    for (size_t i = 0; i < SL_COUNT_OF(mask); i++)
        mask[i] = sl_segment.cpu_count->cpus[i];
    memcpy(cpus, mask, sizeof mask);
    return sl_host.size;
}

static bool is_roomy(void)
{
    cpu_set_t cpus;
    sl_host_cpus(&cpus);
    return sl_host.size <= CPU_COUNT(&cpus) &&
           sl_host.size <= sl_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
}

bool sl_cpus_are_too_few(void)
{
    if (sl_host.size == 1)
        return false;
    struct sl_cpu_count *count = sl_segment.cpu_count;
    uint64_t mask[SL_COUNT_OF(count->cpus)];
    /* This fails only where the host has more CPUs than the mask has bits. */
    if (sched_getaffinity(0, sizeof mask, (cpu_set_t *)mask) != 0)
        memset(mask, UINT8_MAX, sizeof mask);
    for (size_t i = 0; i < SL_COUNT_OF(mask); i++)
        count->cpus[i] |= mask[i];

    /* The last rank to come gives the verdict for all. */
    if (++count->ranks_counted == sl_host.size) {
        count->verdict = is_roomy() ? ROOMY : CROWDED;
        sl_futex_wake_all(&count->verdict);
    }
    while (count->verdict == UNDECIDED)
        sl_futex_wait(&count->verdict, UNDECIDED, SL_FOREVER);
    return count->verdict == CROWDED;
}
