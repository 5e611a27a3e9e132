/* A graph whose edges are dealt out among the ranks. The calls are collective. */
#ifndef PAGERANK_GRAPH_H
#define PAGERANK_GRAPH_H
#include "edge_list.h"

struct graph {
    size_t edge_count;
    struct edge *edges;
};

/* Rank 0 reads the file, or its standard input for "-". On failure it has said why. */
bool read_graph(const char *path, struct graph *graph);

/* An R-MAT graph with 16 << scale edges, the same on any number of ranks. */
struct graph make_rmat_graph(int scale);

/* As reallocarray, but it ends the job if there is no memory. */
void *resize(void *array, size_t count, size_t item_bytes);

#endif
