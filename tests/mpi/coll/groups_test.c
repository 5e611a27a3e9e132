/* Collectives between two groups, and among the neighbours of a topology, in each form. */
#include "mpi/coll/manners.h"
#include "mpi/coll/model.h"

enum { ROOM = 4 * MAX_RANKS, UNSET = -1 };

/* The first `first_size` ranks of the world against the others. */
struct sides {
    MPI_Comm comm;
    enum manner manner;
    int rank, size, remote_size, remote_first;
};

static int sent[ROOM], got[ROOM];

/* Element i of what a rank of the world sends. */
static int word(int world_rank, int i)
{
    return 1000 * (world_rank + 1) + i;
}

static void reset(void)
{
    for (int i = 0; i < ROOM; i++) {
        sent[i] = word(rank, i);
        got[i] = UNSET;
    }
}

static int remote_sum(const struct sides *sides, int i)
{
    int sum = 0;
    for (int peer = 0; peer < sides->remote_size; peer++)
        sum += word(sides->remote_first + peer, i);
    return sum;
}

static void on_all_sides(void (*check)(const struct sides *sides))
{
    for (int first_size = 1; first_size < size; first_size++) {
        MPI_Comm half;
        bool is_first = rank < first_size;
        struct sides sides = {.remote_first = is_first ? first_size : 0};
        MPI_Comm_split(WORLD, is_first, 0, &half);
        MPI_Intercomm_create(half, 0, WORLD, sides.remote_first, 0, &sides.comm);
        MPI_Comm_rank(sides.comm, &sides.rank);
        MPI_Comm_size(sides.comm, &sides.size);
        MPI_Comm_remote_size(sides.comm, &sides.remote_size);
        for (sides.manner = 0; sides.manner < MANNER_COUNT; sides.manner++)
            check(&sides);
        MPI_Comm_free(&sides.comm);
        MPI_Comm_free(&half);
    }
}

/* Block p has p % 3 elements, and they lie in reverse. */
static void lay_out(int block_count, int *counts, int *places)
{
    for (int peer = 0; peer < block_count; peer++) {
        counts[peer] = peer % 3;
        places[peer] = 2 * (block_count - 1 - peer);
    }
}

static void check_gathered(const struct sides *sides, const int *counts, const int *places,
                           int first)
{
    for (int peer = 0; peer < sides->remote_size; peer++)
        for (int i = 0; i < 2; i++)
            CHECK_EQUAL(got[(places ? places[peer] : 2 * peer) + i],
                        !counts || i < counts[peer] ? word(sides->remote_first + peer, first + i)
                                                    : UNSET);
    reset();
}

/* What the root's group passes as `root` and as the buffers that MPI ignores. */
static void check_root(const struct sides *sides, int world_root)
{
    int remote_root = world_root - sides->remote_first, counts[MAX_RANKS], places[MAX_RANKS];
    bool is_root = rank == world_root,
         is_far = remote_root >= 0 && remote_root < sides->remote_size;
    int root = is_far ? remote_root : is_root ? MPI_ROOT : MPI_PROC_NULL;
    int *root_out = is_root ? sent : NULL, *root_in = is_root ? got : NULL;
    int *far_out = is_far ? sent : NULL, *far_in = is_far ? got : NULL;
    enum manner manner = sides->manner;
    MPI_Comm comm = sides->comm;
    lay_out(sides->remote_size, counts, places);

    reset();
    COLLECTIVE(manner, bcast, Bcast, is_root ? sent : far_in, 2, MPI_INT, root, comm);
    CHECK_EQUAL(got[1], is_far ? word(world_root, 1) : UNSET);
    COLLECTIVE(manner, scatter, Scatter, root_out, 2, MPI_INT, far_in, 2, MPI_INT, root, comm);
    CHECK_EQUAL(got[1], is_far ? word(world_root, 2 * sides->rank + 1) : UNSET);
    reset();
    COLLECTIVE(manner, scatterv, Scatterv, root_out, counts, places, MPI_INT, far_in,
               sides->rank % 3, MPI_INT, root, comm);
    CHECK_EQUAL(got[0], is_far && sides->rank % 3
                            ? word(world_root, 2 * (sides->size - 1 - sides->rank))
                            : UNSET);
    reset();
    COLLECTIVE(manner, gather, Gather, far_out, 2, MPI_INT, root_in, 2, MPI_INT, root, comm);
    if (is_root)
        check_gathered(sides, NULL, NULL, 0);
    COLLECTIVE(manner, gatherv, Gatherv, far_out, sides->rank % 3, MPI_INT, root_in, counts, places,
               MPI_INT, root, comm);
    if (is_root)
        check_gathered(sides, counts, places, 0);
    COLLECTIVE(manner, reduce, Reduce, far_out, root_in, 2, MPI_INT, MPI_SUM, root, comm);
    CHECK_EQUAL(got[1], is_root ? remote_sum(sides, 1) : UNSET);
}

