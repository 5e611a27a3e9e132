#include "launch/front.h"

#include "base/clock.h"
#include "base/memory.h"
#include "launch/agent.h"
#include "launch/input.h"
#include "launch/output.h"
#include "launch/pmi_server.h"
#include "launch/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long what still runs is left alone. */
enum {
    FAILURE_GRACE_MS = 100,       /* For a rank that is about to say what is wrong. */
    LEFTOVER_GRACE_MS = 500,      /* For a filter behind a rank that has exited. */
    INTERRUPTION_GRACE_MS = 2000, /* For ranks that handle a signal that killed another. */
    READER_GRACE_MS = 500         /* For the reader of our output, when we were told to end. */
};

/* timeout(1) signals its child, and then its process group. */
enum { SAME_SIGNAL_MS = 100 };

enum { WATCH_OUTPUT, WATCH_INPUT = SL_STREAM_COUNT, WATCH_SIGNALS, FRONT_WATCHES };

struct agent {
    pid_t pid;
    struct sl_link link;
};

struct front {
    const struct sl_plan *plan;
    struct agent *agents;
    int agent_count, linked_count, ranks_per_agent;
    struct pollfd *watched; /* The front's own, and then each link. */
    struct sl_outcome outcome;
    struct sl_pmi_server pmi;
    struct sl_input input;
    struct sl_output output;
    int paused_streams;
    int signals;
    int last_signal;
    int64_t last_signal_ns, timeout_ns;
    bool ending;  /* The agents have been told to end. */
    bool hurried; /* We were, and so do not wait for a reader that has stalled. */
};

static void tell_agents(struct front *front, enum sl_message_kind kind, int value)
{
    for (int i = 0; i < front->agent_count; i++) {
        sl_link_send(&front->agents[i].link, (struct sl_message){.kind = kind, .value = value});
        sl_link_flush(&front->agents[i].link);
    }
}

static void end_job(struct front *front, int grace_ms)
{
    front->ending = true;
    tell_agents(front, SL_END, grace_ms);
}

static void send_pmi_reply(void *context, int rank, const char *line, size_t length)
{
    struct front *front = context;
    sl_link_send(&front->agents[rank / front->ranks_per_agent].link,
                 (struct sl_message){SL_PMI_REPLY, rank, 0, line, length});
}

static void take_message(struct front *front, const struct sl_message *message)
{
    switch (message->kind) {
    case SL_OUTPUT:
        sl_output_add(&front->output, message);
        break;
    case SL_PMI_REQUEST:
        sl_pmi_serve(&front->pmi, message->rank, message->bytes, message->length);
        break;
    case SL_EXITED:
        sl_outcome_on_exit(&front->outcome, message->rank, message->value);
        break;
    case SL_PROGRAM_ENDED:
        sl_outcome_on_program_end(&front->outcome, message->rank);
        break;
    case SL_NOT_STARTED:
        sl_outcome_fail(&front->outcome, message->value, "%.*s", (int)message->length,
                        message->bytes);
        break;
    default:
        break;
    }
}

