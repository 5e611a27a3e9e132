#include "launch/crew.h"

#include "base/memory.h"
#include "launch/agent.h"
#include "launch/layout.h"
#include "launch/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static struct sl_ranks ranks_of(const struct sl_crew *crew, int agent)
{
    const struct sl_ranks *here = &crew->plan->here;
    int first = agent * crew->ranks_per_agent;
    return (struct sl_ranks){here->numbers + first,
                             SL_MIN(crew->ranks_per_agent, here->count - first)};
}

static bool start_agent(struct sl_crew *crew, const struct sl_heritage *heritage,
                        const int *private_fds, size_t private_count)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t pid = fork();
    if (pid == 0) {
        close(ends[0]);
        for (int i = 0; i < crew->agent_count; i++)
            close(crew->agents[i].link.fd);
        for (size_t i = 0; i < private_count; i++)
            if (private_fds[i] >= 0)
                close(private_fds[i]);
        sl_agent_run(crew->plan, heritage, ends[1], ranks_of(crew, crew->agent_count));
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    crew->agents[crew->agent_count++] = (struct sl_crew_member){pid, sl_link_over(ends[0])};
    crew->linked_count++;
    return true;
}

void sl_crew_start(struct sl_crew *crew, struct sl_heritage *heritage, const int *private_fds,
                   size_t private_count)
{
    const struct sl_ranks *here = &crew->plan->here;
    crew->ranks_per_agent = sl_agent_capacity();
    int wanted = (here->count - 1) / crew->ranks_per_agent + 1;
    crew->agents = sl_alloc_zeroed((size_t)wanted, sizeof *crew->agents);
    while (crew->agent_count < wanted) {
        if (!start_agent(crew, heritage, private_fds, private_count)) {
            sl_report_failure(&crew->listener, EXIT_FAILURE, "cannot start %d ranks: %s",
                              here->count, strerror(errno));
            return;
        }
        if (here->numbers[0] == 0 && heritage->input != STDIN_FILENO)
            sl_close(&heritage->input);
    }
}

void sl_crew_tell(struct sl_crew *crew, struct sl_link_message message)
{
    if (message.kind == SL_PMI_REPLY) {
        int position = sl_ranks_find(&crew->plan->here, message.rank);
        if (position >= 0 && position < crew->agent_count * crew->ranks_per_agent)
            sl_link_send(&crew->agents[position / crew->ranks_per_agent].link, message);
        return;
    }
    crew->ending |= message.kind == SL_END;
    for (int i = 0; i < crew->agent_count; i++) {
        sl_link_send(&crew->agents[i].link, message);
        sl_link_flush(&crew->agents[i].link);
    }
}

void sl_crew_watch(struct sl_crew *crew, struct pollfd *watched)
{
    for (int i = 0; i < crew->agent_count; i++) {
        struct sl_launch_link *link = &crew->agents[i].link;
        sl_link_flush(link);
        watched[i] = (struct pollfd){link->fd, POLLIN | (link->unsent.length ? POLLOUT : 0), 0};
    }
}

static void bury_agent(struct sl_crew *crew, int agent)
{
    int status = 0;
    waitpid(crew->agents[agent].pid, &status, 0);
    crew->linked_count--;
    if (status == 0 && crew->ending)
        return;
    struct sl_ranks ranks = ranks_of(crew, agent);
    char *names = sl_name_ranks(&ranks);
    if (WIFSIGNALED(status))
        sl_report_failure(&crew->listener, SL_EXIT_SIGNAL_BASE + WTERMSIG(status),
                          "the agent of %s was killed by signal %d (%s)", names, WTERMSIG(status),
                          strsignal(WTERMSIG(status)));
    else
        sl_report_failure(&crew->listener, EXIT_FAILURE, "the agent of %s failed", names);
    free(names);
}

void sl_crew_serve(struct sl_crew *crew, const struct pollfd *watched)
{
    for (int i = 0; i < crew->agent_count; i++) {
        if (!(watched[i].revents & ~POLLOUT))
            continue;
        struct sl_launch_link *link = &crew->agents[i].link;
        if (!sl_link_read(link))
            bury_agent(crew, i);
        for (struct sl_link_message message; sl_link_next(link, &message);)
            crew->listener.take(crew->listener.context, &message);
    }
}
