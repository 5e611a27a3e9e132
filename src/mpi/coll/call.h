/* One rank's call of a collective: all that an algorithm needs to write its schedule. */
#ifndef SL_MPI_COLL_CALL_H
#define SL_MPI_COLL_CALL_H
#include "mpi/coll/host_map.h"
#include "mpi/coll/schedule.h"

enum sl_collective {
    SL_BARRIER,
    SL_BCAST,
    SL_GATHER,
    SL_GATHERV,
    SL_SCATTER,
    SL_SCATTERV,
    SL_ALLGATHER,
    SL_ALLGATHERV,
    SL_ALLTOALL,
    SL_ALLTOALLV, /* And MPI_Alltoallw. */
    SL_REDUCE,
    SL_ALLREDUCE,
    SL_REDUCE_SCATTER, /* And MPI_Reduce_scatter_block. */
    SL_SCAN,
    SL_EXSCAN,
    SL_NEIGHBOR_ALLGATHER, /* And its v form. */
    SL_NEIGHBOR_ALLTOALL,  /* And its v and w forms. */
    SL_COLLECTIVE_COUNT
};

static inline bool sl_is_reduction(enum sl_collective collective)
{
    return collective >= SL_REDUCE && collective <= SL_EXSCAN;
}

static inline bool sl_has_root(enum sl_collective collective)
{
    return (collective >= SL_BCAST && collective <= SL_SCATTERV) || collective == SL_REDUCE;
}

static inline bool sl_is_scan(enum sl_collective collective)
{
    return collective == SL_SCAN || collective == SL_EXSCAN;
}

/* A broadcast has only `receive`. Both buffers of a reduction have its count and type, even where
 * MPI says that one is not used. A collective without a root has 0 for one. */
struct sl_call {
    enum sl_collective collective;
    int rank, size, root;
    struct sl_rank_blocks send, receive;
    struct sl_spread spread;
    /* NULL unless there are several hosts, and one of them has several ranks. */
    const struct sl_host_map *map;
    const struct sl_topology *topology; /* For a neighbourhood collective. */
};

typedef void sl_algorithm(struct sl_schedule *schedule, const struct sl_call *call);

#endif
