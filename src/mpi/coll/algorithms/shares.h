/* One run of data, cut into consecutive shares. */
#ifndef SL_MPI_COLL_ALGORITHMS_SHARES_H
#define SL_MPI_COLL_ALGORITHMS_SHARES_H
#include "mpi/coll/algorithms/patterns.h"

struct sl_shares {
    struct sl_data whole;
    int count;
    /* Where each starts, and then where they end. Without these, they are as even as can be. They
     * come from sl_alloc, for whoever gets the shares to free. */
    sl_count *starts;
};

/* Zeroed starts for so many shares. */
sl_count *sl_new_starts(int count);

static inline sl_count sl_share_start(const struct sl_shares *shares, int share)
{
    if (shares->starts)
        return shares->starts[share];
    return shares->whole.count / shares->count * share +
           SL_MIN(shares->whole.count % shares->count, share);
}

/* The shares from `first` up to `end`. */
static inline struct sl_data sl_shares_from(const struct sl_shares *shares, int first, int end)
{
    sl_count start = sl_share_start(shares, first);
    return sl_slice(shares->whole, start, sl_share_start(shares, end) - start);
}

static inline struct sl_data sl_share(const struct sl_shares *shares, int share)
{
    return sl_shares_from(shares, share, share + 1);
}

static inline sl_count sl_longest_share(const struct sl_shares *shares)
{
    sl_count longest = sl_share(shares, 0).count;
    for (int share = 1; shares->starts && share < shares->count; share++)
        longest = SL_MAX(longest, sl_share(shares, share).count);
    return longest;
}

/* The operand of a reduce-scatter, with a share for each rank. */
struct sl_shares sl_operand_shares(const struct sl_call *call);

/* This rank's result in a reduce-scatter. */
static inline struct sl_data sl_own_result(const struct sl_call *call)
{
    return sl_slice(call->receive.base, 0,
                    call->receive.counts ? call->receive.counts[call->rank]
                                         : call->receive.base.count);
}

/* Writes a reduce-scatter as a series of shorter ones, each of a copy of one segment of every
 * block. That bounds the scratch memory of an algorithm which handles several blocks as one. */
void sl_in_segments_of_blocks(struct sl_schedule *schedule, const struct sl_call *call,
                              sl_algorithm *algorithm);

/* Ends a reduce-scatter whose whole result rank 0 has in `result`. */
void sl_deal_from_first(struct sl_schedule *schedule, const struct sl_call *call,
                        const struct sl_shares *result);

/* A place for the packed bytes of `count` blocks, in which share i is block order[i], or block i if
 * `order` is NULL. Members may differ in their types, but not in these bytes. The place is the
 * blocks themselves if they lie so, and otherwise scratch memory. */
struct sl_shares sl_packed_place(struct sl_schedule *schedule, const struct sl_rank_blocks *blocks,
                                 const int *order, int count);

/* Copy all the blocks to that place and from it, if it is not the blocks themselves. */
void sl_pack_blocks(struct sl_schedule *schedule, const struct sl_rank_blocks *blocks,
                    const int *order, const struct sl_shares *place);
void sl_unpack_blocks(struct sl_schedule *schedule, const struct sl_rank_blocks *blocks,
                      const int *order, const struct sl_shares *place);

#endif
