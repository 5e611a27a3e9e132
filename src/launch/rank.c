#include "launch/rank.h"

#include "launch/environment.h"
#include "launch/process.h"
#include "launch/program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

struct start {
    const struct sl_program *program;
    const cpu_set_t *cpus;
    const sigset_t *blocked_signals;
    pid_t parent;
    int input, pmi, output[SL_STREAM_COUNT];
    volatile int error; /* The child's errno, left here in the memory that it borrows. */
};

/* The terminal passes bytes unchanged, and has the size of the real one. */
static bool open_terminal(int *ours, int *theirs)
{
    *ours = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (*ours >= 0 && unlockpt(*ours) == 0)
        *theirs = ioctl(*ours, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
    struct termios modes;
    if (*theirs < 0 || tcgetattr(*theirs, &modes) != 0) {
        sl_close(ours);
        sl_close(theirs);
        return false;
    }
    cfmakeraw(&modes);
    tcsetattr(*theirs, TCSANOW, &modes);
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0)
        ioctl(*theirs, TIOCSWINSZ, &size);
    return true;
}

static bool open_output(bool as_terminal, int *ours, int *theirs)
{
    if (!as_terminal || !open_terminal(ours, theirs)) {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0)
            return false;
        *ours = ends[0];
        *theirs = ends[1];
    }
    return fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
}

/* Credentials tell us which process, behind any wrapper, is the MPI program. */
static bool open_pmi(int *ours, int *theirs)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    *ours = ends[0];
    *theirs = fcntl(ends[1], F_DUPFD_CLOEXEC, SL_LOWEST_INHERITED_FD);
    close(ends[1]);
    return *theirs >= 0 && fcntl(*ours, F_SETFL, O_NONBLOCK) == 0 &&
           setsockopt(*ours, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int)) == 0;
}

/* Runs in the parent's memory, so it makes only system calls. */
static _Noreturn SL_NOINLINE void become_rank(struct start *start)
{
    const struct sl_program *program = start->program;
    /* For when the agent and the front die together. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (start->cpus)
        sched_setaffinity(0, sizeof *start->cpus, start->cpus);
    if (getppid() == start->parent && setpgid(0, 0) == 0 && dup2(start->input, STDIN_FILENO) >= 0 &&
        dup2(start->output[SL_STDOUT], STDOUT_FILENO) >= 0 &&
        dup2(start->output[SL_STDERR], STDERR_FILENO) >= 0 && fcntl(start->pmi, F_SETFD, 0) == 0 &&
        (!program->directory || chdir(program->directory) == 0) &&
        sigprocmask(SIG_SETMASK, start->blocked_signals, NULL) == 0)
        execve(program->path, program->arguments, program->environment.entries);
    start->error = errno;
    _exit(SL_EXIT_CANNOT_RUN);
}

/* posix_spawn can set neither the affinity nor the parent-death signal. */
static pid_t spawn(struct start *start)
{
    pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (pid == 0)
        become_rank(start); // NOLINT(clang-analyzer-unix.Vfork)
    return pid;
}

sl_status sl_rank_start(const struct sl_plan *plan, const struct sl_heritage *heritage, int rank,
                        struct sl_slot slot, struct sl_rank_process *process)
{
    struct sl_program *program = &plan->programs[sl_plan_application(plan, rank)];
    struct start start = {
        .program = program,
        .cpus = plan->cpus ? &plan->cpus[sl_ranks_find(&plan->here, rank)] : NULL,
        .blocked_signals = &heritage->blocked_signals,
        .parent = getpid(),
        .input = rank == 0 ? heritage->input : open("/dev/null", O_RDONLY | O_CLOEXEC),
        .pmi = -1,
        .output = {-1, -1},
    };
    struct sl_rank_process made = {.pid = -1, .pmi = -1, .output = {-1, -1}};
    if (start.input >= 0 && open_pmi(&made.pmi, &start.pmi) &&
        open_output(plan->output_is_terminal, &made.output[SL_STDOUT], &start.output[SL_STDOUT]) &&
        open_output(false, &made.output[SL_STDERR], &start.output[SL_STDERR])) {
        sl_environment_format(&program->environment, "PMI_FD=%d", start.pmi);
        sl_environment_format(&program->environment, "PMI_RANK=%d", rank);
        sl_environment_format(&program->environment, "PMI_SIZE=%d", plan->rank_count);
        sl_environment_format(&program->environment, "PMI_PROGRAM_SIZE=%d", program->rank_count);
        sl_environment_format(&program->environment, SL_TICKET_VARIABLE "=%s",
                              sl_slot_ticket(slot).text);
        made.pid = spawn(&start);
    }
    sl_status status = SL_OK;
    if (made.pid < 0)
        status = sl_fail_errno("cannot start rank %d", rank);
    else if (start.error != 0)
        status = sl_program_explain_exec(program, start.error);

    if (rank != 0)
        sl_close(&start.input);
    sl_close(&start.pmi);
    for (int stream = 0; stream < SL_STREAM_COUNT; stream++) {
        sl_close(&start.output[stream]);
        if (status != SL_OK)
            sl_close(&made.output[stream]);
    }
    if (status == SL_OK)
        *process = made;
    else
        sl_close(&made.pmi);
    return status;
}
