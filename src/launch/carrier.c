#include "launch/carrier.h"

#include "base/buffer.h"
#include "base/prefix.h"
#include "base/settings.h"
#include "launch/environment.h"
#include "launch/process.h"
#include "launch/relay.h"
#include "launch/slurm.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

static bool matches_any(const char *variable, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, variable, 0) == 0)
            return true;
    return false;
}

static bool is_about_this_host(const char *variable)
{
    static const char *const ALWAYS[] = {
        "HOSTNAME=*", "HOST=*", "SSH_AUTH_SOCK=*", "SSH_CLIENT=*", "SSH_CONNECTION=*",
        "SSH_TTY=*",  NULL};
    static const char *const FROM_SLURM[] = {"SLURMD_NODENAME=*",
                                             "SLURM_NODEID=*",
                                             "SLURM_*_ON_NODE=*",
                                             "SLURM_TOPOLOGY_ADDR=*",
                                             "CUDA_VISIBLE_DEVICES=*",
                                             "ROCR_VISIBLE_DEVICES=*",
                                             NULL};
    return matches_any(variable, ALWAYS) ||
           (sl_in_slurm_allocation() && matches_any(variable, FROM_SLURM));
}

sl_status sl_carrier_pack(struct sl_plan *plan)
{
    for (char **variable = environ; *variable; variable++)
        if (!is_about_this_host(*variable))
            sl_environment_put(&plan->exported, *variable);
    plan->peer_timeout_s = (int)sl_settings.peer_timeout_s;
    /* The path as the user reached it, since an automounter's own may be this host's alone. */
    plan->directory = get_current_dir_name();
    return plan->directory ? SL_OK : sl_fail_errno("cannot tell the working directory");
}

static char *quote_for_shell(const char *text)
{
    struct sl_buffer quoted = {0};
    for (; *text; text++)
        if (*text == '\'')
            sl_buffer_append(&quoted, "'\\''", 4);
        else
            sl_buffer_append(&quoted, text, 1);
    return sl_format("'%.*s'", (int)quoted.length, quoted.bytes);
}

/* A master connection that we started would die with the job, under others who share it. */
static void become_ssh(const char *host, const char *mpiexec, int timeout_s)
{
    setenv("SSH_ASKPASS_REQUIRE", "never", 1);
    execlp("ssh", "ssh", "-T", "-x", "-oBatchMode=yes", "-oControlMaster=no",
           "-oClearAllForwardings=yes", "-oRemoteCommand=none",
           sl_format("-oConnectTimeout=%d", SL_MAX(timeout_s - 1, 1)), "--", host, "exec",
           quote_for_shell(mpiexec), SL_RELAY_OPTION, NULL);
}

/* One task that has all of the job's share of the node, and whose bytes pass unchanged. srun takes
 * options from variables too, and those that the job has are meant for its ranks. */
static void become_srun(const char *host, const char *mpiexec)
{
    static const char *const UNWANTED[] = {
        "SLURM_LABELIO=*",   "SLURM_STD*MODE=*", "SLURM_NTASKS_PER_*", "SLURM_*_PER_TASK=*",
        "SRUN_*_PER_TASK=*", "SLURM_*_BIND=*",   "SLURM_HOSTFILE=*",   "SLURM_DISTRIBUTION=*",
        "SLURM_GPUS=*",      "SLURM_EXACT=*",    "SLURM_EXCLUSIVE=*",  NULL};
    char **kept = environ;
    for (char **variable = environ; *variable; variable++)
        if (!matches_any(*variable, UNWANTED))
            *kept++ = *variable;
    *kept = NULL;
    execlp("srun", "srun", "--nodes=1", "--ntasks=1", sl_format("--nodelist=%s", host), "--overlap",
           "--cpu-bind=none", "--mpi=none", "--unbuffered", "--quiet", "--chdir=/",
           "--job-name=mpiexec", mpiexec, SL_RELAY_OPTION, NULL);
}

static _Noreturn void become_carrier(const struct sl_plan *plan, const char *host,
                                     const char *mpiexec, const struct sl_carrier *theirs)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (setsid() >= 0 && dup2(theirs->stream, STDIN_FILENO) >= 0 &&
        dup2(theirs->stream, STDOUT_FILENO) >= 0 && dup2(theirs->errors, STDERR_FILENO) >= 0) {
        if (sl_in_slurm_allocation())
            become_srun(host, mpiexec);
        else
            become_ssh(host, mpiexec, plan->peer_timeout_s);
    }
    fprintf(stderr, "cannot run %s: %s\n", theirs->name, strerror(errno));
    _exit(SL_EXIT_CANNOT_RUN);
}

sl_status sl_carrier_start(const struct sl_plan *plan, const char *host, struct sl_carrier *out)
{
    char mpiexec[PATH_MAX];
    sl_status status = sl_installed_path("bin/mpiexec", mpiexec);
    if (status != SL_OK)
        return status;
    const char *name = sl_in_slurm_allocation() ? "srun" : "ssh";
    int stream[2] = {-1, -1}, errors[2] = {-1, -1};
    pid_t pid = -1;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, stream) == 0 &&
        pipe2(errors, O_CLOEXEC) == 0)
        pid = fork();
    if (pid == 0)
        become_carrier(plan, host, mpiexec, &(struct sl_carrier){name, 0, stream[1], errors[1]});
    if (pid < 0) {
        status = sl_fail_errno("cannot run %s", name);
        sl_close(&stream[0]);
        sl_close(&errors[0]);
    } else {
        fcntl(stream[0], F_SETFL, O_NONBLOCK);
        fcntl(errors[0], F_SETFL, O_NONBLOCK);
        *out = (struct sl_carrier){name, pid, stream[0], errors[0]};
    }
    sl_close(&stream[1]);
    sl_close(&errors[1]);
    return status;
}
