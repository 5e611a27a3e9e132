#include "launch/front.h"

#include "base/clock.h"
#include "base/memory.h"
#include "launch/crew.h"
#include "launch/desk.h"
#include "launch/input.h"
#include "launch/output.h"
#include "launch/pmi_server.h"
#include "launch/process.h"
#include "launch/remote.h"
#include "launch/spawned.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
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

/* So many fit within the usual limit on open files. */
enum { FEW_HOSTS = 64 };

enum {
    WATCH_OUTPUT,
    WATCH_INPUT = SL_STREAM_COUNT,
    WATCH_SIGNALS,
    WATCH_PARENT,
    WATCH_DESK,
    FRONT_WATCHES = WATCH_DESK + SL_DESK_WATCHES
};

/* What listens to one host. */
struct post {
    struct front *front;
    const char *name; /* NULL in a job that has no other host. */
    struct sl_remote remote;
};

struct front {
    const struct sl_plan *plan;
    struct sl_crew crew;
    struct post home;   /* The crew's. */
    struct post *posts; /* For each of the plan's hosts, if any is another. */
    int post_count;
    struct pollfd *watched; /* The front's own, then the crew's, and then each post's. */
    struct sl_job_outcome outcome;
    struct sl_pmi_server pmi;
    struct sl_desk desk;
    struct sl_input input;
    struct sl_output output;
    int paused_streams;
    int signals;
    int parent; /* The socket to the process that has spawned the job, or -1. */
    int last_signal;
    int64_t last_signal_ns, timeout_ns;
    int64_t leftovers_end_ns, steered_ns; /* See time_leftovers. */
    bool ending;                          /* The agents have been told to end. */
    bool hurried; /* We were, and so do not wait for a reader that has stalled. */
};

static void tell_hosts(struct front *front, struct sl_link_message message)
{
    sl_crew_tell(&front->crew, message);
    for (int i = 0; i < front->post_count; i++)
        sl_remote_tell(&front->posts[i].remote, message);
}

static void tell_agents(struct front *front, enum sl_message_kind kind, int value)
{
    tell_hosts(front, (struct sl_link_message){.kind = kind, .value = value});
}

static void ask_agents(void *front, const struct sl_link_message *question)
{
    tell_agents(front, question->kind, question->value);
}

static int count_remotes(const struct front *front, enum sl_remote_state state)
{
    int count = 0;
    for (int i = 0; i < front->post_count; i++)
        count += front->posts[i].remote.state == state;
    return count;
}

static void end_job(struct front *front, int grace_ms)
{
    front->ending = true;
    sl_desk_note_ending(&front->desk, &front->outcome);
    tell_agents(front, SL_END, grace_ms);
}

static void send_pmi_reply(void *context, int rank, const char *line, size_t length)
{
    struct front *front = context;
    struct sl_link_message reply = {SL_PMI_REPLY, rank, 0, line, length};
    if (sl_ranks_find(&front->plan->here, rank) >= 0)
        sl_crew_tell(&front->crew, reply);
    else
        sl_remote_tell(&front->posts[front->plan->host_of[rank]].remote, reply);
}

static void announce_vote(void *context, bool yes)
{
    tell_agents(context, SL_VOTED, yes);
}

/* The roll comes first: a rank that leaves a barrier looks there for who was missing. */
static void announce_loss(struct sl_job_outcome *outcome, int rank, const char *news)
{
    struct front *front = SL_CONTAINER_OF(outcome, struct front, outcome);
    if (news)
        sl_output_say(&front->output, news);
    tell_hosts(front, (struct sl_link_message){.kind = SL_DEATH, .rank = rank});
    sl_pmi_on_loss(&front->pmi, rank);
}

static void lose_host(const struct post *post, const char *how)
{
    char *news = sl_format("host %s: %s", post->name, how);
    sl_outcome_on_host_lost(&post->front->outcome, &post->remote.host->ranks, news);
    free(news);
}

static void take_message(void *context, const struct sl_link_message *message)
{
    const struct post *post = context;
    struct front *front = post->front;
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
    case SL_LOGBOOK:
        sl_desk_take(&front->desk, message);
        break;
    case SL_HOST_LOST:
        lose_host(post, message->bytes);
        break;
    case SL_FAILED:
        sl_outcome_fail(&front->outcome, message->value, "%s%s%s%.*s", post->name ? "host " : "",
                        post->name ? post->name : "", post->name ? ": " : "", (int)message->length,
                        message->bytes);
        break;
    default:
        break;
    }
}

