/* The statements of one of Slurm's files, and of those that it includes. */
#ifndef SL_SIM_SITE_SLURM_TEXT_H
#define SL_SIM_SITE_SLURM_TEXT_H
#include "sim/base/lines.h"

#include <jansson.h>

/* Where a statement begins. */
struct sim_spot {
    const struct sim_lines *file;
    int line;
};

struct sim_slurm_text {
    /* The owner sets these two. It may cut a statement up. A failure gains the spot. */
    sl_status (*take)(void *context, char *statement, struct sim_spot spot);
    void *context;

    struct sim_included *included; /* The latest. */
    json_t *paths;                 /* Of all that have been. */
};

/* Statements and spots last until the text is destroyed, which it must be even after a failure. */
sl_status sim_slurm_text_read(struct sim_slurm_text *text, struct sim_lines *lines);
void sim_slurm_text_destroy(struct sim_slurm_text *text);

/* Without the blanks and quotes around it. */
char *sim_slurm_trim(char *value);

#endif
