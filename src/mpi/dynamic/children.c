#include "mpi/dynamic/children.h"

#include "base/flush.h"
#include "base/list.h"
#include "base/memory.h"
#include "base/prefix.h"
#include "boot/spawning.h"
#include "mpi/dynamic/line.h"
#include "mpi/phase/phase.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct job {
    struct sl_link link;
    pid_t pid;
    int fd;
    bool is_kept;
};

static struct sl_list jobs;
static pid_t parent_pid; /* Not that of a process that the program has forked. */

static struct job *job_of(struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct job, link);
}

static struct job *job_on(int fd)
{
    struct sl_link *link = jobs.last;
    while (job_of(link)->fd != fd)
        link = link->previous;
    return job_of(link);
}

/* Waits until the job is over, and keeps the start of what its mpiexec has said. The socket tells,
 * since the program may have reaped the process itself, and its number have passed to another. */
static void bury(struct job *job, char last_word[SL_FAILURE_TEXT_BYTES])
{
    size_t length = 0;
    char bytes[SL_FAILURE_TEXT_BYTES];
    bool was_running = waitpid(job->pid, NULL, WNOHANG) == 0;
    for (ssize_t got; (got = read(job->fd, bytes, sizeof bytes)) > 0 || (got && errno == EINTR);) {
        size_t kept = SL_MIN((size_t)SL_MAX(got, 0), SL_FAILURE_TEXT_BYTES - 1 - length);
        memcpy(last_word + length, bytes, kept);
        length += kept;
    }
    last_word[length] = '\0';
    while (was_running && waitpid(job->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(job->fd);
    sl_list_remove(&jobs, &job->link);
    free(job);
}

static bool is_over(const struct job *job)
{
    return poll(&(struct pollfd){.fd = job->fd, .events = POLLIN}, 1, 0) > 0;
}

static void bury_kept(bool waits)
{
    for (struct sl_link *link = jobs.first; link;) {
        struct job *job = job_of(link);
        link = link->next;
        if (job->is_kept && (waits || is_over(job)))
            bury(job, (char[SL_FAILURE_TEXT_BYTES]){0});
    }
}

/* A process that exits without finalizing has failed, and takes its children with it. This is a
 * destructor so as to follow the program's exit handlers, one of which may finalize. */
__attribute__((destructor)) static void wait_at_exit(void)
{
    if (getpid() != parent_pid || sl_phase == SL_RUNNING)
        return;
    sl_flush_streams();
    bury_kept(true);
}

/* Returns an errno. The caller's thread may have blocked signals. */
static int run(char *mpiexec, int input, pid_t *pid)
{
    sigset_t none;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    int error = posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    if (error == 0)
        error = posix_spawn(pid, mpiexec, &actions, &attributes,
                            (char *[]){mpiexec, SL_SPAWN_OPTION, NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* If this fails, mpiexec has ended, which the caller's wait will show. */
static void send_orders(int fd, const char *orders, uint64_t length)
{
    struct sl_line line = sl_line_over(fd, false, SL_ERR_SPAWN);
    if (line.channel.swap(&line.channel, &length, sizeof length, NULL, 0) == SL_OK)
        line.channel.swap(&line.channel, orders, length, NULL, 0);
}

sl_status sl_children_start(const char *orders, size_t length, int *fd)
{
    bury_kept(false);
    parent_pid = getpid();
    char mpiexec[PATH_MAX];
    if (sl_installed_path("bin/mpiexec", mpiexec) != SL_OK)
        return SL_ERR_SPAWN;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return sl_fail(SL_ERR_SPAWN, "cannot open a socket to mpiexec: %s", strerror(errno));
    pid_t pid = 0;
    int error = run(mpiexec, ends[1], &pid);
    close(ends[1]);
    if (error != 0) {
        close(ends[0]);
        return sl_fail(SL_ERR_SPAWN, "cannot run %.160s: %s", mpiexec, strerror(error));
    }
    struct job *job = sl_alloc(sizeof *job);
    *job = (struct job){.pid = pid, .fd = ends[0]};
    sl_list_append(&jobs, &job->link);
    *fd = job->fd;
    send_orders(job->fd, orders, length);
    return SL_OK;
}

void sl_children_keep(int fd)
{
    job_on(fd)->is_kept = true;
}

sl_status sl_children_give_up(int fd)
{
    struct job *job = job_on(fd);
    bool was_over = is_over(job);
    char cause[SL_FAILURE_TEXT_BYTES];
    shutdown(fd, SHUT_WR);
    bury(job, cause);
    if (!was_over)
        return SL_OK;
    return sl_fail(SL_ERR_SPAWN, "%s",
                   *cause ? cause : "the spawned processes have ended without calling MPI_Init");
}
