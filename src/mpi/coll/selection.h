/* Which way a collective is done. The choice rests only on what all members share. */
#ifndef SL_MPI_COLL_SELECTION_H
#define SL_MPI_COLL_SELECTION_H
#include "mpi/coll/algorithms/algorithms.h"
#include "stream/engine.h"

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
    SL_COLLECTIVE_COUNT
};

enum sl_crowding { SL_CROWDED_OR_NOT, SL_CROWDED, SL_NOT_CROWDED };

/* The ranges include their ends. The bytes are those of one block, on average, or of the whole
 * where there are no blocks; they are 0 where no rank knows all the counts. */
struct sl_rule {
    int min_ranks, max_ranks;
    sl_count min_bytes, max_bytes;
    enum sl_crowding crowding;
    sl_algorithm *algorithm;
};

/* In place of an algorithm: the direct path, if it can take the call. */
#define SL_DIRECT NULL

/* Of a collective's rules, the first that fits is used. Those for the direct path come first, and
 * the last fits every call. */
extern const struct sl_rule *const sl_rules[SL_COLLECTIVE_COUNT];

SL_INLINE bool sl_rule_fits(const struct sl_rule *rule, int ranks, sl_count bytes)
{
    return ranks >= rule->min_ranks && ranks <= rule->max_ranks && bytes >= rule->min_bytes &&
           bytes <= rule->max_bytes &&
           (rule->crowding == SL_CROWDED_OR_NOT ||
            (rule->crowding == SL_CROWDED) == sl_job_is_crowded());
}

/* The first rule is tried apart from the loop, so that its tests fold into the caller. */
SL_INLINE bool sl_prefers_direct(enum sl_collective collective, int ranks, sl_count bytes)
{
    const struct sl_rule *rule = sl_rules[collective];
    if (SL_LIKELY(rule->algorithm == SL_DIRECT && sl_rule_fits(rule, ranks, bytes)))
        return true;
    for (; rule->algorithm == SL_DIRECT; rule++)
        if (sl_rule_fits(rule, ranks, bytes))
            return true;
    return false;
}

/* The algorithm for a call that does not take the direct path. */
sl_algorithm *sl_select(enum sl_collective collective, int ranks, sl_count bytes);

#endif
