/* Graph and distributed graph topologies. */
#include "mpi/comm/support.h"
#include "support/random.h"

enum { MAX_GIVEN = 12, MAX_EDGES = MAX_GIVEN * MAX_RANKS };

JOB_TEST(a_graph_keeps_loops_repeats_and_lone_nodes)
{
    const int index[] = {3, 3, 5}, edges[] = {2, 0, 2, 0, 0};
    int counts[2], got_index[3], got[6] = {0, 0, 0, 0, 0, -9};
    MPI_Comm graph;
    MPI_Graph_map(WORLD, 3, index, edges, &counts[0]);
    CHECK_EQUAL(counts[0], rank < 3 ? rank : MPI_UNDEFINED);
    MPI_Graph_create(WORLD, 0, NULL, NULL, 0, &graph);
    CHECK(graph == MPI_COMM_NULL);
    MPI_Graph_create(WORLD, 3, index, edges, 1, &graph);
    if (rank < 3) {
        MPI_Topo_test(graph, &counts[0]);
        CHECK_EQUAL(counts[0], MPI_GRAPH);
        MPI_Graphdims_get(graph, &counts[0], &counts[1]);
        check_ints(counts, (int[]){3, 5}, 2);
        MPI_Graph_get(graph, 3, 6, got_index, got);
        check_ints(got_index, index, 3);
        check_ints(got, (int[]){2, 0, 2, 0, 0, -9}, 6);
        MPI_Graph_neighbors_count(graph, 1, &counts[0]);
        MPI_Graph_neighbors_count(graph, 2, &counts[1]);
        check_ints(counts, (int[]){0, 2}, 2);
        MPI_Graph_neighbors(graph, 2, 6, got);
        MPI_Graph_neighbors(graph, 0, 1, got + 4);
        check_ints(got, (int[]){0, 0, 2, 0, 2, -9}, 6);
    }
    check_and_free(graph, (struct members){rank < 3 ? 3 : 0, {0, 1, 2}});
}

/* The edges that come to a rank, or those that leave it. */
struct side {
    int count, ranks[MAX_EDGES], weights[MAX_EDGES];
};

static void add_edge(struct side *side, int neighbor, int weight)
{
    side->ranks[side->count] = neighbor;
    side->weights[side->count++] = weight;
}

static void check_edges_and_free(MPI_Comm graph, const struct side *in, const struct side *out,
                                 bool is_weighted)
{
    struct side got_in, got_out;
    int kind, has_weights;
    MPI_Topo_test(graph, &kind);
    MPI_Dist_graph_neighbors_count(graph, &got_in.count, &got_out.count, &has_weights);
    check_ints((int[]){kind, got_in.count, got_out.count, has_weights},
               (int[]){MPI_DIST_GRAPH, in->count, out->count, is_weighted}, 4);
    MPI_Dist_graph_neighbors(graph, MAX_EDGES, got_in.ranks, got_in.weights, out->count,
                             got_out.ranks, got_out.weights);
    check_ints(got_in.ranks, in->ranks, in->count);
    check_ints(got_out.ranks, out->ranks, out->count);
    check_ints(got_in.weights, in->weights, is_weighted ? in->count : 0);
    check_ints(got_out.weights, out->weights, is_weighted ? out->count : 0);
    MPI_Comm_free(&graph);
}

/* Ranks name edges between others. Rank 1 names none, and is wrong about the weights. */
JOB_TEST(edges_reach_both_their_ranks_in_the_order_given)
{
    uint64_t seed = 3;
    for (int round = 0; round < 12; round++) {
        struct side in = {0}, out = {0}, given = {0};
        int sources[3] = {0}, degrees[3] = {0};
        for (int giver = 0; giver < size; giver++) {
            for (int i = 0; i < 3 && giver != 1; i++) {
                int source = random_below(&seed, size), degree = random_below(&seed, 4) + (i == 1);
                if (giver == rank) {
                    sources[i] = source;
                    degrees[i] = degree;
                }
                while (degree-- > 0) {
                    int dest = random_below(&seed, size), weight = random_below(&seed, 100);
                    if (giver == rank)
                        add_edge(&given, dest, weight);
                    if (dest == rank)
                        add_edge(&in, source, weight);
                    if (source == rank)
                        add_edge(&out, dest, weight);
                }
            }
        }
        MPI_Comm graph;
        bool is_weighted = round % 3;
        MPI_Dist_graph_create(WORLD, 3, sources, degrees, given.ranks,
                              is_weighted == (rank != 1) ? given.weights : MPI_UNWEIGHTED,
                              MPI_INFO_NULL, 1, &graph);
        check_edges_and_free(graph, &in, &out, is_weighted);
        MPI_Dist_graph_create_adjacent(
            WORLD, in.count, in.ranks, is_weighted ? in.weights : MPI_UNWEIGHTED, out.count,
            out.ranks, is_weighted ? out.weights : MPI_UNWEIGHTED, MPI_INFO_NULL, 1, &graph);
        check_edges_and_free(graph, &in, &out, is_weighted);
    }
}

