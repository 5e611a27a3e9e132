/* A plan: all that a rank must know to do a sparse allreduce by moving values alone.
 *
 * Values go down the butterfly's layers and come back up, through 2 * layers + 1 stages that all
 * work alike: values arrive in parts, those of one index are combined, and a map gathers the parts
 * that leave. The first stage gets the send buffer, and the last fills the receive buffer. The
 * middle one has the totals of this rank's share of the indices.
 *
 * A stage keeps one array, in which its map has its places:
 *
 *     | the values that arrived | a total for each index that came twice or more | the identity |
 *
 * A value that has no other of its index, as most in power-law data, is thus left where it landed.
 * A plan depends on the indices and the shape, and not on the type or the operation. */
#ifndef SL_MPI_SPARSE_PLAN_H
#define SL_MPI_SPARSE_PLAN_H
#include "mpi/sparse/gather.h"
#include "mpi/sparse/index_set.h"
#include "mpi/sparse/shape.h"
#include "mpi/sparse/team.h"
#include "mpi/types.h"

struct sl_part {
    int rank;
    size_t start, count;
};

/* A list that is cut into parts, which rise by rank and lie back to back. */
struct sl_parts {
    size_t value_count;
    int count;
    struct sl_part *each;
};

/* How a stage's totals are made. They lie in falling order of their numbers of operands, and round
 * k has the k-th operand from the end of each that has so many. A round is thus one operation on
 * two vectors, whatever the indices are. */
struct sl_fold {
    size_t total_count;
    size_t round_count;
    size_t *round_lengths;
    struct sl_gather_map operands; /* Of all rounds, back to back. */
};

struct sl_stage {
    struct sl_parts in;
    struct sl_fold fold;
    struct sl_gather_map map;
    struct sl_parts out;
};

static inline size_t sl_stage_identity_place(const struct sl_stage *stage)
{
    return stage->in.value_count + stage->fold.total_count;
}

struct sl_sparse_plan {
    int stage_count;
    struct sl_stage *stages;
};

/* Exchanges the indices. It is collective, and frees the sets. If the team fails, the plan is
 * good only for freeing. */
struct sl_sparse_plan sl_sparse_plan_make(struct sl_index_set given, struct sl_index_set wanted,
                                          const struct sl_shape *shape,
                                          struct sl_sparse_team *team);

void sl_sparse_plan_free(struct sl_sparse_plan *plan);

#endif
