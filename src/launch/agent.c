#include "launch/agent.h"

#include "base/clock.h"
#include "base/memory.h"
#include "boot/pmi.h"
#include "launch/copies.h"
#include "launch/process.h"
#include "launch/program.h"
#include "launch/roll_keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MAX_RANKS = 128,
    SPARE_FDS = 32,
    READ_BYTES = SL_AGENT_MESSAGE_BYTES,
    /* Time for a wrapper to pass on its program's exit status, which says more than we can. */
    WRAPPER_GRACE_MS = 200
};

/* What is watched for the agent, and then for each rank, after its output streams. */
enum { WATCH_LINK, WATCH_CHILDREN, AGENT_WATCHES };
enum { WATCH_PMI = SL_STREAM_COUNT, WATCH_PROGRAM, RANK_WATCHES };

struct rank {
    int number;
    struct sl_rank_process process; /* Its pid is 0 once reaped. */
    struct sl_buffer request;       /* An unfinished PMI line. */
    pid_t speaker;                  /* Who last sent a request. */
    int program;                    /* A pidfd of the speaker, if that is not the rank itself. */
    int64_t program_ended_due_ns;
    struct sl_exit exit;
};

struct agent {
    const struct sl_plan *plan;
    const struct sl_heritage *heritage;
    struct sl_launch_link link;
    struct sl_roll *roll; /* NULL unless the job survives failures. */
    int child_signals;
    int shelf; /* Of the ranks' logbooks, or -1. */
    struct sl_ranks assigned;
    int started_count;
    struct rank *ranks;
    struct pollfd *watched;
    int paused_streams;
    bool has_children;
    int64_t end_ns;
};

int sl_agent_capacity(void)
{
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur < SPARE_FDS + RANK_WATCHES)
        return 1;
    return (int)SL_MIN((files.rlim_cur - SPARE_FDS) / RANK_WATCHES, MAX_RANKS);
}

static void tell(struct agent *agent, enum sl_message_kind kind, const struct rank *rank, int value,
                 const char *bytes, size_t length)
{
    sl_link_send(&agent->link, (struct sl_link_message){kind, rank->number, value, bytes, length});
    if (agent->link.unsent.length >= READ_BYTES)
        sl_link_flush(&agent->link);
}

static void start_next_rank(struct agent *agent)
{
    struct rank *rank = &agent->ranks[agent->started_count];
    *rank = (struct rank){.number = agent->assigned.numbers[agent->started_count],
                          .program = -1,
                          .program_ended_due_ns = SL_NEVER};
    sl_status status =
        sl_rank_start(agent->plan, agent->heritage, rank->number,
                      (struct sl_slot){agent->shelf, agent->started_count}, &rank->process);
    if (rank->number == 0 && agent->heritage->input != STDIN_FILENO)
        close(agent->heritage->input);
    if (status == SL_OK) {
        if (++agent->started_count == agent->assigned.count)
            sl_exits_expect();
        agent->has_children = true;
        return;
    }
    const char *reason = sl_failure_text();
    tell(agent, SL_FAILED, rank, sl_exit_status_for(status), reason, strlen(reason));
    agent->assigned.count = agent->started_count;
}

static bool has_ranks_to_start(const struct agent *agent)
{
    return agent->started_count < agent->assigned.count && agent->end_ns == SL_NEVER;
}

/* Returns the number of bytes passed on. */
static size_t relay_output(struct agent *agent, struct rank *rank, enum sl_stream stream)
{
    static char bytes[READ_BYTES];
    int *fd = &rank->process.output[stream];
    if (*fd < 0)
        return 0;
    ssize_t got = read(*fd, bytes, sizeof bytes);
    if (got < 0 && errno == EAGAIN)
        return 0;
    if (got <= 0)
        sl_close(fd);
    size_t length = (size_t)SL_MAX(got, 0);
    tell(agent, SL_OUTPUT, rank, stream, bytes, length);
    return length;
}

/* A wrapper keeps the socket open, so only a pidfd shows that the program behind it has died. */
static void note_speaker(struct rank *rank, const struct msghdr *header)
{
    const struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (!control || control->cmsg_type != SCM_CREDENTIALS)
        return;
    struct ucred sender;
    memcpy(&sender, CMSG_DATA(control), sizeof sender);
    if (sender.pid == rank->speaker)
        return;
    rank->speaker = sender.pid;
    rank->program_ended_due_ns = SL_NEVER;
    sl_close(&rank->program);
    if (sender.pid == rank->process.pid)
        return;
    rank->program = (int)syscall(SYS_pidfd_open, sender.pid, 0);
    if (rank->program < 0 && errno == ESRCH)
        rank->program_ended_due_ns = sl_now_ns() + WRAPPER_GRACE_MS * SL_NS_PER_MS;
}