static void check_every_root(const struct sides *sides)
{
    for (int world_root = 0; world_root < size; world_root++)
        check_root(sides, world_root);
}

JOB_TEST(rooted_collectives_cross_between_groups)
{
    on_all_sides(check_every_root);
}

/* mpi4py relies on it: such a rank has no buffer to take a datatype from. */
static void check_idle_ranks(const struct sides *sides)
{
    enum manner manner = sides->manner;
    MPI_Comm comm = sides->comm;
    bool is_far = sides->remote_first == 0;
    reset();
    if (is_far || rank == 0) {
        COLLECTIVE(manner, reduce, Reduce, sent, got, 2, MPI_INT, MPI_SUM, is_far ? 0 : MPI_ROOT,
                   comm);
    } else {
        COLLECTIVE(manner, reduce, Reduce, NULL, NULL, -1, MPI_DATATYPE_NULL, MPI_OP_NULL,
                   MPI_PROC_NULL, comm);
    }
    CHECK_EQUAL(got[1], rank == 0 ? remote_sum(sides, 1) : UNSET);
}

JOB_TEST(beside_the_root_of_a_reduction_no_other_argument_counts)
{
    on_all_sides(check_idle_ranks);
}

static void check_exchanges(const struct sides *sides)
{
    int counts[MAX_RANKS], places[MAX_RANKS], own_counts[MAX_RANKS], zeros[MAX_RANKS] = {0};
    int byte_places[MAX_RANKS];
    MPI_Datatype types[MAX_RANKS];
    enum manner manner = sides->manner;
    MPI_Comm comm = sides->comm;
    lay_out(sides->remote_size, counts, places);
    for (int peer = 0; peer < sides->remote_size; peer++) {
        own_counts[peer] = sides->rank % 3;
        byte_places[peer] = places[peer] * (int)sizeof(int);
        types[peer] = MPI_INT;
    }
    reset();
    COLLECTIVE(manner, barrier, Barrier, comm);
    COLLECTIVE(manner, allgather, Allgather, sent, 2, MPI_INT, got, 2, MPI_INT, comm);
    check_gathered(sides, NULL, NULL, 0);
    COLLECTIVE(manner, allgatherv, Allgatherv, sent, sides->rank % 3, MPI_INT, got, counts, places,
               MPI_INT, comm);
    check_gathered(sides, counts, places, 0);
    COLLECTIVE(manner, alltoall, Alltoall, sent, 2, MPI_INT, got, 2, MPI_INT, comm);
    check_gathered(sides, NULL, NULL, 2 * sides->rank);
    COLLECTIVE(manner, alltoallv, Alltoallv, sent, own_counts, zeros, MPI_INT, got, counts, places,
               MPI_INT, comm);
    check_gathered(sides, counts, places, 0);
    COLLECTIVE(manner, alltoallw, Alltoallw, sent, own_counts, zeros, types, got, counts,
               byte_places, types, comm);
    check_gathered(sides, counts, places, 0);
}

JOB_TEST(each_group_gets_the_others_blocks)
{
    on_all_sides(check_exchanges);
}

static void check_reductions(const struct sides *sides)
{
    int counts[MAX_RANKS] = {0}, each = sides->remote_size;
    reset();
    COLLECTIVE(sides->manner, allreduce, Allreduce, sent, got, 3, MPI_INT, MPI_SUM, sides->comm);
    CHECK_EQUAL(got[2], remote_sum(sides, 2));
    COLLECTIVE(sides->manner, reduce_scatter_block, Reduce_scatter_block, sent, got, each, MPI_INT,
               MPI_SUM, sides->comm);
    CHECK_EQUAL(got[each - 1], remote_sum(sides, sides->rank * each + each - 1));
    reset();
    counts[sides->size - 1] = 5;
    COLLECTIVE(sides->manner, reduce_scatter, Reduce_scatter, sent, got, counts, MPI_INT, MPI_SUM,
               sides->comm);
    CHECK_EQUAL(got[4], counts[sides->rank] ? remote_sum(sides, 4) : UNSET);
}

JOB_TEST(each_group_gets_the_others_sums)
{
    on_all_sides(check_reductions);
}

