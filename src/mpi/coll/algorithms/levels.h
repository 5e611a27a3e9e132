/* The two levels of a node-aware collective: the ranks of this host, and one leader of each host.
 */
#ifndef SL_MPI_COLL_ALGORITHMS_LEVELS_H
#define SL_MPI_COLL_ALGORITHMS_LEVELS_H
#include "mpi/coll/algorithms/shares.h"

struct sl_levels {
    const struct sl_host_map *map;
    int host;   /* This rank's. */
    int leader; /* Of that host. */
    bool leads;
    /* Each level as a call with no buffers. Their roots are the leader and the root's host. */
    struct sl_call local, across;
    const int *local_ranks;
    int *leaders;
};

/* The call's root leads its host, and the first rank every other. */
struct sl_levels sl_levels_open(const struct sl_call *call);
void sl_levels_close(struct sl_levels *levels);

/* Write a collective of one level, and a wait. Only a leader calls the second. */
void sl_within_host(struct sl_schedule *schedule, const struct sl_levels *levels,
                    enum sl_collective collective, struct sl_data send, struct sl_data receive);
void sl_across_hosts(struct sl_schedule *schedule, const struct sl_levels *levels,
                     enum sl_collective collective, struct sl_data send, struct sl_data receive);

/* Of shares that are in the order of the map's ranks, those of one host. */
static inline struct sl_data sl_host_shares(const struct sl_levels *levels,
                                            const struct sl_shares *shares, int host)
{
    const int *starts = levels->map->starts;
    return sl_shares_from(shares, starts[host], starts[host + 1]);
}

/* The same for every host, as blocks. The arrays are one allocation, at `counts`, to be freed. */
struct sl_rank_blocks sl_host_blocks(const struct sl_levels *levels,
                                     const struct sl_shares *shares);

#endif
