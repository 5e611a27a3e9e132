/* The algorithms. Each writes one rank's schedule for one call, and is correct for every rank
 * count, root, length, datatype and operation, in place too: selection is only about speed.
 *
 * Costs are for P ranks and n bytes. */
#ifndef SL_MPI_COLL_ALGORITHMS_H
#define SL_MPI_COLL_ALGORITHMS_H
#include "mpi/coll/schedule.h"

/* The arguments of a collective, as one rank passed them. A broadcast has only `receive`. Both
 * buffers of a reduction have its count and type, even where MPI says that one is not used. A
 * collective without a root has 0 for one. */
struct sl_call {
    int rank, size, root;
    struct sl_rank_blocks send, receive;
};

typedef void sl_algorithm(struct sl_schedule *schedule, const struct sl_call *call);

/* The most peers that a rank sends to, and receives from, at once. */
enum { SL_PEERS_IN_FLIGHT = 32 };

sl_algorithm sl_barrier_dissemination; /* log P rounds, in which all take part. */
sl_algorithm sl_barrier_flat;          /* Two rounds through rank 0: the fewest messages. */

sl_algorithm sl_bcast_tree;         /* log P rounds of n. */
sl_algorithm sl_bcast_scatter_ring; /* 2 P rounds of n / P. */

/* The trees take only blocks of one length. */
sl_algorithm sl_gather_tree, sl_scatter_tree; /* log P rounds, through scratch memory. */
sl_algorithm sl_gather_flat, sl_scatter_flat; /* Each block moves once. */

sl_algorithm sl_allgather_bruck; /* log P rounds, through scratch memory. */
sl_algorithm sl_allgather_flat;  /* Each block goes straight to everyone. */
sl_algorithm sl_allgather_ring;  /* P rounds, between neighbours. */

sl_algorithm sl_alltoall_bruck;    /* log P rounds of half the blocks, which have one length. */
sl_algorithm sl_alltoall_pairwise; /* Each block moves once. */

sl_algorithm sl_reduce_tree;    /* log P rounds of n. */
sl_algorithm sl_reduce_halving; /* 2 log P rounds, of 2 n in all. */

sl_algorithm sl_allreduce_doubling; /* log P rounds of n. */
sl_algorithm sl_allreduce_halving;  /* 2 log P rounds, of 2 n in all. */
sl_algorithm sl_allreduce_tree;     /* Up a tree and down again: the fewest messages. */

/* The receive blocks have counts or not, and never displacements. */
sl_algorithm sl_reduce_scatter_tree;     /* Reduces all to rank 0, which deals it out. */
sl_algorithm sl_reduce_scatter_pairwise; /* Each rank reduces its own block. */

sl_algorithm sl_scan_doubling, sl_exscan_doubling; /* log P rounds of n. */
sl_algorithm sl_scan_chain, sl_exscan_chain;       /* A pipeline: each rank sends n once. */

#endif
