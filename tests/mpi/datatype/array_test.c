/* Subarrays and distributed arrays against arithmetic on the indices of every cell. */
#include "mpi/datatype/type_calls.h"
#include "support/random.h"
#include "support/unit.h"

enum {
    TRIALS = 1000,
    MAX_DIMENSIONS = 3,
    MAX_SIZE = 11,
    MAX_CELLS = MAX_SIZE * MAX_SIZE * MAX_SIZE
};

#define INT (&sl_predefined_datatypes[SL_TYPE_INT])

struct array {
    int dimensions;
    enum sl_order order;
    sl_count sizes[MAX_DIMENSIONS];
    bool picked[MAX_DIMENSIONS][MAX_SIZE];
};

static struct array random_array(uint64_t *seed)
{
    struct array array = {.dimensions = 1 + random_below(seed, MAX_DIMENSIONS)};
    array.order = random_below(seed, 2) ? SL_ORDER_C : SL_ORDER_FORTRAN;
    for (int d = 0; d < array.dimensions; d++)
        array.sizes[d] = 1 + random_below(seed, MAX_SIZE);
    return array;
}

static bool is_picked(const struct array *array, sl_count cell)
{
    for (int step = 0; step < array->dimensions; step++) {
        int d = array->order == SL_ORDER_FORTRAN ? step : array->dimensions - 1 - step;
        if (!array->picked[d][cell % array->sizes[d]])
            return false;
        cell /= array->sizes[d];
    }
    return true;
}

/* The type spans the whole array, and packs the picked cells in the order of memory. */
static void check_and_free(const struct array *array, struct sl_datatype *type)
{
    int cells[MAX_CELLS], packed[MAX_CELLS], wanted[MAX_CELLS];
    sl_count cell_count = 1, picked = 0;
    for (int d = 0; d < array->dimensions; d++)
        cell_count *= array->sizes[d];
    for (int cell = 0; cell < cell_count; cell++) {
        cells[cell] = cell;
        if (is_picked(array, cell))
            wanted[picked++] = cell;
    }
    assert_int_equal(type->lb, 0);
    assert_int_equal(type->extent, cell_count * sizeof(int));
    assert_int_equal(type->size, picked * sizeof(int));
    sl_datatype_pack(type, cells, 0, packed, type->size);
    assert_memory_equal(packed, wanted, type->size);
    assert_int_equal(sl_type_free(&type), SL_OK);
}

UNIT_TEST(a_subarray_is_a_box_of_cells)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct array array = random_array(&seed);
        sl_count subsizes[MAX_DIMENSIONS], starts[MAX_DIMENSIONS];
        for (int d = 0; d < array.dimensions; d++) {
            subsizes[d] = random_below(&seed, (int)array.sizes[d] + 1);
            starts[d] = random_below(&seed, (int)(array.sizes[d] - subsizes[d]) + 1);
            for (sl_count i = 0; i < subsizes[d]; i++)
                array.picked[d][starts[d] + i] = true;
        }
        struct sl_datatype *type;
        assert_int_equal(sl_type_create_subarray(array.dimensions, array.sizes, subsizes, starts,
                                                 array.order, INT, &type),
                         SL_OK);
        check_and_free(&array, type);
    }
}

/* Chooses the argument of a distribution, and returns the length of block that it means. */
static int random_block(uint64_t *seed, enum sl_distribution distribution, int size, int processes,
                        int *argument)
{
    int usual = distribution == SL_DISTRIBUTE_CYCLIC ? 1 : (size + processes - 1) / processes;
    int extra = random_below(seed, 4) - 1;
    *argument = extra < 0 ? SL_DISTRIBUTE_DFLT_DARG : usual + extra;
    return distribution == SL_DISTRIBUTE_NONE ? size : usual + SL_MAX(extra, 0);
}

UNIT_TEST(a_darray_holds_the_cells_dealt_to_its_rank)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < TRIALS; trial++) {
        struct array array = random_array(&seed);
        enum sl_distribution distributions[MAX_DIMENSIONS];
        int arguments[MAX_DIMENSIONS], grid[MAX_DIMENSIONS], size = 1, rank = 0;
        for (int d = 0; d < array.dimensions; d++) {
            distributions[d] = random_below(&seed, 3);
            grid[d] = distributions[d] == SL_DISTRIBUTE_NONE ? 1 : 1 + random_below(&seed, 4);
            int process = random_below(&seed, grid[d]);
            int block =
                random_block(&seed, distributions[d], (int)array.sizes[d], grid[d], &arguments[d]);
            for (int i = 0; i < array.sizes[d]; i++)
                array.picked[d][i] = i / block % grid[d] == process;
            size *= grid[d];
            rank = rank * grid[d] + process;
        }
        struct sl_datatype *type;
        assert_int_equal(sl_type_create_darray(size, rank, array.dimensions, array.sizes,
                                               distributions, arguments, grid, array.order, INT,
                                               &type),
                         SL_OK);
        check_and_free(&array, type);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_subarray_is_a_box_of_cells),
        cmocka_unit_test(a_darray_holds_the_cells_dealt_to_its_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
