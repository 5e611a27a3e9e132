/* The limits that control groups, of either version, put on this process. */
#ifndef SL_BASE_CGROUP_H
#define SL_BASE_CGROUP_H
#include <stdbool.h>
#include <stdint.h>

/* Gives a group's limit, or INT64_MAX. `unified` is true in version 2. */
typedef int64_t sl_cgroup_limit(const char *folder, bool unified);

/* The least limit of the process's groups and their ancestors, or INT64_MAX. `membership` is a
 * file like /proc/self/cgroup, and `mount` a folder like /sys/fs/cgroup. */
int64_t sl_cgroup_least(const char *membership, const char *mount, const char *controller,
                        sl_cgroup_limit *limit_of);

/* The first or second word of a file as a number, or 0. "max" and -1, which mean none, give 0. */
int64_t sl_cgroup_number(const char *folder, const char *name, int word);

/* In bytes, or INT64_MAX. */
int64_t sl_cgroup_memory_limit(const char *membership, const char *mount);

/* How many processes of this one's group the kernel has ever killed for want of memory. */
int64_t sl_cgroup_memory_kills(const char *membership, const char *mount);

#endif
