#include "launch/process.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/status.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void sl_poll_until(struct pollfd *watched, int count, int64_t deadline_ns)
{
    int64_t now_ns = sl_now_ns(), left_ns = SL_MAX(deadline_ns, now_ns) - now_ns;
    struct timespec left = sl_timespec_of(left_ns);
    if (ppoll(watched, (nfds_t)count, deadline_ns == SL_NEVER ? NULL : &left, NULL) < 0 &&
        errno != EINTR)
        sl_die("mpiexec cannot wait for its ranks: %s", strerror(errno));
}

int sl_take_signal(int signal_fd)
{
    struct signalfd_siginfo signal;
    return read(signal_fd, &signal, sizeof signal) == sizeof signal ? (int)signal.ssi_signo : 0;
}

void sl_close(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* The line is "PID (NAME) STATE PARENT ...", and a name may hold anything. */
bool sl_process_read(pid_t pid, struct sl_process *process)
{
    char path[sizeof "/proc/-2147483648/stat"], line[256] = "";
    snprintf(path, sizeof path, "/proc/%d/stat", pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    bool is_read = fstat(fd, &file) == 0 && read(fd, line, sizeof line - 1) > 0;
    sl_close(&fd);
    const char *rest = strrchr(line, ')');
    if (!is_read || !rest || strlen(rest) < sizeof ") S")
        return false;
    *process = (struct sl_process){(pid_t)strtol(rest + 3, NULL, 10), file.st_uid, rest[2]};
    return true;
}

/* Those that this process had before it became mpiexec. */
static struct sl_buffer inherited;

static bool is_child(idtype_t kind, pid_t pid)
{
    return waitid(kind, (id_t)pid, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0;
}

/* Gives the numbers of the children that `is_wanted` takes, or of all. */
static struct sl_buffer list_children(bool (*is_wanted)(pid_t child))
{
    struct sl_buffer children = {0};
    DIR *processes = is_child(P_ALL, 0) ? opendir("/proc") : NULL;
    if (!processes)
        return children;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        int64_t number;
        if (sl_parse_integer(entry->d_name, 1, INT_MAX, &number) &&
            is_child(P_PID, (pid_t)number) && (!is_wanted || is_wanted((pid_t)number)))
            sl_buffer_append(&children, &(pid_t){(pid_t)number}, sizeof(pid_t));
    }
    closedir(processes);
    return children;
}

void sl_adopt_orphans(void)
{
    sl_buffer_clear(&inherited);
    inherited = list_children(NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static bool is_of_the_job(pid_t child)
{
    for (size_t i = 0; i < inherited.length / sizeof child; i++)
        if (((pid_t *)inherited.bytes)[i] == child)
            return false;
    return getpgid(child) != getpgrp();
}

/* Returns whether there were any. Their own children are then ours. Only an unreaped child is
 * signalled, as only its number cannot have passed to a stranger. */
static bool kill_children(void)
{
    struct sl_buffer children = list_children(is_of_the_job);
    pid_t *pids = (pid_t *)children.bytes;
    size_t killed_count = 0;
    for (size_t i = 0; i < children.length / sizeof *pids; i++) {
        kill(-pids[i], SIGKILL);
        if (kill(pids[i], SIGKILL) == 0)
            pids[killed_count++] = pids[i];
    }
    for (size_t i = 0; i < killed_count; i++)
        waitpid(pids[i], NULL, 0);
    sl_buffer_clear(&children);
    return killed_count > 0;
}

void sl_kill_descendants(void)
{
    while (waitpid(-1, NULL, WNOHANG) >= 0 && kill_children())
        continue;
}