JOB_TEST(one_rank_may_give_more_edges_than_a_short_message_holds)
{
    enum { COUNT = 20000 };
    static int dests[COUNT], got[COUNT];
    int source = size - 1, degree = COUNT, counts[3];
    for (int i = 0; i < COUNT; i++)
        dests[i] = i % size;
    MPI_Comm graph;
    MPI_Dist_graph_create(WORLD, rank == 0, &source, &degree, dests, MPI_UNWEIGHTED, MPI_INFO_NULL,
                          0, &graph);
    MPI_Dist_graph_neighbors_count(graph, &counts[0], &counts[1], &counts[2]);
    check_ints(counts, (int[]){(COUNT - rank + size - 1) / size, rank == source ? COUNT : 0, 0}, 3);
    MPI_Dist_graph_neighbors(graph, 0, NULL, MPI_UNWEIGHTED, COUNT, got, MPI_UNWEIGHTED);
    check_ints(got, dests, counts[1]);
    check_and_free(graph, every(1, 0));
}

JOB_TEST(a_graph_may_have_no_edges_or_null_neighbors)
{
    const struct side none = {0}, nowhere = {1, {MPI_PROC_NULL}, {4}};
    MPI_Comm graph;
    MPI_Info info = info_with("mpi_assert_no_any_tag", "true");
    MPI_Dist_graph_create(WORLD, 0, NULL, NULL, NULL, MPI_WEIGHTS_EMPTY, info, 0, &graph);
    CHECK(has_assertion(graph, "mpi_assert_no_any_tag"));
    check_edges_and_free(graph, &none, &none, true);
    MPI_Dist_graph_create(WORLD, 0, NULL, NULL, NULL, MPI_UNWEIGHTED, info, 0, &graph);
    check_edges_and_free(graph, &none, &none, false);
    MPI_Dist_graph_create_adjacent(WORLD, 1, nowhere.ranks, nowhere.weights, 0, NULL,
                                   MPI_WEIGHTS_EMPTY, info, 0, &graph);
    check_edges_and_free(graph, &nowhere, &none, true);
    MPI_Info_free(&info);
}

static int give_edge(int dest, const int *weight)
{
    MPI_Comm graph;
    return MPI_Dist_graph_create(WORLD, 1, &rank, (int[]){1}, &dest, weight, MPI_INFO_NULL, 0,
                                 &graph);
}

JOB_TEST(one_ranks_bad_edge_fails_the_call_everywhere)
{
    job_return_errors();
    MPI_Comm graph;
    const int one = 1, minus_one = -1;
    const bool is_bad = rank == 2;
    CHECK_ERROR(give_edge(is_bad ? size : 0, &one), is_bad ? MPI_ERR_RANK : MPI_ERR_ARG,
                is_bad ? "destinations[0]" : "rank 2 gave bad edges");
    CHECK_ERROR(give_edge(0, is_bad ? &minus_one : &one), MPI_ERR_ARG,
                is_bad ? "weights[0] is -1" : "rank 2");
    CHECK_ERROR(give_edge(0, MPI_WEIGHTS_EMPTY), MPI_ERR_ARG, "MPI_WEIGHTS_EMPTY");
    CHECK_ERROR(give_edge(0, is_bad ? MPI_UNWEIGHTED : &one), MPI_ERR_ARG, "rank 2 without");
    CHECK_ERROR(MPI_Dist_graph_create_adjacent(WORLD, 1, &rank, &one, 1, &rank,
                                               is_bad ? MPI_UNWEIGHTED : &one, MPI_INFO_NULL, 0,
                                               &graph),
                MPI_ERR_ARG, is_bad ? "only one of" : "rank 2");
    CHECK_ERROR(MPI_Graph_create(WORLD, 2, (int[]){1, 0}, &one, 0, &graph), MPI_ERR_ARG, "indx[1]");
    CHECK_ERROR(MPI_Graph_create(WORLD, 1, &one, &one, 0, &graph), MPI_ERR_RANK, "edges[0] is 1");
}
