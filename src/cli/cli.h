/* The commands of `sluice`. Each takes the words after its name. */
#ifndef SL_CLI_H
#define SL_CLI_H
#include "base/status.h"

struct sl_command {
    const char *name;
    const char *summary;
    const char *help;
    /* SL_ERR_ARG means that the command line was wrong. */
    sl_status (*run)(int count, char **words);
};

extern const struct sl_command sl_info_command, sl_bench_command;

#endif
