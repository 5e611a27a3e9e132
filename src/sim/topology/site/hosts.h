/* The hosts' names of a topology's nodes. A generated topology's are node0, node1 and so on. A host
 * with several ports has a node for each, and its name stands for the one whose name sorts first.
 */
#ifndef SL_SIM_SITE_HOSTS_H
#define SL_SIM_SITE_HOSTS_H
#include "sim/topology/topology.h"

#include <jansson.h>

struct sim_hosts {
    int node_count;
    char **names;  /* By node. NULL for a host's further port, or one whose host is not known. */
    json_t *nodes; /* By name, in lower case. */
};

/* `names` is NULL, or a list in Slurm's form that names all nodes anew. Destroy the hosts even
 * after a failure. */
sl_status sim_hosts_make(struct sim_hosts *hosts, const struct sim_topology *topology,
                         const char *names);
void sim_hosts_destroy(struct sim_hosts *hosts);

/* Takes a host's name, in any case and with or without its domain, or a node's number. */
sl_status sim_hosts_find(const struct sim_hosts *hosts, const char *name, int *node);

/* Gives the ranks the slots of a hostfile in turn, as mpiexec does. */
sl_status sim_hosts_read(const struct sim_hosts *hosts, const char *path, int rank_count,
                         int *nodes);

/* Writes a line for each rank. */
sl_status sim_hosts_write(const struct sim_hosts *hosts, const char *path, const int *nodes,
                          int rank_count);

#endif
