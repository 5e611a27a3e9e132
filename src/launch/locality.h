/* Telling this host's names from those of others. No name server is asked. */
#ifndef SL_LAUNCH_LOCALITY_H
#define SL_LAUNCH_LOCALITY_H
#include <stdbool.h>

/* True for localhost, this host's name with or without its domain, its name as a Slurm node, and
 * the addresses of its interfaces. */
bool sl_is_this_host(const char *name);

#endif
