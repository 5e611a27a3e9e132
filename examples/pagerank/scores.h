/* PageRank by power iteration. */
#ifndef PAGERANK_SCORES_H
#define PAGERANK_SCORES_H
#include "graph.h"

struct score {
    int64_t page;
    double value;
};

/* Each page that some edge mentions is in the list of exactly one rank. */
struct scores {
    size_t count;
    struct score *each;
    int64_t page_total;
    int iterations;
};

/* Collective. The scores add up to one. A repeated edge counts each time, and a page with no links
 * counts as linking to all. It overwrites the graph's edges. */
struct scores compute_scores(struct graph *graph, double damping);

#endif
