/* Slurm's lists of names: "login,n[001-016,20],rack[1-2]gpu[0-3]". */
#ifndef SL_SIM_SITE_HOSTLIST_H
#define SL_SIM_SITE_HOSTLIST_H
#include "base/status.h"

#include <stdbool.h>

enum { SIM_HOST_BYTES = 128 };

typedef sl_status sim_name_visitor(const char *name, void *context);

/* Visits the names in order, until one fails. A list that is damaged, or has more than `most`
 * names, fails before any is visited. */
sl_status sim_hostlist_visit(const char *list, int most, sim_name_visitor *visit, void *context);

/* Whether it can stand in a hostfile, where it is no option and means nothing to a shell. */
bool sim_is_host_name(const char *name);

#endif
