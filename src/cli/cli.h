/* The commands of `sluice`. Each takes the words after its name. */
#ifndef SL_CLI_H
#define SL_CLI_H
#include "base/status.h"

#include <stdbool.h>

struct sl_command {
    const char *name;
    const char *summary;
    const char *help;   /* NULL if the command gives its own. */
    bool takes_program; /* Then a --help after its first word is the program's. */
    const struct sl_command *const *subcommands; /* Its first word may name one. */
    /* SL_ERR_ARG means that the command line was wrong. */
    sl_status (*run)(int count, char **words);
};

/* In a list that ends with NULL, or is NULL. Returns NULL if there is none of that name. */
const struct sl_command *sl_command_find(const struct sl_command *const *commands,
                                         const char *name);

extern const struct sl_command sl_info_command, sl_run_command, sl_bench_command, sl_tune_command,
    sl_why_command, sl_top_command, sl_sim_command;

#endif
