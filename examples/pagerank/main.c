/* Ranks the pages of a graph with the sparse allreduce, and prints the best.
 *
 *     mpicc -O2 *.c -o pagerank -lm && mpiexec -n 4 ./pagerank web-Google.txt */
#include "scores.h"

#include <getopt.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdlib.h>

static const char USAGE[] =
    "Usage: pagerank [OPTION...] FILE\n"
    "       pagerank [OPTION...] --rmat SCALE\n\n"
    "FILE has an edge on each line, as two page numbers; - is the standard input.\n\n"
    "  --rmat SCALE  make a power-law graph of up to 2^SCALE pages, from 1 to 36\n"
    "  --top COUNT   print so many pages (10)\n"
    "  --damping D   the chance of following a link, from 0 to 0.99 (0.85)\n\n"
    "Example: mpiexec -n 4 ./pagerank --rmat 18 --top 5\n";

enum { BAD_USAGE = 2 };

struct options {
    const char *path;
    double scale, top, damping;
    bool wants_help;
};

static int rank, size;

static bool read_number(const char *name, double least, double most, bool is_whole, double *number)
{
    char *end;
    *number = strtod(optarg, &end);
    if (end > optarg && !*end && *number >= least && *number <= most &&
        (!is_whole || *number == (double)(int64_t)*number))
        return true;
    if (rank == 0)
        fprintf(stderr, "pagerank: %s takes a %snumber from %.10g to %.10g, not '%s'\n", name,
                is_whole ? "whole " : "", least, most, optarg);
    return false;
}

static bool read_options(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {{"rmat", required_argument, NULL, 'r'},
                                          {"top", required_argument, NULL, 't'},
                                          {"damping", required_argument, NULL, 'd'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    opterr = rank == 0;
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        options->wants_help |= letter == 'h';
        if (letter == '?' ||
            (letter == 'r' && !read_number("--rmat", 1, 36, true, &options->scale)) ||
            (letter == 't' && !read_number("--top", 0, 1e9, true, &options->top)) ||
            (letter == 'd' && !read_number("--damping", 0, 0.99, false, &options->damping)))
            return false;
    }
    options->path = argv[optind];
    bool has_one_graph = argc - optind == (options->scale == 0);
    if (rank == 0 && (options->wants_help || !has_one_graph))
        fputs(USAGE, options->wants_help ? stdout : stderr);
    return options->wants_help || has_one_graph;
}

static int best_first(const void *a, const void *b)
{
    const struct score *x = a, *y = b;
    if (x->value != y->value)
        return x->value > y->value ? -1 : 1;
    return (x->page > y->page) - (x->page < y->page);
}

static void keep_best(struct scores *scores, size_t most)
{
    qsort(scores->each, scores->count, sizeof *scores->each, best_first);
    scores->count = scores->count < most ? scores->count : most;
}

/* The lists merge up a binary tree, and rank 0 is left with the best of all. */
static void gather_best(struct scores *scores, size_t most)
{
    keep_best(scores, most);
    for (int step = 1; step < size; step *= 2) {
        if (rank & step) {
            MPI_Send_c(scores->each, (MPI_Count)scores->count * sizeof *scores->each, MPI_BYTE,
                       rank - step, 0, MPI_COMM_WORLD);
            return;
        }
        if (rank + step < size) {
            MPI_Status status;
            MPI_Count bytes;
            MPI_Probe(rank + step, 0, MPI_COMM_WORLD, &status);
            MPI_Get_count_c(&status, MPI_BYTE, &bytes);
            size_t count = scores->count + (size_t)bytes / sizeof *scores->each;
            scores->each = resize(scores->each, count, sizeof *scores->each);
            MPI_Recv_c(scores->each + scores->count, bytes, MPI_BYTE, rank + step, 0,
                       MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            scores->count = count;
            keep_best(scores, most);
        }
    }
}

static int run(const struct options *options)
{
    struct graph graph;
    if (!options->path)
        graph = make_rmat_graph((int)options->scale);
    else if (!read_graph(options->path, &graph))
        return EXIT_FAILURE;
    int64_t edge_total = (int64_t)graph.edge_count;
    MPI_Allreduce(MPI_IN_PLACE, &edge_total, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);

    struct scores scores = compute_scores(&graph, options->damping);
    gather_best(&scores, (size_t)options->top);
    if (rank == 0) {
        printf("# %" PRId64 " pages, %" PRId64 " links, %d iterations\n", scores.page_total,
               edge_total, scores.iterations);
        for (size_t i = 0; i < scores.count; i++)
            printf("%" PRId64 "\t%.11e\n", scores.each[i].page, scores.each[i].value);
    }
    free(scores.each);
    free(graph.edges);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    struct options options = {.top = 10, .damping = 0.85};
    int status = BAD_USAGE;
    if (read_options(argc, argv, &options))
        status = options.wants_help ? EXIT_SUCCESS : run(&options);
    MPI_Finalize();
    /* Only the rank that has said why reports a failure. */
    return rank == 0 ? status : EXIT_SUCCESS;
}
