/* Cartesian topologies, and the choice of their shape. */
#include "mpi/comm/support.h"

#include <limits.h>
#include <string.h>

enum { MAX_DIMS = 5 };

/* Of two shapes in falling order, by the documented rule. */
static bool is_better(const int *shape, const int *other, int count)
{
    int last = count - 1, excess = (shape[0] - shape[last]) - (other[0] - other[last]);
    while (last > 0 && shape[last] == other[last])
        last--;
    return excess != 0 ? excess < 0 : shape[last] > other[last];
}

/* Checks that no way to finish `trial` is better than `chosen`. */
static void check_best(const int *chosen, int *trial, int count, int depth, int rest)
{
    if (depth == count) {
        CHECK(rest != 1 || !is_better(trial, chosen, count));
        return;
    }
    for (int factor = 1; factor <= rest && (depth == 0 || factor <= trial[depth - 1]); factor++) {
        trial[depth] = factor;
        if (rest % factor == 0)
            check_best(chosen, trial, count, depth + 1, rest / factor);
    }
}

JOB_TEST(no_shape_is_better_than_the_one_chosen)
{
    for (int nodes = 1 + rank; nodes <= 1000; nodes += size) {
        for (int count = 1; count <= MAX_DIMS; count++) {
            int dims[MAX_DIMS] = {0}, trial[MAX_DIMS] = {0}, product = 1;
            MPI_Dims_create(nodes, count, dims);
            for (int i = 0; i < count; i++) {
                CHECK(i == 0 || dims[i] <= dims[i - 1]);
                product *= dims[i];
            }
            CHECK_EQUAL(product, nodes);
            check_best(dims, trial, count, 0, nodes);
        }
    }
}

JOB_TEST(shapes_keep_given_extents_and_reach_the_limits_of_int)
{
    static const struct {
        int nodes, count, given[MAX_DIMS], expected[MAX_DIMS];
    } shapes[] = {
        {5040, 3, {0}, {21, 16, 15}},
        {98784, 5, {0}, {14, 14, 9, 8, 7}},
        {360, 4, {0, 2, 0, 1}, {15, 2, 12, 1}},
        {6, 2, {2, 3}, {2, 3}},
        {INT_MAX, 1, {0}, {INT_MAX}},
        {INT_MAX, 3, {0}, {INT_MAX, 1, 1}},
        {46337 * 46337, 2, {0}, {46337, 46337}},
        {2095133040, 2, {0}, {46189, 45360}},
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        int dims[MAX_DIMS];
        memcpy(dims, shapes[i].given, sizeof dims);
        MPI_Dims_create(shapes[i].nodes, shapes[i].count, dims);
        check_ints(dims, shapes[i].expected, shapes[i].count);
    }
    int many[40] = {0};
    MPI_Dims_create(1 << 30, 40, many);
    for (int i = 0; i < 40; i++)
        CHECK_EQUAL(many[i], i < 30 ? 2 : 1);
}

static void check_shift(MPI_Comm grid, int dimension, int distance, int source, int dest)
{
    int got[2];
    MPI_Cart_shift(grid, dimension, distance, &got[0], &got[1]);
    check_ints(got, (int[]){source, dest}, 2);
}