static void check_refusals(const struct sides *sides)
{
    MPI_Comm comm = sides->comm;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    CHECK_ERROR(MPI_Scan(sent, got, 1, MPI_INT, MPI_SUM, comm), MPI_ERR_COMM, "intercommunicator");
    CHECK_ERROR(MPI_Allreduce(MPI_IN_PLACE, got, 1, MPI_INT, MPI_SUM, comm), MPI_ERR_BUFFER,
                "MPI_IN_PLACE");
    CHECK_ERROR(MPI_Bcast(got, 1, MPI_INT, sides->remote_size, comm), MPI_ERR_ROOT, "root");
}

JOB_TEST(what_two_groups_cannot_do_is_refused)
{
    on_all_sides(check_refusals);
    job_return_errors();
    CHECK_ERROR(MPI_Bcast(got, 1, MPI_INT, MPI_ROOT, WORLD), MPI_ERR_ROOT, "root");
    CHECK_ERROR(MPI_Neighbor_allgather(sent, 1, MPI_INT, got, 1, MPI_INT, WORLD), MPI_ERR_TOPOLOGY,
                "no topology");
}

/* Along the second dimension a rank is both its own neighbours, and on two ranks the first is
 * alike: what is sent downwards must still arrive from above. */
JOB_TEST(a_grid_pairs_opposite_directions)
{
    for (int is_periodic = 0; is_periodic <= 1; is_periodic++) {
        MPI_Comm grid;
        int neighbors[4];
        MPI_Cart_create(WORLD, 2, (int[]){size, 1}, (int[]){is_periodic, 1}, 0, &grid);
        MPI_Cart_shift(grid, 0, 1, &neighbors[0], &neighbors[1]);
        MPI_Cart_shift(grid, 1, 1, &neighbors[2], &neighbors[3]);
        for (enum manner manner = 0; manner < MANNER_COUNT; manner++) {
            reset();
            COLLECTIVE(manner, neighbor_alltoall, Neighbor_alltoall, sent, 1, MPI_INT, got, 1,
                       MPI_INT, grid);
            COLLECTIVE(manner, neighbor_allgather, Neighbor_allgather, sent, 1, MPI_INT, got + 4, 1,
                       MPI_INT, grid);
            for (int i = 0; i < 4; i++) {
                CHECK_EQUAL(got[i],
                            neighbors[i] == MPI_PROC_NULL ? UNSET : word(neighbors[i], i ^ 1));
                CHECK_EQUAL(got[4 + i],
                            neighbors[i] == MPI_PROC_NULL ? UNSET : word(neighbors[i], 0));
            }
        }
        MPI_Comm_free(&grid);
    }
}

/* Each rank has two edges to every higher one, so the first has no sources and the last no
 * destinations. */
JOB_TEST(a_graph_keeps_the_order_of_its_edges)
{
    int sources[2 * MAX_RANKS], dests[2 * MAX_RANKS], ones[2 * MAX_RANKS], places[2 * MAX_RANKS];
    MPI_Aint byte_places[2 * MAX_RANKS];
    MPI_Datatype types[2 * MAX_RANKS];
    for (int i = 0; i < 2 * size; i++) {
        sources[i] = i / 2;
        dests[i] = rank + 1 + i / 2;
        ones[i] = 1;
        places[i] = i ^ 1;
        byte_places[i] = places[i] * (MPI_Aint)sizeof(int);
        types[i] = MPI_INT;
    }
    MPI_Comm graph;
    MPI_Dist_graph_create_adjacent(WORLD, 2 * rank, sources, ones, 2 * (size - 1 - rank), dests,
                                   ones, MPI_INFO_NULL, 0, &graph);
    for (enum manner manner = 0; manner < MANNER_COUNT; manner++) {
        int by_v[2 * MAX_RANKS], by_w[2 * MAX_RANKS];
        reset();
        COLLECTIVE(manner, neighbor_allgatherv, Neighbor_allgatherv, sent, 1, MPI_INT, got, ones,
                   places, MPI_INT, graph);
        COLLECTIVE(manner, neighbor_alltoallv, Neighbor_alltoallv, sent, ones, places, MPI_INT,
                   by_v, ones, places, MPI_INT, graph);
        COLLECTIVE(manner, neighbor_alltoallw, Neighbor_alltoallw, sent, ones, byte_places, types,
                   by_w, ones, byte_places, types, graph);
        for (int i = 0; i < 2 * rank; i++) {
            CHECK_EQUAL(got[i], word(i / 2, 0));
            CHECK_EQUAL(by_v[i], word(i / 2, 2 * (rank - i / 2 - 1) + i % 2));
            CHECK_EQUAL(by_w[i], by_v[i]);
        }
    }
    MPI_Comm_free(&graph);
}
