#include "launch/keeper.h"

#include "base/scribe.h"
#include "launch/copies.h"
#include "launch/environment.h"
#include "launch/program.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns the wait status. Launchers and terminals signal a whole process group, so the rank has
 * the signals already; but whoever asks only us to end means the rank. */
static int await_child(pid_t child, const sigset_t *signals)
{
    int status;
    while (waitpid(child, &status, WNOHANG) != child)
        if (sigwaitinfo(signals, NULL) == SIGTERM)
            kill(child, SIGTERM);
    return status;
}

static void record_if_untimely(struct sl_slot slot, int wait_status)
{
    const struct sl_logbook *start = sl_slot_glance(slot);
    if (!start || (start->is_finalized && wait_status == 0))
        return;
    struct sl_launch_link file = sl_copies_open_file();
    sl_copy_send(&file, (struct sl_link_message){.kind = SL_ASK}, slot, sl_exit_now(wait_status));
    sl_scribe_run(
        &(struct sl_scribe_orders){sl_copies_to_file(&file), start->job_id, SL_ENDING_BY_RANK, ""});
    sl_link_close(&file);
}

/* The launcher is to see what it would have seen without us, and one core file only. */
static _Noreturn void end_as(int wait_status)
{
    if (WIFEXITED(wait_status))
        exit(WEXITSTATUS(wait_status));
    int fatal = WTERMSIG(wait_status);
    prctl(PR_SET_DUMPABLE, 0);
    signal(fatal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, fatal);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(fatal);
    exit(SL_EXIT_SIGNAL_BASE + fatal);
}

sl_status sl_keeper_run(struct sl_program *program)
{
    static const int AWAITED[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct sl_slot slot = {sl_shelf_create(1), 0};
    sl_environment_format(&program->environment, SL_TICKET_VARIABLE "=%s",
                          sl_slot_ticket(slot).text);
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < SL_COUNT_OF(AWAITED); i++)
        sigaddset(&signals, AWAITED[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t child = fork();
    if (child < 0)
        return sl_fail_errno("cannot start '%.160s'", program->arguments[0]);
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &before, NULL);
        execve(program->path, program->arguments, program->environment.entries);
        return sl_program_explain_exec(program, errno);
    }
    sl_exits_expect();
    int status = await_child(child, &signals);
    if (!(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT))
        record_if_untimely(slot, status);
    end_as(status);
}