/* Two rows that end, of columns that go round, with a flat dimension between. */
JOB_TEST(a_grid_places_ranks_in_row_major_order)
{
    const int width = size / 2, dims[] = {2, 1, width}, periods[] = {0, 0, 7};
    int row = rank / width, column = rank % width, got[3][4], number;
    MPI_Comm grid, line;
    MPI_Cart_map(WORLD, 3, dims, periods, &number);
    CHECK_EQUAL(number, row < 2 ? rank : MPI_UNDEFINED);
    MPI_Cart_create(WORLD, 3, dims, periods, 1, &grid);
    CHECK_EQUAL(grid == MPI_COMM_NULL, row >= 2);
    if (grid == MPI_COMM_NULL)
        return;
    MPI_Topo_test(grid, &number);
    CHECK_EQUAL(number, MPI_CART);
    MPI_Cart_get(grid, 4, got[0], got[1], got[2]);
    check_ints(got[0], dims, 3);
    check_ints(got[1], (int[]){0, 0, 1}, 3);
    check_ints(got[2], (int[]){row, 0, column}, 3);
    MPI_Cart_coords(grid, width + 1, 3, got[0]);
    check_ints(got[0], (int[]){1, 0, 1}, 3);
    MPI_Cart_rank(grid, (int[]){row, 0, column - 3 * width}, &number);
    CHECK_EQUAL(number, rank);
    check_shift(grid, 0, 1, row ? column : MPI_PROC_NULL, row ? MPI_PROC_NULL : rank + width);
    check_shift(grid, 1, INT_MIN, MPI_PROC_NULL, MPI_PROC_NULL);
    int far = INT_MAX % width;
    check_shift(grid, 2, INT_MAX, row * width + (column + width - far) % width,
                row * width + (column + far) % width);

    MPI_Cart_sub(grid, (int[]){1, 1, 0}, &line);
    MPI_Cart_get(line, 2, got[0], got[1], got[2]);
    check_ints(got[0], dims, 2);
    check_ints(got[2], (int[]){row, 0}, 2);
    check_and_free(line, (struct members){2, {column, column + width}});
    MPI_Cart_sub(grid, (int[]){0, 0, 1}, &line);
    check_shift(line, 0, -1, (column + 1) % width, (column + width - 1) % width);
    MPI_Comm_free(&line);
    MPI_Cart_sub(grid, (int[]){0, 0, 0}, &line);
    MPI_Cartdim_get(line, &number);
    CHECK_EQUAL(number, 0);
    check_and_free(line, every(size, rank));
    MPI_Comm_free(&grid);
}

JOB_TEST(bad_grids_are_named)
{
    job_return_errors();
    MPI_Comm grid = WORLD, plain;
    int number, periods[2] = {0};
    CHECK_ERROR(MPI_Dims_create(0, 1, periods), MPI_ERR_ARG, "nnodes is 0");
    CHECK_ERROR(MPI_Dims_create(6, -1, periods), MPI_ERR_DIMS, "ndims");
    CHECK_ERROR(MPI_Dims_create(6, 2, (int[]){0, -1}), MPI_ERR_DIMS, "dims[1] is -1");
    CHECK_ERROR(MPI_Dims_create(6, 2, (int[]){0, 4}), MPI_ERR_DIMS, "no multiple");
    CHECK_ERROR(MPI_Dims_create(6, 2, (int[]){1, 3}), MPI_ERR_DIMS, "3 nodes instead of 6");
    CHECK_ERROR(MPI_Cart_create(WORLD, 2, (int[]){1, 0}, periods, 0, &grid), MPI_ERR_DIMS, "[1]");
    CHECK(grid == MPI_COMM_NULL);
    CHECK_ERROR(MPI_Cart_create(WORLD, 2, (int[]){4, 1 << 30}, periods, 0, &grid), MPI_ERR_ARG,
                "more nodes");

    MPI_Cart_create(WORLD, 1, &size, periods, 0, &grid);
    CHECK_ERROR(MPI_Cart_rank(grid, &size, &number), MPI_ERR_ARG, "not periodic");
    CHECK_ERROR(MPI_Cart_rank(grid, NULL, &number), MPI_ERR_ARG, "coords is NULL");
    CHECK_ERROR(MPI_Cart_coords(grid, size, 1, periods), MPI_ERR_RANK, "rank");
    CHECK_ERROR(MPI_Cart_coords(grid, 0, 0, periods), MPI_ERR_ARG, "maxdims is 0");
    CHECK_ERROR(MPI_Graph_neighbors_count(grid, 0, &number), MPI_ERR_TOPOLOGY, "has a Cartesian");
    MPI_Comm_split(grid, 0, 0, &plain);
    MPI_Topo_test(plain, &number);
    CHECK_EQUAL(number, MPI_UNDEFINED);
    CHECK_ERROR(MPI_Cartdim_get(plain, &number), MPI_ERR_TOPOLOGY, "has no topology");
    MPI_Comm_free(&plain);
    MPI_Comm_free(&grid);
}
