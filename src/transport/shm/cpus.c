#include "transport/shm/cpus.h"

#include "base/futex.h"
#include "base/text.h"
#include "transport/shm/segment.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { WORD_BYTES = 32 };
enum verdict { UNDECIDED, ROOMY, CROWDED };

/* The number that is the given word of a file, or 0. "max" and -1, which mean no limit, give 0. */
static int64_t read_number(const char *folder, const char *name, int word)
{
    char path[PATH_MAX + WORD_BYTES], words[2][WORD_BYTES] = {""};
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    int64_t number = 0;
    if (fscanf(file, "%31s %31s", words[0], words[1]) > word)
        sl_parse_integer(words[word], 1, INT64_MAX / 2, &number);
    fclose(file);
    return number;
}

static int group_quota(const char *folder, bool unified)
{
    int64_t quota = read_number(folder, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    if (quota == 0)
        return INT_MAX;
    int64_t period = read_number(folder, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
    return period ? (int)SL_MIN((quota + period - 1) / period, INT_MAX) : INT_MAX;
}

/* A group's ancestors limit it too. In a container the mount's root may be one of them. */
static int least_quota_up_from(const char *mount, const char *group, bool unified)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s%s", mount, unified ? "" : "/cpu", group);
    int least = INT_MAX;
    for (char *end = folder + strlen(folder); end && end >= folder + strlen(mount);
         end = strrchr(folder, '/')) {
        *end = '\0';
        int quota = group_quota(folder, unified);
        least = SL_MIN(least, quota);
    }
    return least;
}

static bool lists_cpu(char *controllers)
{
    for (char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, "cpu") == 0)
            return true;
    return false;
}

int sl_cpu_quota(const char *membership, const char *mount)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return INT_MAX;
    int least = INT_MAX;
    /* Each line is ID:CONTROLLERS:GROUP. The unified hierarchy names no controllers. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        bool unified = group && !*controllers;
        if (unified || (group && lists_cpu(controllers))) {
            int quota = least_quota_up_from(mount, group, unified);
            least = SL_MIN(least, quota);
        }
    }
    fclose(file);
    return least;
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
