#include "graph.h"

#include <errno.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

enum { DEAL_EDGES = 1 << 16, FAILED = -1, RMAT_EDGES_A_PAGE = 16 };

void *resize(void *array, size_t count, size_t item_bytes)
{
    array = reallocarray(array, count + 1, item_bytes);
    if (!array) {
        fputs("pagerank: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return array;
}

/* Returns how many edges it has read, or FAILED. */
static int read_deal(const char *path, struct edge_list *list, struct edge *deal)
{
    int count = 0;
    while (list->file && count < DEAL_EDGES && read_edge(list, &deal[count]))
        count++;
    if (!list->file)
        fprintf(stderr, "pagerank: cannot open %s: %s\n", path, list->error);
    else if (*list->error)
        fprintf(stderr, "pagerank: %s:%" PRId64 ": %s\n", path, list->line, list->error);
    else if (list->column_count == 0)
        fprintf(stderr, "pagerank: %s has no edges, which are lines of two page numbers\n", path);
    else
        return count;
    return FAILED;
}

/* Each rank gets a stretch of the deal, as neighbouring lines tend to share pages. */
static void take_share(struct graph *graph, size_t *room, const struct edge *deal, int count)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int each = (count + size - 1) / size, left = count - rank * each;
    if (graph->edge_count + each > *room) {
        *room = 2 * (graph->edge_count + each);
        graph->edges = resize(graph->edges, *room, sizeof *deal);
    }
    MPI_Scatter(deal, 2 * each, MPI_INT64_T, graph->edges + graph->edge_count, 2 * each,
                MPI_INT64_T, 0, MPI_COMM_WORLD);
    graph->edge_count += left < 0 ? 0 : left < each ? left : each;
}

bool read_graph(const char *path, struct graph *graph)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    struct edge_list list = {0};
    if (rank == 0 && !(list.file = strcmp(path, "-") == 0 ? stdin : fopen(path, "r")))
        snprintf(list.error, sizeof list.error, "%s", strerror(errno));

    struct edge *deal = resize(NULL, DEAL_EDGES + size, sizeof *deal);
    *graph = (struct graph){.edges = resize(NULL, 0, sizeof *deal)};
    int count = DEAL_EDGES;
    for (size_t room = 0; count == DEAL_EDGES;) {
        if (rank == 0)
            count = read_deal(path, &list, deal);
        MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
        if (count > 0)
            take_share(graph, &room, deal, count);
    }
    if (count == FAILED)
        free(graph->edges);
    else if (list.has_other_columns)
        fprintf(stderr, "pagerank: edges go from column %d to column %d; the others are ignored\n",
                list.source_column + 1, list.target_column + 1);
    if (list.file)
        fclose(list.file);
    free(deal);
    return count != FAILED;
}

/* SplitMix64, which can start anywhere in its sequence. */
static uint64_t random_at(uint64_t position)
{
    uint64_t bits = (position + 1) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* Each bit chooses a quarter of the adjacency matrix, with Graph500's odds of 57, 19, 19 and 5. */
static struct edge rmat_edge(uint64_t number, int scale)
{
    struct edge edge = {0};
    for (int bit = 0; bit < scale; bit++) {
        uint64_t percent = random_at(number * scale + bit) % 100;
        int quarter = (percent >= 57) + (percent >= 76) + (percent >= 95);
        edge = (struct edge){2 * edge.source + quarter / 2, 2 * edge.target + quarter % 2};
    }
    return edge;
}

struct graph make_rmat_graph(int scale)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    uint64_t total = (uint64_t)RMAT_EDGES_A_PAGE << scale;
    struct graph graph = {.edges = resize(NULL, total / size + 1, sizeof *graph.edges)};
    for (uint64_t number = rank; number < total; number += size)
        graph.edges[graph.edge_count++] = rmat_edge(number, scale);
    return graph;
}