static void bury_agent(struct front *front, const struct agent *agent)
{
    int status = 0;
    waitpid(agent->pid, &status, 0);
    front->linked_count--;
    if (status == 0 && front->ending)
        return;
    int first = (int)(agent - front->agents) * front->ranks_per_agent;
    int last = SL_MIN(first + front->ranks_per_agent, front->plan->rank_count) - 1;
    if (WIFSIGNALED(status))
        sl_outcome_fail(&front->outcome, SL_EXIT_SIGNAL_BASE + WTERMSIG(status),
                        "the agent of ranks %d to %d was killed by signal %d (%s)", first, last,
                        WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        sl_outcome_fail(&front->outcome, EXIT_FAILURE, "the agent of ranks %d to %d failed", first,
                        last);
}

static void serve_agent(struct front *front, struct agent *agent)
{
    if (!sl_link_read(&agent->link))
        bury_agent(front, agent);
    for (struct sl_message message; sl_link_next(&agent->link, &message);)
        take_message(front, &message);
}

/* The ranks decide what a signal means, as a lone program would, until the second Ctrl-C. */
static void interrupt(struct front *front, int signal)
{
    front->hurried = true;
    if (front->ending || (signal == SIGINT && front->outcome.interruption == SIGINT)) {
        sl_outcome_fail(&front->outcome, SL_EXIT_SIGNAL_BASE + signal,
                        "the job was ended by signal %d (%s)", signal, strsignal(signal));
        end_job(front, 0);
        return;
    }
    front->outcome.interruption = signal;
    tell_agents(front, SL_SIGNAL, signal);
}

static void take_signal(struct front *front, int signal)
{
    int64_t now_ns = sl_now_ns();
    if (signal == SIGUSR1 || signal == SIGUSR2 || signal == SIGCONT) {
        tell_agents(front, SL_SIGNAL, signal);
    } else if (signal == SIGTSTP) {
        tell_agents(front, SL_SIGNAL, signal);
        raise(SIGSTOP);
    } else if (signal != front->last_signal ||
               now_ns - front->last_signal_ns > SAME_SIGNAL_MS * SL_NS_PER_MS) {
        front->last_signal = signal;
        front->last_signal_ns = now_ns;
        interrupt(front, signal);
    }
}

static void take_write_error(struct front *front, int error)
{
    /* A reader that has seen enough ends us in silence, as it would any other program. */
    if (error == EPIPE)
        sl_outcome_fail(&front->outcome, SL_EXIT_SIGNAL_BASE + SIGPIPE, "%s", "");
    else if (error != 0)
        sl_outcome_fail(&front->outcome, EXIT_FAILURE, "cannot write the job's output: %s",
                        strerror(error));
}

/* Waits until something happens or the deadline comes, and deals with it. */
static void serve_once(struct front *front, int64_t deadline_ns)
{
    struct pollfd *watched = front->watched, *links = watched + FRONT_WATCHES;
    int64_t output_ns = sl_output_watch(&front->output, &watched[WATCH_OUTPUT]);
    int64_t input_ns = sl_input_watch(&front->input, &watched[WATCH_INPUT]);
    watched[WATCH_SIGNALS] = (struct pollfd){.fd = front->signals, .events = POLLIN};
    for (int i = 0; i < front->agent_count; i++) {
        struct sl_link *link = &front->agents[i].link;
        sl_link_flush(link);
        links[i] = (struct pollfd){link->fd, POLLIN | (link->unsent.length ? POLLOUT : 0), 0};
    }
    deadline_ns = SL_MIN(SL_MIN(deadline_ns, front->timeout_ns), SL_MIN(output_ns, input_ns));
    sl_poll_until(watched, FRONT_WATCHES + front->agent_count, deadline_ns);

    if (watched[WATCH_SIGNALS].revents)
        for (int signal; (signal = sl_take_signal(front->signals));)
            take_signal(front, signal);
    for (int i = 0; i < front->agent_count; i++)
        if (links[i].revents & ~POLLOUT)
            serve_agent(front, &front->agents[i]);
    sl_input_serve(&front->input, &watched[WATCH_INPUT]);
    take_write_error(front, sl_output_serve(&front->output, &watched[WATCH_OUTPUT]));
    if (sl_now_ns() >= front->timeout_ns) {
        front->timeout_ns = SL_NEVER;
        front->hurried = true;
        sl_outcome_fail(&front->outcome, SL_EXIT_TIMEOUT, "the job timed out after %d s",
                        front->plan->timeout_s);
    }
}

static void steer_agents(struct front *front)
{
    const struct sl_outcome *outcome = &front->outcome;
    if (!front->ending && outcome->failed) {
        bool interrupted = outcome->exit_status == SL_EXIT_SIGNAL_BASE + outcome->interruption;
        end_job(front, interrupted ? INTERRUPTION_GRACE_MS : FAILURE_GRACE_MS);
    } else if (!front->ending && outcome->running_count == 0) {
        end_job(front, LEFTOVER_GRACE_MS);
    }
    int backed_up = sl_output_streams_over(&front->output, SL_OUTPUT_BACKLOG_BYTES);
    if (backed_up != front->paused_streams)
        tell_agents(front, SL_PAUSE, backed_up);
    front->paused_streams = backed_up;
}

/* A failure to write that comes only now is reported too. */
static void write_remaining_output(struct front *front)
{
    bool cause_told = *front->outcome.cause;
    sl_output_finish(&front->output, front->outcome.cause);
    int64_t deadline_ns = SL_NEVER;
    while (sl_output_streams_over(&front->output, 0) && sl_now_ns() < deadline_ns) {
        if (front->hurried && deadline_ns == SL_NEVER)
            deadline_ns = sl_now_ns() + READER_GRACE_MS * SL_NS_PER_MS;
        serve_once(front, deadline_ns);
        if (!cause_told && *front->outcome.cause) {
            cause_told = true;
            sl_output_finish(&front->output, front->outcome.cause);
        }
    }
    if (sl_output_streams_over(&front->output, 0))
        sl_outcome_fail(&front->outcome, EXIT_FAILURE, "%s", "");
}

/* A signal that we were started to ignore, as under nohup, stays ignored. */
static int catch_signals(sigset_t *blocked_before)
{
    static const int PASSED_ON[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                    SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t i = 0; i < SL_COUNT_OF(PASSED_ON); i++) {
        struct sigaction action;
        if (sigaction(PASSED_ON[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&caught, PASSED_ON[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &caught, blocked_before);
    return signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
}

static bool start_agent(struct front *front, const struct sl_heritage *heritage)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t pid = fork();
    if (pid == 0) {
        /* A copy of one of the front's ends would hide the front's death. */
        close(ends[0]);
        for (int i = 0; i < front->agent_count; i++)
            close(front->agents[i].link.fd);
        sl_close(&front->input.pipe);
        close(front->signals);
        int first = front->agent_count * front->ranks_per_agent;
        sl_agent_run(front->plan, heritage, ends[1], first,
                     SL_MIN(front->ranks_per_agent, front->plan->rank_count - first));
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    front->agents[front->agent_count++] = (struct agent){pid, {.fd = ends[0]}};
    front->linked_count++;
    return true;
}

static void start_agents(struct front *front)
{
    front->ranks_per_agent = sl_agent_capacity();
    int wanted = (front->plan->rank_count - 1) / front->ranks_per_agent + 1;
    front->agents = sl_alloc_zeroed((size_t)wanted, sizeof *front->agents);
    front->watched = sl_alloc_zeroed(FRONT_WATCHES + (size_t)wanted, sizeof *front->watched);
    sl_adopt_orphans();

    struct sl_heritage heritage = {.input = sl_input_open(&front->input),
                                   .output_is_terminal = isatty(STDOUT_FILENO)};
    front->signals = catch_signals(&heritage.blocked_signals);
    bool going_well = heritage.input >= 0 && front->signals >= 0;
    while (going_well && front->agent_count < wanted) {
        going_well = start_agent(front, &heritage);
        if (heritage.input != STDIN_FILENO)
            sl_close(&heritage.input);
    }
    if (!going_well)
        sl_outcome_fail(&front->outcome, EXIT_FAILURE, "cannot start %d ranks: %s",
                        front->plan->rank_count, strerror(errno));
}

int sl_front_run(const struct sl_plan *plan)
{
    static struct front front;
    front = (struct front){
        .plan = plan,
        .pmi = {.plan = plan,
                .outcome = &front.outcome,
                .job_id = getpid(),
                .send = send_pmi_reply,
                .context = &front},
        .timeout_ns =
            plan->timeout_s ? sl_now_ns() + (int64_t)plan->timeout_s * SL_NS_PER_S : SL_NEVER,
    };
    sl_outcome_init(&front.outcome, plan->rank_count);
    start_agents(&front);
    /* Only now, so that the ranks do not inherit what it does to signals. */
    sl_output_open(&front.output, plan->rank_count, plan->tag_output);
    while (front.linked_count > 0) {
        steer_agents(&front);
        serve_once(&front, SL_NEVER);
    }
    sl_kill_descendants();
    sl_pmi_server_release(&front.pmi);
    sl_close(&front.input.pipe);
    write_remaining_output(&front);
    return front.outcome.exit_status;
}
