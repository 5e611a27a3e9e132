/* mpiexec's command line. */
#ifndef SL_LAUNCH_OPTIONS_H
#define SL_LAUNCH_OPTIONS_H
#include "base/status.h"
#include "launch/plan.h"

#include <stdio.h>

/* Fills a zeroed plan from the words after the command's name, which end with NULL. The plan
 * points into `words`, where each ':' becomes NULL. */
sl_status sl_options_parse(char **words, struct sl_plan *plan);

void sl_options_print_help(FILE *stream);

#endif