/* Passes on whole lines, and one that has grown too long for the front to refuse. */
static void relay_requests(struct agent *agent, struct rank *rank)
{
    struct sl_buffer *request = &rank->request;
    struct iovec room = {sl_buffer_reserve(request, SL_PMI_LINE_BYTES), SL_PMI_LINE_BYTES};
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct ucred))];
    struct msghdr header = {.msg_iov = &room,
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    ssize_t got = recvmsg(rank->process.pmi, &header, 0);
    if (got <= 0) {
        if (got == 0 || errno != EAGAIN)
            sl_close(&rank->process.pmi);
        return;
    }
    note_speaker(rank, &header);
    request->length += (size_t)got;
    for (const char *end; (end = memchr(request->bytes, '\n', request->length));) {
        size_t length = (size_t)(end - request->bytes);
        tell(agent, SL_PMI_REQUEST, rank, 0, request->bytes, length);
        sl_buffer_consume(request, length + 1);
    }
    if (request->length >= SL_PMI_LINE_BYTES) {
        tell(agent, SL_PMI_REQUEST, rank, 0, request->bytes, request->length);
        sl_close(&rank->process.pmi);
    }
}

/* Survivors rely on the dead to do nothing more, and a program may outlive its wrapper. */
static void silence(struct rank *rank)
{
    sl_close(&rank->process.pmi);
    if (rank->program >= 0 && syscall(SYS_pidfd_send_signal, rank->program, SIGKILL, NULL, 0) == 0)
        sl_poll_until(&(struct pollfd){.fd = rank->program, .events = POLLIN}, 1, SL_NEVER);
}

static void reap_children(struct agent *agent)
{
    sl_take_signal(agent->child_signals);
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
        for (struct rank *rank = agent->ranks; rank < agent->ranks + agent->started_count; rank++) {
            if (rank->process.pid != pid)
                continue;
            /* An abort is the rank's last word, and explains its exit. */
            if (rank->process.pmi >= 0)
                relay_requests(agent, rank);
            if (agent->roll)
                silence(rank);
            rank->process.pid = 0;
            rank->exit = sl_exit_now(status);
            tell(agent, SL_EXITED, rank, status, NULL, 0);
        }
    agent->has_children = pid == 0;
}

static void signal_ranks(const struct agent *agent, int signal)
{
    for (int i = 0; i < agent->started_count; i++)
        if (agent->ranks[i].process.pid > 0)
            kill(-agent->ranks[i].process.pid, signal);
}

/* A rank that waits for each reply always has room for it. Any other is cut off. */
static void pass_reply(struct rank *rank, const struct sl_link_message *reply)
{
    if (rank->process.pmi >= 0 && send(rank->process.pmi, reply->bytes, reply->length,
                                       MSG_NOSIGNAL) != (ssize_t)reply->length)
        sl_close(&rank->process.pmi);
}

static void send_logbooks(struct agent *agent, struct sl_link_message question)
{
    for (int i = 0; i < agent->assigned.count; i++) {
        question.rank = agent->assigned.numbers[i];
        sl_copy_send(&agent->link, question, (struct sl_slot){agent->shelf, i},
                     agent->ranks[i].exit);
    }
}

static void obey(struct agent *agent, const struct sl_link_message *message)
{
    switch (message->kind) {
    case SL_PMI_REPLY:
        pass_reply(&agent->ranks[sl_ranks_find(&agent->assigned, message->rank)], message);
        break;
    case SL_SIGNAL:
        while (has_ranks_to_start(agent))
            start_next_rank(agent);
        signal_ranks(agent, message->value);
        break;
    case SL_DEATH:
    case SL_VOTED:
        sl_roll_enter(agent->roll, message);
        break;
    case SL_PAUSE:
        agent->paused_streams = message->value;
        break;
    case SL_ASK:
    case SL_ASK_ALL:
        send_logbooks(agent, *message);
        break;
    case SL_END:
        agent->end_ns = SL_MIN(agent->end_ns, sl_now_ns() + (int64_t)message->value * SL_NS_PER_MS);
        break;
    default:
        break;
    }
}

static void serve_link(struct agent *agent)
{
    if (!sl_link_read(&agent->link))
        agent->end_ns = 0;
    for (struct sl_link_message message; sl_link_next(&agent->link, &message);)
        obey(agent, &message);
}

