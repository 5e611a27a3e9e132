#include "cli/bench_job.h"

#include "base/memory.h"
#include "base/prefix.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

struct command {
    const char **words;
    size_t count;
};

static void add_words(struct command *command, const char *const *words)
{
    for (; words && *words; words++) {
        command->words = sl_resize(command->words, command->count + 2, sizeof *words);
        command->words[command->count++] = *words;
        command->words[command->count] = NULL;
    }
}

static sl_status run_command(const char *name, const char **words, int output)
{
    fflush(stdout);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    pid_t job;
    int ending = 0;
    errno = posix_spawn(&job, words[0], &actions, NULL, (char *const *)words, environ);
    bool has_run = errno == 0 && waitpid(job, &ending, 0) == job;
    sl_status status = has_run ? SL_OK : sl_fail_errno("cannot run %s", words[0]);
    posix_spawn_file_actions_destroy(&actions);
    return ending ? sl_fail(SL_ERR_OTHER, "the %s benchmark failed", name) : status;
}

static sl_status run_into(const struct sl_bench_job *job, int output)
{
    char mpiexec[PATH_MAX], program[PATH_MAX], ranks[SL_BYTES_TEXT];
    sl_status status = sl_installed_path("bin/mpiexec", mpiexec);
    if (status == SL_OK)
        status = sl_installed_path(job->program, program);
    if (status != SL_OK)
        return status;
    snprintf(ranks, sizeof ranks, "%d", job->ranks);
    struct command command = {0};
    add_words(&command, (const char *[]){mpiexec, "-n", ranks, NULL});
    add_words(&command, job->options);
    add_words(&command, (const char *[]){program, NULL});
    add_words(&command, job->arguments);
    add_words(&command, job->sizes);
    status = run_command(job->name, command.words, output);
    free(command.words);
    return status;
}

sl_status sl_bench_job_run(const struct sl_bench_job *job)
{
    return run_into(job, STDOUT_FILENO);
}

static bool read_numbers(FILE *file, double *numbers, int count)
{
    char word[SL_CACHE_LINE], *rest;
    rewind(file);
    for (int i = 0; i < count; i++) {
        if (fscanf(file, "%63s", word) != 1)
            return false;
        numbers[i] = strtod(word, &rest);
        if (*rest || !isfinite(numbers[i]))
            return false;
    }
    return fscanf(file, "%63s", word) == EOF;
}

sl_status sl_bench_job_measure(const struct sl_bench_job *job, double *numbers, int count)
{
    FILE *file = tmpfile();
    if (!file)
        return sl_fail_errno("cannot make a temporary file");
    sl_status status = run_into(job, fileno(file));
    if (status == SL_OK && !read_numbers(file, numbers, count))
        status = sl_fail(SL_ERR_OTHER,
                         "the %s benchmark did not print its figures alone; does an option of "
                         "mpiexec change the output?",
                         job->name);
    fclose(file);
    return status;
}