/* The ranks decide what a signal means, as a lone program would, until the second Ctrl-C. */
static void interrupt(struct front *front, int signal)
{
    front->hurried = true;
    if (front->ending || count_remotes(front, SL_REMOTE_CALLED) > 0 ||
        (signal == SIGINT && front->outcome.interruption == SIGINT)) {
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

/* In silence: whoever launched the parent tells what became of it. */
static void lose_parent(struct front *front)
{
    front->parent = -1;
    front->hurried = true;
    sl_outcome_fail(&front->outcome, EXIT_FAILURE, "%s", "");
}

static int count_watches(const struct front *front)
{
    return FRONT_WATCHES + front->crew.agent_count + front->post_count * SL_REMOTE_WATCHES;
}

/* Waits until something happens or the deadline comes, and deals with it. */
static void serve_once(struct front *front, int64_t deadline_ns)
{
    struct pollfd *watched = front->watched, *of_crew = watched + FRONT_WATCHES;
    struct pollfd *of_posts = of_crew + front->crew.agent_count;
    int64_t output_ns = sl_output_watch(&front->output, &watched[WATCH_OUTPUT]);
    int64_t input_ns = sl_input_watch(&front->input, &watched[WATCH_INPUT]);
    watched[WATCH_SIGNALS] = (struct pollfd){.fd = front->signals, .events = POLLIN};
    watched[WATCH_PARENT] = (struct pollfd){.fd = front->parent, .events = POLLIN};
    sl_desk_watch(&front->desk, &watched[WATCH_DESK]);
    sl_crew_watch(&front->crew, of_crew);
    for (int i = 0; i < front->post_count; i++) {
        int64_t due_ns = sl_remote_watch(&front->posts[i].remote, &of_posts[i * SL_REMOTE_WATCHES]);
        deadline_ns = SL_MIN(deadline_ns, due_ns);
    }
    deadline_ns = SL_MIN(SL_MIN(deadline_ns, front->timeout_ns), SL_MIN(output_ns, input_ns));
    sl_poll_until(watched, count_watches(front), deadline_ns);

    if (watched[WATCH_SIGNALS].revents)
        for (int signal; (signal = sl_take_signal(front->signals));)
            take_signal(front, signal);
    sl_crew_serve(&front->crew, of_crew);
    for (int i = 0; i < front->post_count; i++)
        sl_remote_serve(&front->posts[i].remote, &of_posts[i * SL_REMOTE_WATCHES]);
    /* After the ranks' news, which may be why the parent has gone. */
    if (watched[WATCH_PARENT].revents)
        lose_parent(front);
    sl_desk_serve(&front->desk, &watched[WATCH_DESK]);
    sl_input_serve(&front->input, &watched[WATCH_INPUT]);
    take_write_error(front, sl_output_serve(&front->output, &watched[WATCH_OUTPUT]));
    if (sl_now_ns() >= front->timeout_ns) {
        front->timeout_ns = SL_NEVER;
        front->hurried = true;
        front->outcome.has_timed_out = !front->outcome.failed;
        sl_outcome_fail(&front->outcome, SL_EXIT_TIMEOUT, "the job timed out after %d s",
                        front->plan->timeout_s);
    }
}

/* Their grace stands still while we hold their output back, or a slow reader would lose it. */
static bool are_leftovers_excused(const struct front *front)
{
    return front->paused_streams && !front->outcome.failed && !front->hurried;
}

static void time_leftovers(struct front *front)
{
    int64_t now_ns = sl_now_ns();
    if (are_leftovers_excused(front))
        front->leftovers_end_ns += now_ns - front->steered_ns;
    front->steered_ns = now_ns;
    if (now_ns >= front->leftovers_end_ns) {
        front->leftovers_end_ns = SL_NEVER;
        tell_agents(front, SL_END, 0);
    }
}

static void steer_agents(struct front *front)
{
    const struct sl_job_outcome *outcome = &front->outcome;
    if (!front->ending && outcome->failed) {
        bool interrupted = outcome->interruption &&
                           outcome->exit_status == SL_EXIT_SIGNAL_BASE + outcome->interruption;
        end_job(front, interrupted ? INTERRUPTION_GRACE_MS : FAILURE_GRACE_MS);
    } else if (!front->ending && outcome->running_count == 0) {
        end_job(front, INT_MAX);
        front->steered_ns = sl_now_ns();
        front->leftovers_end_ns = front->steered_ns + LEFTOVER_GRACE_MS * SL_NS_PER_MS;
    } else if (front->leftovers_end_ns != SL_NEVER) {
        time_leftovers(front);
    }
    int backed_up = sl_output_streams_over(&front->output, SL_OUTPUT_BACKLOG_BYTES);
    if (backed_up != front->paused_streams)
        tell_agents(front, SL_PAUSE, backed_up);
    front->paused_streams = backed_up;
}

static bool has_reader_taken_more(const struct front *front)
{
    for (int stream = 0; stream < SL_STREAM_COUNT; stream++)
        if (front->watched[WATCH_OUTPUT + stream].revents)
            return true;
    return false;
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
        if (has_reader_taken_more(front) && !front->outcome.failed)
            deadline_ns = SL_NEVER;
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

/* Each host takes a few descriptors. Our own ranks have kept the limit that the user set. */
static void allow_more_files(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static void call_other_hosts(struct front *front, int input)
{
    const struct sl_plan *plan = front->plan;
    if (plan->host_count > FEW_HOSTS)
        allow_more_files();
    front->posts = sl_alloc_zeroed((size_t)plan->host_count, sizeof *front->posts);
    for (; front->post_count < plan->host_count && !front->outcome.failed; front->post_count++) {
        const struct sl_planned_host *host = &plan->hosts[front->post_count];
        struct post *post = &front->posts[front->post_count];
        *post = (struct post){front,
                              host->name,
                              {.plan = plan,
                               .host = host,
                               .listener = {take_message, post},
                               .input = host == plan->hosts ? input : -1}};
        if (!host->is_local)
            sl_remote_start(&post->remote);
    }
}

/* Our own agents come first, so that they inherit no link to another host. */
static void start_ranks(struct front *front)
{
    const struct sl_plan *plan = front->plan;
    sl_adopt_orphans();
    struct sl_heritage heritage = {.input = sl_input_open(&front->input)};
    front->signals = catch_signals(&heritage.blocked_signals);
    if (heritage.input < 0 || front->signals < 0) {
        sl_outcome_fail(&front->outcome, EXIT_FAILURE, "cannot start %d ranks: %s",
                        plan->rank_count, strerror(errno));
        return;
    }
    bool has_other_hosts = plan->here.count < plan->rank_count;
    if (plan->here.count > 0) {
        if (has_other_hosts)
            front->home.name = plan->hosts[plan->host_of[plan->here.numbers[0]]].name;
        const int ours[] = {front->input.pipe, front->signals, front->parent};
        sl_crew_start(&front->crew, &heritage, ours, SL_COUNT_OF(ours));
    }
    if (has_other_hosts)
        call_other_hosts(front, heritage.input);
}

int sl_front_run(const struct sl_plan *plan)
{
    static struct front front;
    front = (struct front){
        .plan = plan,
        .crew = {.plan = plan, .listener = {take_message, &front.home}},
        .home.front = &front,
        .desk = {.rank_count = plan->rank_count, .agents = {ask_agents, &front}},
        .parent = plan->parent.is_there ? plan->parent.fd : -1,
        .pmi = {.plan = plan,
                .outcome = &front.outcome,
                .job_id = getpid(),
                .send = send_pmi_reply,
                .announce_vote = announce_vote,
                .context = &front},
        .leftovers_end_ns = SL_NEVER,
        .timeout_ns =
            plan->timeout_s ? sl_now_ns() + (int64_t)plan->timeout_s * SL_NS_PER_S : SL_NEVER,
    };
    sl_outcome_init(&front.outcome, plan->rank_count);
    front.outcome.plan = plan;
    front.outcome.on_loss = plan->survives ? announce_loss : NULL;
    start_ranks(&front);
    sl_desk_open(&front.desk);
    front.watched = sl_alloc_zeroed((size_t)count_watches(&front), sizeof *front.watched);
    /* Only now, so that the ranks do not inherit what it does to signals. */
    sl_output_open(&front.output, plan->rank_count, plan->tag_output);
    steer_agents(&front);
    while (front.crew.linked_count > 0 ||
           count_remotes(&front, SL_REMOTE_GONE) < front.post_count) {
        serve_once(&front, are_leftovers_excused(&front) ? SL_NEVER : front.leftovers_end_ns);
        steer_agents(&front);
    }
    sl_kill_descendants();
    sl_pmi_server_release(&front.pmi);
    sl_close(&front.input.pipe);
    write_remaining_output(&front);
    sl_desk_close(&front.desk, &front.outcome);
    if (plan->parent.is_there)
        sl_spawned_report(plan, front.outcome.cause);
    return front.outcome.exit_status;
}
