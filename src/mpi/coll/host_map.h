/* Where the ranks of a collective run. A host is the ranks that share memory. */
#ifndef SL_MPI_COLL_HOST_MAP_H
#define SL_MPI_COLL_HOST_MAP_H
#include <stdbool.h>

/* What the choice of an algorithm may rest on. It is the same on every rank. */
struct sl_spread {
    int hosts;
    int ranks_per_host; /* On the fullest. */
    bool is_crowded;    /* They all compete for too few CPUs. */
    bool spans_jobs;    /* Whose tuning tables and settings may differ, and so are not used. */
};

/* Hosts are numbered in the order of their first ranks. */
struct sl_host_map {
    int host_count;
    bool is_in_runs;          /* Each host has consecutive ranks. */
    bool is_own_host_crowded; /* Only the ranks of this host agree on it. */
    int *host_of;             /* For each rank. */
    int *ranks;               /* Host by host, and rising within each. */
    int *starts;              /* Where each host's ranks begin in that, and then where they end. */
    int numbers[];            /* The arrays lie here. */
};

/* Ranks with the same label share a host. Labels run from 0 to below `label_limit`. Release the
 * result with free. */
struct sl_host_map *sl_host_map_new(const int *labels, int size, int label_limit);

struct sl_spread sl_host_map_spread(const struct sl_host_map *map);

static inline int sl_host_size(const struct sl_host_map *map, int host)
{
    return map->starts[host + 1] - map->starts[host];
}

static inline const int *sl_host_ranks(const struct sl_host_map *map, int host)
{
    return map->ranks + map->starts[host];
}

#endif
