/* Whether the host has a CPU for each rank. */
#ifndef SL_TRANSPORT_SHM_CPUS_H
#define SL_TRANSPORT_SHM_CPUS_H
#include <stdbool.h>

/* Collective over the host. Counts the union of the ranks' affinity masks, and the quota. */
bool sl_cpus_are_too_few(void);

/* The CPUs' worth of time that a process's control groups allow, rounded up, or INT_MAX.
 * `membership` is a file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup. */
int sl_cpu_quota(const char *membership, const char *mount);

#endif
