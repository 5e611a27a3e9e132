#include "transport/shm/cpus.h"

#include "base/cgroup.h"
#include "base/futex.h"
#include "boot/boot.h"
#include "boot/roll.h"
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

struct sl_cpu_note *sl_own_cpu_note(void)
{
    return &sl_segment.cpu_notes[(unsigned)sched_getcpu() % CPU_SETSIZE];
}

static bool is_roomy(void)
{
    cpu_set_t cpus;
    sl_host_cpus(&cpus);
    return sl_host.size <= CPU_COUNT(&cpus) &&
           sl_host.size <= sl_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
}

static void add_own_cpus(struct sl_cpu_count *count)
{
    uint64_t mask[SL_COUNT_OF(count->cpus)];
    /* This fails only where the host has more CPUs than the mask has bits. */
    if (sched_getaffinity(0, sizeof mask, (cpu_set_t *)mask) != 0)
        memset(mask, UINT8_MAX, sizeof mask);
    for (size_t i = 0; i < SL_COUNT_OF(mask); i++)
        count->cpus[i] |= mask[i];
}

/* The last rank to come gives the verdict for all. */
static void await_all(struct sl_cpu_count *count)
{
    if (++count->ranks_counted == sl_host.size) {
        count->verdict = is_roomy() ? ROOMY : CROWDED;
        sl_futex_wake_all(&count->verdict);
    }
    while (count->verdict == UNDECIDED)
        sl_futex_wait(&count->verdict, UNDECIDED, SL_FOREVER);
}

/* Only the launcher knows for whom not to wait. The first rank to go on gives the verdict. */
static void await_survivors(struct sl_cpu_count *count)
{
    sl_boot_barrier();
    atomic_compare_exchange_strong(&count->verdict, &(uint32_t){UNDECIDED},
                                   is_roomy() ? ROOMY : CROWDED);
}

bool sl_cpus_are_too_few(void)
{
    if (sl_host.size == 1 && !sl_roll)
        return false;
    struct sl_cpu_count *count = sl_segment.cpu_count;
    add_own_cpus(count);
    if (sl_roll)
        await_survivors(count);
    else
        await_all(count);
    return count->verdict == CROWDED;
}
