#include "base/settings.h"
#include "cli/cli.h"
#include "launch/program.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const struct sl_command *const COMMANDS[] = {
    &sl_info_command, &sl_run_command, &sl_why_command, &sl_bench_command,
    &sl_tune_command, &sl_top_command, &sl_sim_command};

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static void print_help(void)
{
    puts("Usage: sluice COMMAND [--help]\n"
         "Inspects, measures, tunes and simulates MPI jobs. --version prints Sluice's version.\n");
    for (size_t i = 0; i < SL_COUNT_OF(COMMANDS); i++)
        printf("  %-8s%s\n", COMMANDS[i]->name, COMMANDS[i]->summary);
    puts("\nExample: sluice bench latency");
}

const struct sl_command *sl_command_find(const struct sl_command *const *commands, const char *name)
{
    for (; commands && *commands; commands++)
        if (strcasecmp((*commands)->name, name) == 0)
            return *commands;
    return NULL;
}

static sl_status run_command(const struct sl_command *command, int count, char **words)
{
    const struct sl_command *part = count ? sl_command_find(command->subcommands, *words) : NULL;
    if (part) {
        command = part;
        count--;
        words++;
    }
    for (int i = 0; i < (command->takes_program ? SL_MIN(count, 1) : count); i++) {
        if (command->help && asks_for_help(words[i])) {
            fputs(command->help, stdout);
            return SL_OK;
        }
    }
    sl_status status = sl_settings_load(environ);
    return status == SL_OK ? command->run(count, words) : status;
}

static sl_status run(int count, char **words)
{
    if (count == 0 || asks_for_help(words[0])) {
        print_help();
        return SL_OK;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("Sluice " SL_VERSION);
        return SL_OK;
    }
    for (size_t i = 0; i < SL_COUNT_OF(COMMANDS); i++)
        if (strcmp(words[0], COMMANDS[i]->name) == 0)
            return run_command(COMMANDS[i], count - 1, words + 1);
    return sl_fail(SL_ERR_ARG, "there is no command '%s'; see sluice --help", words[0]);
}

int main(int argc, char **argv)
{
    sl_status status = run(argc - 1, argv + 1);
    if (fflush(stdout) != 0 && status == SL_OK)
        status = sl_fail_errno("cannot write the output");
    if (status == SL_OK)
        return EXIT_SUCCESS;
    sl_warn("%s", sl_failure_text());
    return sl_exit_status_for(status);
}
