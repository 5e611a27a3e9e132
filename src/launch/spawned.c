#include "launch/spawned.h"

#include "base/memory.h"
#include "launch/orders.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { MOST_ORDERS_BYTES = 256 * SL_MIB };

/* The parent's files are not the children's, who would keep them open. */
static void close_inherited_files(void)
{
    DIR *files = opendir("/proc/self/fd");
    if (!files)
        return;
    for (const struct dirent *entry; (entry = readdir(files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != dirfd(files) && fcntl(fd, F_GETFD) == 0)
            close(fd);
    }
    closedir(files);
}

static bool receive(int fd, void *bytes, size_t length)
{
    return recv(fd, bytes, length, MSG_WAITALL) == (ssize_t)length;
}

sl_status sl_spawned_read_plan(struct sl_plan *plan)
{
    static char *orders; /* The plan points into them. */
    close_inherited_files();
    int fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(STDIN_FILENO);
    if (fd < 0 || open("/dev/null", O_RDONLY) != STDIN_FILENO)
        return sl_fail_errno("cannot take over the socket to the parent");
    uint64_t length = 0;
    if (receive(fd, &length, sizeof length) && length <= MOST_ORDERS_BYTES)
        orders = sl_alloc(length);
    if (!orders || !receive(fd, orders, length))
        return sl_fail(SL_ERR_ARG, "no orders have come from MPI_Comm_spawn");
    plan->parent.fd = fd;
    plan->parent.is_there = true;
    if (!sl_spawn_orders_decode(orders, length, plan))
        return sl_fail(SL_ERR_ARG, "a job may have at most %d ranks", SL_MAX_RANKS);

    /* The parents are on these CPUs too, so there are no free shares to bind to. */
    cpu_set_t cpus;
    if (sched_getaffinity(plan->parent.cpus_pid, sizeof cpus, &cpus) == 0)
        sched_setaffinity(0, sizeof cpus, &cpus);
    plan->binding = SL_BIND_NONE;
    return SL_OK;
}

void sl_spawned_report(const struct sl_plan *plan, const char *cause)
{
    send(plan->parent.fd, cause, strlen(cause), MSG_NOSIGNAL | MSG_DONTWAIT);
}
