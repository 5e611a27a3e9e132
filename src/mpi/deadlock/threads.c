#include "mpi/deadlock/threads.h"

#include "base/clock.h"
#include "base/guest.h"
#include "base/settings.h"
#include "mpi/p2p/callers.h"
#include "mpi/p2p/protocol.h"
#include "mpi/phase/phase.h"
#include "mpi/wait/await.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct census {
    nlink_t harmless_count; /* The library's own threads, and the blocked ones. */
    uint64_t activity;      /* Changes whenever another thread runs, begins or ends. */
};

static bool is_blocked(pid_t thread)
{
    for (struct sl_link *link = sl_long_awaits.first; link; link = link->next)
        if (SL_CONTAINER_OF(link, struct sl_await, link)->thread == thread)
            return true;
    return false;
}

/* The first thread bears the program's name, which may be anything, and hands it down. */
static bool is_the_librarys(pid_t thread)
{
    char path[sizeof "/proc/self/task/2147483647/comm"], name[SL_THREAD_NAME_BYTES + 1] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/comm", thread);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, name, sizeof name - 1);
    close(fd);
    return length > 1 && strncmp(name, SL_OWN_THREAD_PREFIX, strlen(SL_OWN_THREAD_PREFIX)) == 0 &&
           strncmp(name, program_invocation_short_name, (size_t)length - 1) != 0;
}

/* Linux numbers a thread's CPU clock thus; pthread_getcpuclockid would want its pthread_t. */
static uint64_t cpu_ns_of(pid_t thread)
{
    struct timespec time = {0};
    clock_gettime((clockid_t)(~(unsigned)thread << 3 | 6), &time);
    return (uint64_t)sl_ns_of(time);
}

static struct census take_census(DIR *threads)
{
    struct census census = {0};
    for (const struct dirent *entry; (entry = readdir(threads));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0 && (is_blocked(thread) || is_the_librarys(thread)))
            census.harmless_count++;
        else if (thread > 0)
            census.activity += (uint64_t)thread + cpu_ns_of(thread);
    }
    return census;
}

enum sl_other_threads sl_look_at_other_threads(void)
{
    static uint64_t last_activity;
    static int64_t active_at_ns;
    if ((!sl_p2p_expects_threads() && sl_visitor_count <= 1) || sl_layers == SL_LAYERS_STOPPING)
        return SL_NO_OTHER_THREADS;
    DIR *threads = opendir("/proc/self/task");
    if (!threads)
        return SL_BUSY_THREADS;
    struct census census = take_census(threads);
    /* A listing can miss a thread that begins meanwhile. The count of links cannot. */
    struct stat folder;
    bool is_alone = fstat(dirfd(threads), &folder) == 0 && census.activity == 0 &&
                    folder.st_nlink == 2 + census.harmless_count;
    closedir(threads);
    if (is_alone)
        return SL_NO_OTHER_THREADS;
    int64_t now_ns = sl_now_ns();
    if (census.activity != last_activity || census.activity == 0)
        active_at_ns = now_ns;
    last_activity = census.activity;
    bool is_idle = sl_settings.suspect_ms > 0 &&
                   now_ns - active_at_ns >= sl_settings.suspect_ms * SL_NS_PER_MS;
    return is_idle ? SL_IDLE_THREADS : SL_BUSY_THREADS;
}
