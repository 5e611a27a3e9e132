/* The ranks of a job, the seats that it has for them, and the ways to deal them out.
 *
 * A placement is the node of each rank. All use the same seats: a node keeps its number of ranks.
 */
#ifndef SL_SIM_PLACE_PUZZLE_H
#define SL_SIM_PLACE_PUZZLE_H
#include "sim/flow_model/study.h"

struct sim_puzzle {
    const struct sim_study *study;
    int rank_count;
    int *seats; /* Their nodes, in rising order, which keeps near ones together. */
    int *gaps;  /* By seat: the links between it and the one before. */
    /* Both ends of each transfer have a tie. A rank's begin at its first_tie. */
    struct sim_tie {
        int partner;
        bool is_sender;
        double bytes;
    } * ties;
    int *first_tie;
};

/* Gaps: between two seats of one node there is no link, and on one switch there are two. */
enum { SIM_SAME_NODE = 0, SIM_SAME_SWITCH = 2 };

void sim_puzzle_make(struct sim_puzzle *puzzle, const struct sim_study *study);
void sim_puzzle_destroy(struct sim_puzzle *puzzle);

/* Each of these draws a placement. */
typedef void sim_placer(const struct sim_puzzle *puzzle, uint64_t *random, int *nodes);
/* The ranks in order, on nodes or on whole switches that are not. */
sim_placer sim_shuffle_nodes, sim_shuffle_switches;
/* Tiles within tiles of the ranks' grid, which there must be. */
sim_placer sim_place_tiles;
/* Halves the ranks with few bytes between the halves, where the network parts the seats. */
sim_placer sim_place_by_bisection;
/* These improve the placement that `nodes` has, by swapping ranks: for fewer bytes times hops, and
 * for less on the busiest links of the very routes that will be taken. */
sim_placer sim_swap_for_hops, sim_swap_for_load;

#endif
