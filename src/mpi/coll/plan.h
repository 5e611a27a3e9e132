/* What a communicator keeps for choosing its collectives. It is made at the first one. */
#ifndef SL_MPI_COLL_PLAN_H
#define SL_MPI_COLL_PLAN_H
#include "mpi/coll/choice/selection.h"
#include "mpi/comm/comm.h"

struct sl_comm_plan {
    /* Blocking calls that are shorter are sure to take the direct path. */
    sl_count direct_below[SL_COLLECTIVE_COUNT];
    struct sl_spread spread;
    struct sl_host_map *map; /* As in struct sl_call. */
    struct sl_forced forced;
};

struct sl_comm_plan *sl_plan_of(struct sl_comm *comm);

/* Call when the communicator's hints or board have changed, or the layers start again. */
void sl_plan_forget(struct sl_comm *comm);

/* Whether a blocking call would rather take the direct path, with or without a board for it. */
bool sl_plan_prefers_direct(struct sl_comm *comm, enum sl_collective collective, sl_count bytes);

#define SL_ALGORITHM_KEY "sluice_algorithm"

/* Forces what that key says, if `info` has it. Fails with SL_ERR_INFO_VALUE. */
sl_status sl_force_by_info(struct sl_forced *forced, const struct sl_info *info);

#endif
