/* The commands of `sluice`. Each takes the words after its name. */
#ifndef SL_CLI_H
#define SL_CLI_H
#include "base/status.h"

#include <stdbool.h>

struct sl_command {
    const char *name;
    const char *summary;
    const char *help;
    bool takes_program; /* Then a --help after its first word is the program's. */
    /* SL_ERR_ARG means that the command line was wrong. */
    sl_status (*run)(int count, char **words);
};

extern const struct sl_command sl_info_command, sl_run_command, sl_bench_command, sl_tune_command;

#endif
