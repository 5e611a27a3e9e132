/* The hypercube with the largest power of two of corners that the ranks can fill.
 *
 * The corners are the subtrees at one depth of the binomial tree, so each has one rank or two
 * neighbours, of which one stands in for both. */
#ifndef SL_MPI_COLL_ALGORITHMS_CUBE_H
#define SL_MPI_COLL_ALGORITHMS_CUBE_H
#include "mpi/coll/algorithms/patterns.h"

struct sl_cube {
    int size, rank_count;
    int root;      /* Always a stand-in. */
    int corner;    /* This rank's. */
    int mate;      /* The other rank of this corner, or SL_PROC_NULL. */
    bool sits_out; /* The mate stands in. */
};

struct sl_cube sl_cube_of(const struct sl_call *call);

int sl_cube_corner_of(const struct sl_cube *cube, int rank);

/* For the corner past the last, this is the rank past the last. */
int sl_cube_first_rank(const struct sl_cube *cube, int corner);

int sl_cube_stand_in(const struct sl_cube *cube, int corner);

static inline int sl_cube_partner(const struct sl_cube *cube, int bit)
{
    return sl_cube_stand_in(cube, cube->corner ^ bit);
}

#endif
