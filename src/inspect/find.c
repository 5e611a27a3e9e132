/* Which running job the user means. */
#include "base/memory.h"
#include "base/text.h"
#include "inspect/nearby.h"
#include "launch/desk.h"
#include "launch/process.h"

#include <ctype.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct search {
    pid_t wanted; /* Or zero for any. */
    struct candidate {
        struct sl_live_job job;
        uint64_t id; /* That of its ranks, once one has been seen. */
        int rank;    /* That of `job.pid`. */
        bool fits;
    } * jobs;
    int count;
};

static struct candidate *add(struct search *search, pid_t pid, uint64_t id)
{
    search->jobs = sl_resize(search->jobs, (size_t)search->count + 1, sizeof *search->jobs);
    search->jobs[search->count] =
        (struct candidate){.job = {.pid = pid, .id = id}, .id = id, .rank = INT_MAX};
    return &search->jobs[search->count++];
}

static pid_t parent_of(pid_t pid)
{
    struct sl_process process;
    return sl_process_read(pid, &process) ? process.parent : 0;
}

static bool is_meant(const struct search *search, pid_t pid)
{
    while (search->wanted && pid > 0 && pid != search->wanted)
        pid = parent_of(pid);
    return pid > 0;
}

static struct candidate *front_at(const struct search *search, pid_t pid)
{
    for (int i = 0; i < search->count; i++)
        if (search->jobs[i].job.id == 0 && search->jobs[i].job.pid == pid)
            return &search->jobs[i];
    return NULL;
}

/* A socket that is being talked to is listed more than once. */
static void add_fronts(struct search *search)
{
    FILE *sockets = fopen("/proc/net/unix", "re");
    if (!sockets)
        return;
    char prefix[sizeof " @" SL_DESK_PREFIX "4294967295-"], line[PATH_MAX];
    int length = snprintf(prefix, sizeof prefix, " @" SL_DESK_PREFIX "%u-", geteuid());
    while (fgets(line, sizeof line, sockets)) {
        const char *name = strstr(line, prefix);
        pid_t pid = name ? (pid_t)strtol(name + length, NULL, 10) : 0;
        struct sl_process process;
        if (sl_process_read(pid, &process) && process.user == geteuid() && !front_at(search, pid))
            add(search, pid, 0)->fits = is_meant(search, pid);
    }
    fclose(sockets);
}

static struct candidate *job_numbered(const struct search *search, uint64_t id)
{
    for (int i = 0; i < search->count; i++)
        if (search->jobs[i].id == id)
            return &search->jobs[i];
    return NULL;
}

static void add_rank(void *context, const struct sl_nearby_rank *rank)
{
    struct search *search = context;
    struct candidate *front = NULL, *found = job_numbered(search, rank->job_id);
    for (pid_t pid = rank->pid; !front && pid > 0; pid = parent_of(pid))
        front = front_at(search, pid);
    /* A login to this very host starts ranks that are no descendants of their mpiexec. */
    if (front && found && found != front) {
        front->fits |= found->fits;
        *found = (struct candidate){.job.id = rank->job_id};
    }
    if (front || !found)
        found = front ? front : add(search, rank->pid, rank->job_id);
    found->id = rank->job_id;
    found->fits = found->fits || is_meant(search, rank->pid);
    if (found->job.id && rank->rank < found->rank) {
        found->rank = rank->rank;
        found->job.pid = rank->pid;
    }
}

static void read_command(struct sl_live_job *job)
{
    char path[sizeof "/proc/2147483647/cmdline"];
    snprintf(path, sizeof path, "/proc/%d/cmdline", job->pid);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    ssize_t length = read(fd, job->command, sizeof job->command - 1);
    close(fd);
    for (ssize_t i = 0; i + 1 < length; i++)
        if (iscntrl((unsigned char)job->command[i]))
            job->command[i] = ' ';
}

static sl_status choose(struct search *search, struct sl_live_job *job)
{
    /* A job that has spawned others is still the one that its own mpiexec names. */
    struct candidate *front = front_at(search, search->wanted);
    int count = 0;
    for (struct candidate *next = search->jobs; next < search->jobs + search->count; next++) {
        next->fits &= !front || next == front;
        if (next->fits) {
            read_command(&next->job);
            *job = next->job;
            count++;
        }
    }
    if (count == 1)
        return SL_OK;
    if (count == 0 && search->wanted)
        return sl_fail(SL_ERR_OTHER, "process %d is no launcher or rank of a running job of yours",
                       search->wanted);
    if (count == 0)
        return sl_fail(SL_ERR_NAME, "no job of yours is running on this host");
    for (int i = 0; i < search->count; i++)
        if (search->jobs[i].fits)
            fprintf(stderr, "%8d  %s\n", search->jobs[i].job.pid, search->jobs[i].job.command);
    return sl_fail(SL_ERR_ARG, "%d jobs of yours are running; name one by its process id", count);
}

sl_status sl_live_find(const char *pid_text, struct sl_live_job *job)
{
    int64_t wanted = 0;
    if (pid_text && !sl_parse_integer(pid_text, 1, INT_MAX, &wanted))
        return sl_fail(SL_ERR_ARG, "'%.64s' is not a process id", pid_text);
    struct search search = {.wanted = (pid_t)wanted};
    add_fronts(&search);
    if (!front_at(&search, search.wanted))
        sl_nearby_visit(add_rank, &search);
    sl_status status = choose(&search, job);
    free(search.jobs);
    return status;
}
