/* A rank knows only the pages that its own edges touch, and names them to the others by their
 * numbers in the file. Sparse allreduces tell it all that it needs of them, so nobody ever holds,
 * or renumbers, the whole graph. */
#include "scores.h"

#include <math.h>
#include <mpi-ext.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD

static const double TOLERANCE = 1e-13; /* For the sum of the changes in one iteration. */

struct pages {
    size_t count;
    int64_t *ids;       /* Rising. */
    int *keeper;        /* The one rank that counts the page in sums over all pages. */
    double *link_count; /* Over all ranks. */
    double *score, *share, *inflow;
};

static int ascending(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static int64_t position_of(const struct pages *pages, int64_t id)
{
    return (int64_t *)bsearch(&id, pages->ids, pages->count, sizeof id, ascending) - pages->ids;
}

/* Afterwards the edges hold positions in the list of pages. */
static struct pages list_pages(struct graph *graph)
{
    size_t ends = 2 * graph->edge_count;
    struct pages pages = {.ids = resize(NULL, ends, sizeof *pages.ids)};
    for (size_t i = 0; i < graph->edge_count; i++) {
        pages.ids[2 * i] = graph->edges[i].source;
        pages.ids[2 * i + 1] = graph->edges[i].target;
    }
    qsort(pages.ids, ends, sizeof *pages.ids, ascending);
    for (size_t i = 0; i < ends; i++)
        if (i == 0 || pages.ids[i] != pages.ids[pages.count - 1])
            pages.ids[pages.count++] = pages.ids[i];
    pages.ids = resize(pages.ids, pages.count, sizeof *pages.ids);
    for (struct edge *edge = graph->edges; edge < graph->edges + graph->edge_count; edge++)
        *edge = (struct edge){position_of(&pages, edge->source), position_of(&pages, edge->target)};

    pages.keeper = resize(NULL, pages.count, sizeof *pages.keeper);
    pages.link_count = resize(NULL, pages.count, sizeof(double));
    pages.score = resize(NULL, pages.count, sizeof(double));
    pages.share = resize(NULL, pages.count, sizeof(double));
    pages.inflow = resize(NULL, pages.count, sizeof(double));
    return pages;
}

/* Finds each page's keeper and links. Returns the number of pages in the whole graph. */
static int64_t survey(struct pages *pages, const struct graph *graph, int rank)
{
    for (size_t i = 0; i < pages->count; i++) {
        pages->keeper[i] = rank;
        pages->link_count[i] = 0;
    }
    for (size_t i = 0; i < graph->edge_count; i++)
        pages->link_count[graph->edges[i].source]++;
    MPIX_Sparse_allreduce(MPI_IN_PLACE, NULL, 0, pages->keeper, pages->ids, (MPI_Count)pages->count,
                          MPI_INT, MPI_MIN, WORLD);
    MPIX_Sparse_allreduce(MPI_IN_PLACE, NULL, 0, pages->link_count, pages->ids,
                          (MPI_Count)pages->count, MPI_DOUBLE, MPI_SUM, WORLD);
    int64_t total = 0;
    for (size_t i = 0; i < pages->count; i++)
        total += pages->keeper[i] == rank;
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT64_T, MPI_SUM, WORLD);
    return total;
}

/* Moves the scores along this rank's edges. Returns those of its own pages that have no links. */
static double follow_links(struct pages *pages, const struct graph *graph, int rank)
{
    double dangling = 0;
    for (size_t i = 0; i < pages->count; i++) {
        pages->inflow[i] = 0;
        if (pages->link_count[i] > 0)
            pages->share[i] = pages->score[i] / pages->link_count[i];
        else if (pages->keeper[i] == rank)
            dangling += pages->score[i];
    }
    for (size_t i = 0; i < graph->edge_count; i++)
        pages->inflow[graph->edges[i].target] += pages->share[graph->edges[i].source];
    return dangling;
}

/* Returns the number of iterations. */
static int iterate(struct pages *pages, const struct graph *graph, double page_total,
                   double damping, int rank)
{
    MPI_Request sum_inflows;
    MPIX_Sparse_allreduce_init(MPI_IN_PLACE, NULL, 0, pages->inflow, pages->ids,
                               (MPI_Count)pages->count, MPI_DOUBLE, MPI_SUM, WORLD, MPI_INFO_NULL,
                               &sum_inflows);
    for (size_t i = 0; i < pages->count; i++)
        pages->score[i] = 1 / page_total;

    /* Each iteration shrinks the change by the damping at least. Any more than that is rounding. */
    int iterations = 0;
    for (double change = 2; change > TOLERANCE && 2 * pow(damping, iterations) > TOLERANCE;) {
        double dangling = follow_links(pages, graph, rank);
        MPI_Start(&sum_inflows);
        MPI_Allreduce(MPI_IN_PLACE, &dangling, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        MPI_Wait(&sum_inflows, MPI_STATUS_IGNORE);

        double base = (1 - damping + damping * dangling) / page_total;
        change = 0;
        for (size_t i = 0; i < pages->count; i++) {
            double score = base + damping * pages->inflow[i];
            change += pages->keeper[i] == rank ? fabs(score - pages->score[i]) : 0;
            pages->score[i] = score;
        }
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        iterations++;
    }
    MPI_Request_free(&sum_inflows);
    return iterations;
}

struct scores compute_scores(struct graph *graph, double damping)
{
    int rank;
    MPI_Comm_rank(WORLD, &rank);
    struct pages pages = list_pages(graph);
    struct scores scores = {.page_total = survey(&pages, graph, rank)};
    scores.iterations = iterate(&pages, graph, (double)scores.page_total, damping, rank);
    scores.each = resize(NULL, pages.count, sizeof *scores.each);
    for (size_t i = 0; i < pages.count; i++)
        if (pages.keeper[i] == rank)
            scores.each[scores.count++] = (struct score){pages.ids[i], pages.score[i]};
    free(pages.ids);
    free(pages.keeper);
    free(pages.link_count);
    free(pages.score);
    free(pages.share);
    free(pages.inflow);
    return scores;
}
