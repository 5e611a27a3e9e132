/* The algorithms. Each writes one rank's schedule for one call. It is correct for every rank count,
 * root, length, datatype and operation, in place too, except as sl_method_suits says.
 *
 * Costs are for P ranks and n bytes. The binomial tree and the hypercube combine operands in the
 * same order, whatever the root and the length. */
#ifndef SL_MPI_COLL_ALGORITHMS_H
#define SL_MPI_COLL_ALGORITHMS_H
#include "mpi/coll/call.h"

/* The most peers that a rank sends to, and receives from, at once, unless they are neighbours or it
 * multicasts. */
enum { SL_PEERS_IN_FLIGHT = 32 };

sl_algorithm sl_barrier_flat;          /* Two rounds through rank 0: the fewest messages. */
sl_algorithm sl_barrier_knomial;       /* As few messages, with no rank that gets them all. */
sl_algorithm sl_barrier_doubling;      /* log P rounds, in which each pair shares a connection. */
sl_algorithm sl_barrier_dissemination; /* log P rounds, and none more if P is no power of two. */

sl_algorithm sl_bcast_flat;              /* One round of P n. */
sl_algorithm sl_bcast_binomial;          /* log P rounds of n. */
sl_algorithm sl_bcast_knomial;           /* Half the rounds, of 3 n. */
sl_algorithm sl_bcast_pipeline;          /* A chain: each rank sends n once, in segments. */
sl_algorithm sl_bcast_scatter_allgather; /* 2 P rounds of n / P. */
sl_algorithm sl_bcast_multicast; /* One round of n where the network can, and else of P n. */

/* The trees pass blocks on through scratch memory, and take only blocks of one length. */
sl_algorithm sl_gather_flat, sl_gather_binomial, sl_gather_knomial;
sl_algorithm sl_scatter_flat, sl_scatter_binomial, sl_scatter_knomial;

sl_algorithm sl_allgather_flat;     /* Each block goes straight to everyone. */
sl_algorithm sl_allgather_binomial; /* Up a tree and down again: the fewest messages. */
sl_algorithm sl_allgather_ring;     /* P rounds, between neighbours. */
sl_algorithm sl_allgather_doubling; /* log P rounds, in the receive buffer. */
sl_algorithm sl_allgather_bruck;    /* log P rounds for any P, through scratch memory. */

sl_algorithm sl_alltoall_flat;     /* Each block moves once, and many at a time. */
sl_algorithm sl_alltoall_pairwise; /* The same, with one sender for each receiver at a time. */
sl_algorithm sl_alltoall_bruck;    /* log P rounds of half the blocks, which have one length. */

sl_algorithm sl_reduce_flat, sl_reduce_binomial, sl_reduce_knomial, sl_reduce_pipeline;
sl_algorithm sl_reduce_halving; /* 2 log P rounds, of 2 n in all. */

sl_algorithm sl_allreduce_flat, sl_allreduce_binomial; /* A reduction, and then a broadcast. */
sl_algorithm sl_allreduce_ring;                        /* 2 P rounds of n / P. */
sl_algorithm sl_allreduce_doubling;                    /* log P rounds of n. */
sl_algorithm sl_allreduce_halving;                     /* 2 log P rounds, of 2 n in all. */

/* The receive blocks have counts or not, and never displacements. */
sl_algorithm sl_reduce_scatter_binomial; /* Reduces all to rank 0, which deals it out. */
sl_algorithm sl_reduce_scatter_ring;     /* P rounds, between neighbours. */
sl_algorithm sl_reduce_scatter_halving;  /* log P rounds, of n in all. */
sl_algorithm sl_reduce_scatter_pairwise; /* P rounds: each rank reduces its own block. */

sl_algorithm sl_scan_doubling, sl_exscan_doubling; /* log P rounds of n. */
sl_algorithm sl_scan_pipeline, sl_exscan_pipeline; /* A chain: each rank sends n once. */

/* Only one rank of each host talks to other hosts. The rules choose the algorithm of each level. */
sl_algorithm sl_barrier_node_aware, sl_bcast_node_aware, sl_gather_node_aware,
    sl_scatter_node_aware, sl_allgather_node_aware, sl_alltoall_node_aware, sl_reduce_node_aware,
    sl_allreduce_node_aware, sl_reduce_scatter_node_aware, sl_scan_node_aware, sl_exscan_node_aware;

sl_algorithm sl_neighbor_flat;

/* Any collective but a barrier or a scan, between two groups. The call is about the local one, and
 * its root is as the program gave it. In the schedule, remote rank r is peer `call->size` + r. */
void sl_between_groups(struct sl_schedule *schedule, const struct sl_call *call, int remote_size);

#endif
