#include "launch/slurm.h"

#include "launch/plan.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NODES "SLURM_JOB_NODELIST"
#define TASKS "SLURM_TASKS_PER_NODE"

bool sl_in_slurm_allocation(void)
{
    return getenv("SLURM_JOB_ID") && getenv(NODES);
}

/* scontrol finds the ranges, such as n[01-04], in the environment. */
static sl_status expand_ranges(struct sl_host_list *list)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return sl_fail_errno("cannot run scontrol");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    char *words[] = {"scontrol", "show", "hostnames", NULL};
    pid_t pid;
    int error = posix_spawnp(&pid, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    sl_status status = error == 0 ? sl_hosts_read(ends[0], "scontrol show hostnames", list)
                                  : sl_fail(SL_ERR_OTHER,
                                            "cannot run scontrol to list the allocation's nodes: "
                                            "%s; name them with -hosts",
                                            strerror(error));
    close(ends[0]);
    if (error == 0)
        waitpid(pid, NULL, 0);
    return status;
}

/* "2(x3),1" gives 2 to each of three nodes, and 1 to the fourth. */
static bool deal_tasks(const char *counts, struct sl_host_list *list)
{
    size_t node = 0;
    char *rest;
    do {
        long tasks = strtol(counts, &rest, 10), nodes = 1;
        if (strncmp(rest, "(x", 2) == 0) {
            nodes = strtol(rest + 2, &rest, 10);
            if (*rest++ != ')')
                return false;
        }
        if (tasks < 1 || tasks > SL_MAX_RANKS || nodes < 1 || (size_t)nodes > list->count - node)
            return false;
        while (nodes-- > 0)
            list->entries[node++].slots = (int)tasks;
        counts = rest + 1;
    } while (*rest == ',');
    return !*rest;
}

sl_status sl_slurm_hosts(struct sl_host_list *list)
{
    const char *nodes = getenv(NODES), *counts = getenv(TASKS);
    sl_status status = nodes && !strchr(nodes, '[') ? sl_hosts_parse_word(nodes, NODES, list)
                                                    : expand_ranges(list);
    if (status == SL_OK && counts && !deal_tasks(counts, list))
        return sl_fail(SL_ERR_ARG, TASKS " is '%.64s', which does not fit " NODES, counts);
    return status;
}