static void serve_rank(struct agent *agent, struct rank *rank, const struct pollfd *watched)
{
    for (int stream = 0; stream < SL_STREAM_COUNT; stream++)
        if (watched[stream].revents)
            relay_output(agent, rank, stream);
    if (watched[WATCH_PROGRAM].revents) {
        sl_close(&rank->program);
        rank->program_ended_due_ns = sl_now_ns() + WRAPPER_GRACE_MS * SL_NS_PER_MS;
    }
    if (watched[WATCH_PMI].revents)
        relay_requests(agent, rank);
    if (rank->program_ended_due_ns != SL_NEVER && rank->program_ended_due_ns <= sl_now_ns()) {
        rank->program_ended_due_ns = SL_NEVER;
        tell(agent, SL_PROGRAM_ENDED, rank, 0, NULL, 0);
    }
}

static void watch(struct pollfd *watched, int fd)
{
    *watched = (struct pollfd){.fd = fd, .events = POLLIN};
}

/* While ranks remain to be started, this does not wait. */
static void serve_once(struct agent *agent)
{
    int64_t deadline_ns = has_ranks_to_start(agent) ? 0 : agent->end_ns;
    struct pollfd *of_ranks = agent->watched + AGENT_WATCHES;
    watch(&agent->watched[WATCH_LINK], agent->link.fd);
    watch(&agent->watched[WATCH_CHILDREN], agent->child_signals);
    for (int i = 0; i < agent->started_count; i++) {
        const struct rank *rank = &agent->ranks[i];
        struct pollfd *watched = &of_ranks[i * RANK_WATCHES];
        for (int stream = 0; stream < SL_STREAM_COUNT; stream++)
            watch(&watched[stream],
                  agent->paused_streams & 1 << stream ? -1 : rank->process.output[stream]);
        watch(&watched[WATCH_PMI], rank->process.pmi);
        watch(&watched[WATCH_PROGRAM], rank->program);
        deadline_ns = SL_MIN(deadline_ns, rank->program_ended_due_ns);
    }
    sl_link_flush(&agent->link);
    sl_poll_until(agent->watched, AGENT_WATCHES + agent->started_count * RANK_WATCHES, deadline_ns);

    for (int i = 0; i < agent->started_count; i++)
        serve_rank(agent, &agent->ranks[i], &of_ranks[i * RANK_WATCHES]);
    if (agent->watched[WATCH_CHILDREN].revents)
        reap_children(agent);
    if (agent->watched[WATCH_LINK].revents)
        serve_link(agent);
}

static bool is_to_go_on(const struct agent *agent)
{
    return agent->end_ns == SL_NEVER || (agent->has_children && sl_now_ns() < agent->end_ns);
}

/* The limit is what a pipe can hold, in case some process beyond our reach keeps filling it. */
static void relay_last_output(struct agent *agent, struct rank *rank, enum sl_stream stream)
{
    size_t total = 0, length;
    while (total <= SL_MIB && (length = relay_output(agent, rank, stream)) > 0)
        total += length;
}

/* Out of the front's process group and name, what kills the front leaves us to clean up. Ranks
 * inherit the ignored signals: they get an error from /dev/tty, and do not hang on it. */
static int step_aside(void)
{
    setpgid(0, 0);
    prctl(PR_SET_NAME, "sluice-agent");
    signal(SIGTTIN, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    sl_adopt_orphans();
    sigset_t children;
    sigemptyset(&children);
    sigaddset(&children, SIGCHLD);
    sigprocmask(SIG_BLOCK, &children, NULL);
    int child_signals = signalfd(-1, &children, SFD_CLOEXEC | SFD_NONBLOCK);
    if (child_signals < 0)
        sl_die("mpiexec cannot watch its ranks: %s", strerror(errno));
    return child_signals;
}

void sl_agent_run(const struct sl_plan *plan, const struct sl_heritage *heritage, int link_fd,
                  struct sl_ranks ranks)
{
    struct agent agent = {
        .plan = plan,
        .heritage = heritage,
        .link = sl_link_over(link_fd),
        .child_signals = step_aside(),
        .shelf = sl_shelf_create(ranks.count),
        .roll = sl_roll_create(plan),
        .assigned = ranks,
        .ranks = sl_alloc_zeroed((size_t)ranks.count, sizeof(struct rank)),
        .watched = sl_alloc_zeroed(AGENT_WATCHES + (size_t)ranks.count * RANK_WATCHES,
                                   sizeof(struct pollfd)),
        .end_ns = SL_NEVER,
    };
    while (is_to_go_on(&agent)) {
        if (has_ranks_to_start(&agent))
            start_next_rank(&agent);
        serve_once(&agent);
    }
    signal_ranks(&agent, SIGKILL);
    sl_kill_descendants();
    for (int i = 0; i < agent.started_count; i++)
        for (int stream = 0; stream < SL_STREAM_COUNT; stream++)
            relay_last_output(&agent, &agent.ranks[i], stream);
    sl_link_flush(&agent.link);
    _exit(EXIT_SUCCESS);
}
