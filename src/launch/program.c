#include "launch/program.h"

#include "base/memory.h"
#include "base/settings.h"
#include "launch/environment.h"
#include "launch/static_tls.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    const char *name;
    char *found;
    int error; /* Why the best candidate so far would not do. */
};

/* Why a file cannot be run, or a directory entered, as an errno; 0 if it can. */
static int why_unusable(const char *path, bool as_directory)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return errno;
    if (S_ISDIR(file.st_mode) != as_directory)
        return as_directory ? ENOTDIR : EISDIR;
    return access(path, X_OK) == 0 ? 0 : errno;
}

static char *join(const char *directory, const char *name)
{
    return *name == '/' ? sl_copy_text(name) : sl_format("%s/%s", directory, name);
}

static void look_in(struct search *search, const char *directory)
{
    if (search->found)
        return;
    char *path = join(directory, search->name);
    int error = why_unusable(path, false);
    if (error == 0) {
        search->found = path;
        return;
    }
    /* A folder on the PATH that we may not enter says nothing about the program. */
    if (access(path, F_OK) == 0)
        search->error = error;
    free(path);
}

static void look_along(struct search *search, const char *path_list, const char *start)
{
    char *entries = sl_copy_text(path_list ? path_list : "/bin:/usr/bin"), *rest = entries;
    for (const char *entry; (entry = strsep(&rest, ":"));) {
        char *directory = join(start, entry);
        look_in(search, directory);
        free(directory);
    }
    free(entries);
}

/* Scripts written for other launchers count on all three places. */
static sl_status find_program(struct sl_program *program)
{
    if (!*program->arguments[0])
        return sl_fail(SL_ERR_NO_SUCH_FILE, "the program's name is empty");
    char here[PATH_MAX];
    const char *ours = getcwd(here, sizeof here) ? here : ".";
    char *theirs = join(ours, program->directory ? program->directory : ".");
    struct search search = {.name = program->arguments[0], .error = ENOENT};
    if (!strchr(search.name, '/'))
        look_along(&search, sl_environment_get(&program->environment, "PATH"), theirs);
    if (program->directory)
        look_in(&search, theirs);
    look_in(&search, ours);
    free(theirs);
    program->path = search.found;
    if (search.found)
        return SL_OK;
    return sl_fail(search.error == ENOENT ? SL_ERR_NO_SUCH_FILE : SL_ERR_ACCESS,
                   "cannot run '%.160s': %s", search.name, strerror(search.error));
}

static sl_status prepare(const struct sl_plan *plan, struct sl_program *program, bool runs_here)
{
    int error = runs_here && program->directory ? why_unusable(program->directory, true) : 0;
    if (error != 0)
        return sl_fail(SL_ERR_ARG, "cannot work in '%.160s': %s", program->directory,
                       strerror(error));
    struct sl_environment *environment = &program->environment;
    sl_environment_put_all(environment, environ);
    sl_environment_put_all(environment, plan->exported.entries);
    if (program->directory) {
        char absolute[PATH_MAX];
        if (realpath(program->directory, absolute))
            sl_environment_format(environment, "PWD=%s", absolute);
    }
    sl_environment_put_all(environment, plan->assignments.entries);
    sl_environment_put_all(environment, program->assignments.entries);
    sl_status status = sl_settings_load(environment->entries);
    if (status != SL_OK || !runs_here)
        return status;
    status = sl_environment_set_swap(environment, sl_settings.swap);
    if (status == SL_OK)
        status = find_program(program);
    if (status == SL_OK && sl_settings.swap)
        sl_static_tls_reserve(program);
    return status;
}

sl_status sl_programs_prepare(struct sl_plan *plan)
{
    sl_status status = SL_OK;
    for (int i = 0, end = 0, next = 0; i < plan->program_count && status == SL_OK; i++) {
        /* Ranks that have not been laid out yet will all be here. */
        bool runs_here = plan->rank_count == 0;
        end += plan->programs[i].rank_count;
        for (; next < plan->here.count && plan->here.numbers[next] < end; next++)
            runs_here = true;
        status = prepare(plan, &plan->programs[i], runs_here);
    }
    return status;
}

sl_status sl_program_explain_exec(const struct sl_program *program, int error)
{
    const char *name = program->arguments[0];
    if (error == ENOENT)
        return sl_fail(SL_ERR_NO_SUCH_FILE, "cannot run '%.160s': its interpreter is missing",
                       name);
    if (error == ENOEXEC)
        return sl_fail(SL_ERR_ACCESS,
                       "cannot run '%.160s': neither a program for this machine nor a #! script",
                       name);
    return sl_fail(SL_ERR_ACCESS, "cannot run '%.160s': %s", name, strerror(error));
}

int sl_exit_status_for(sl_status status)
{
    switch (status) {
    case SL_ERR_ARG:
        return SL_EXIT_USAGE;
    case SL_ERR_NO_SUCH_FILE:
        return SL_EXIT_NOT_FOUND;
    case SL_ERR_ACCESS:
        return SL_EXIT_CANNOT_RUN;
    default:
        return EXIT_FAILURE;
    }
}
