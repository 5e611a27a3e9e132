#include "base/scribe.h"

#include "base/clock.h"
#include "base/prefix.h"
#include "base/settings.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A file system that hangs must not keep a failed job from ending. */
enum { PATIENCE_MS = 15000, GLANCE_MS = 1 };

bool sl_records_are_wanted(void)
{
    return !sl_names_no_file(sl_settings.records);
}

/* Returns an errno. In a session of its own, it outlives a launcher's killing of the rank. */
static int start(char *words[], int input, pid_t *pid)
{
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    posix_spawn_file_actions_init(&actions);
    int error = input >= 0
                    ? posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO)
                    : posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    if (error == 0)
        error = posix_spawn(pid, words[0], &actions, &attributes, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static void await(pid_t pid)
{
    int64_t deadline_ns = sl_now_ns() + (int64_t)PATIENCE_MS * SL_NS_PER_MS;
    while (waitpid(pid, NULL, WNOHANG) == 0) {
        if (sl_now_ns() > deadline_ns) {
            kill(pid, SIGKILL);
            sl_warn("the failure is not recorded, as that takes too long; see SLUICE_RECORDS");
            return;
        }
        nanosleep(&(struct timespec){.tv_nsec = GLANCE_MS * SL_NS_PER_MS}, NULL);
    }
}

void sl_scribe_run(const struct sl_scribe_orders *orders)
{
    char path[PATH_MAX], job[sizeof "18446744073709551615"], ending[sizeof job];
    snprintf(job, sizeof job, "%" PRIu64, orders->job_id);
    snprintf(ending, sizeof ending, "%d", (int)orders->ending);
    char *words[SL_SCRIBE_WORDS + 1] = {
        path, [SL_SCRIBE_FOLDER] = (char *)sl_settings.records, [SL_SCRIBE_JOB] = job,
        [SL_SCRIBE_ENDING] = ending, [SL_SCRIBE_VERDICT] = (char *)orders->verdict};
    if (sl_installed_path("libexec/sluice-scribe", path) != SL_OK) {
        sl_warn("the failure is not recorded: %s", sl_failure_text());
        return;
    }
    pid_t pid;
    int error = start(words, orders->logbooks, &pid);
    if (error == 0)
        await(pid);
    else
        sl_warn("the failure is not recorded: cannot run %s: %s", path, strerror(error));
}
