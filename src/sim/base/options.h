/* Command-line options, from tables that also give the help. */
#ifndef SL_SIM_BASE_OPTIONS_H
#define SL_SIM_BASE_OPTIONS_H
#include "sim/base/quantity.h"

#include <stdio.h>

/* Beside the quantities. */
enum {
    SIM_FLAG = SIM_RATE + 1, /* A bool, with no value. */
    SIM_TEXT,                /* A const char *, which points into the command line. */
    SIM_CHOICE               /* An int: the position of one of the words of `value`, "a|b|c". */
};

struct sim_option {
    const char *name;  /* Without its dashes. NULL ends a table. */
    const char *value; /* What the help calls it. */
    int type;
    size_t offset;
    double least, most;
    const char *preset; /* As a user would type it, or NULL to leave the variable alone. */
    const char *help;
};

/* A table, and the struct that its offsets are in. A list of these ends with a NULL table. */
struct sim_option_group {
    const struct sim_option *table;
    void *values;
};

void sim_options_preset(const struct sim_option_group *groups);

/* Takes "--name value" and "--name=value". Of an option that is repeated, the last counts. */
sl_status sim_options_read(const struct sim_option_group *groups, int count, char **words);

void sim_option_print(const struct sim_option *option, FILE *file);
void sim_options_print(const struct sim_option *table, FILE *file);

#endif
