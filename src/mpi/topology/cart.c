#include "mpi/topology/cart.h"

#include "mpi/coll/agreement.h"
#include "mpi/comm/comm.h"
#include "mpi/construct/create.h"

/* Where a coordinate falls in one dimension, or SL_PROC_NULL. */
static int wrap(const struct sl_grid *grid, int dimension, int64_t coordinate)
{
    int extent = grid->extents[dimension];
    if (grid->periods[dimension])
        return (int)((coordinate % extent + extent) % extent);
    return coordinate >= 0 && coordinate < extent ? (int)coordinate : SL_PROC_NULL;
}

static int coordinate_of(const struct sl_grid *grid, int dimension, int rank)
{
    return rank / grid->strides[dimension] % grid->extents[dimension];
}

static int shifted(const struct sl_grid *grid, int rank, int dimension, int64_t distance)
{
    int from = coordinate_of(grid, dimension, rank), to = wrap(grid, dimension, from + distance);
    return to == SL_PROC_NULL ? SL_PROC_NULL : rank + (to - from) * grid->strides[dimension];
}

/* Gives the communicator a grid of those dimensions that are kept; NULL keeps all. */
static void lay_grid(struct sl_comm *comm, int count, const int *extents, const int *periods,
                     const int *is_kept)
{
    struct sl_topology *topology = sl_topology_new(SL_CART, 5 * (size_t)count);
    struct sl_grid *grid = &topology->grid;
    grid->extents = sl_topology_take(topology, count, NULL);
    grid->periods = sl_topology_take(topology, count, NULL);
    grid->strides = sl_topology_take(topology, count, NULL);
    topology->sources = topology->dests = sl_topology_take(topology, 2 * count, NULL);
    for (int old = 0, stride = comm->size; old < count; old++) {
        if (is_kept && !is_kept[old])
            continue;
        int dimension = grid->dimension_count++;
        stride /= extents[old];
        grid->extents[dimension] = extents[old];
        grid->periods[dimension] = periods[old] != 0;
        grid->strides[dimension] = stride;
        topology->sources[topology->source_count++] = shifted(grid, comm->rank, dimension, -1);
        topology->sources[topology->source_count++] = shifted(grid, comm->rank, dimension, 1);
    }
    topology->dest_count = topology->source_count;
    comm->topology = topology;
}

static sl_status count_nodes(const struct sl_comm *comm, int dimension_count, const int *extents,
                             int *node_count)
{
    *node_count = 1;
    for (int i = 0; i < dimension_count; i++) {
        if (extents[i] < 1)
            return sl_fail(SL_ERR_DIMS, "dims[%d] is %d, but must be at least 1", i, extents[i]);
        if (extents[i] > comm->size / *node_count)
            return sl_fail(SL_ERR_ARG, "the grid has more nodes than the communicator's %d ranks",
                           comm->size);
        *node_count *= extents[i];
    }
    return SL_OK;
}

sl_status sl_cart_create(struct sl_comm *comm, int dimension_count, const int *extents,
                         const int *periods, struct sl_comm **result)
{
    int node_count;
    sl_status status = count_nodes(comm, dimension_count, extents, &node_count);
    struct sl_agreed_terms terms = {
        .each = {
            {"ndims", .number = dimension_count},
            {"array of dims", .numbers = extents, .count = dimension_count},
            {"array of periods", .numbers = periods, .count = dimension_count, .are_flags = true}}};
    if (status == SL_OK)
        status = sl_check_terms(comm, SL_FORM_CART_CREATE, &terms);
    if (status != SL_OK)
        return status;
    sl_declare(comm, SL_FORM_CART_CREATE);
    status = sl_comm_of_first(comm, node_count, result);
    if (status == SL_OK && *result)
        lay_grid(*result, dimension_count, extents, periods, NULL);
    return status;
}

sl_status sl_cart_map(struct sl_comm *comm, int dimension_count, const int *extents,
                      const int *periods SL_UNUSED, int *rank)
{
    int node_count;
    sl_status status = count_nodes(comm, dimension_count, extents, &node_count);
    if (status == SL_OK)
        *rank = comm->rank < node_count ? comm->rank : SL_UNDEFINED;
    return status;
}

sl_status sl_cart_sub(struct sl_comm *comm, const int *is_kept, struct sl_comm **result)
{
    const struct sl_grid *grid = &comm->topology->grid;
    int origin = comm->rank;
    for (int i = 0; i < grid->dimension_count; i++)
        if (is_kept[i])
            origin -= coordinate_of(grid, i, comm->rank) * grid->strides[i];
    struct sl_agreed_terms terms = {.each = {{"array of remain_dims", .numbers = is_kept,
                                              .count = grid->dimension_count, .are_flags = true}}};
    sl_status status = sl_check_terms(comm, SL_FORM_CART_SUB, &terms);
    if (status != SL_OK)
        return status;
    sl_declare(comm, SL_FORM_CART_SUB);
    status = sl_comm_split(comm, origin, 0, result);
    if (status == SL_OK)
        lay_grid(*result, grid->dimension_count, grid->extents, grid->periods, is_kept);
    return status;
}

sl_status sl_cartdim_get(struct sl_comm *comm, int *dimension_count)
{
    *dimension_count = comm->topology->grid.dimension_count;
    return SL_OK;
}

sl_status sl_cart_coords(struct sl_comm *comm, int rank, int room, int *coordinates)
{
    const struct sl_grid *grid = &comm->topology->grid;
    if (room < grid->dimension_count)
        return sl_fail(SL_ERR_ARG, "maxdims is %d, but the grid has %d dimensions", room,
                       grid->dimension_count);
    for (int i = 0; i < grid->dimension_count; i++)
        coordinates[i] = coordinate_of(grid, i, rank);
    return SL_OK;
}

sl_status sl_cart_get(struct sl_comm *comm, int room, int *extents, int *periods, int *coordinates)
{
    const struct sl_grid *grid = &comm->topology->grid;
    sl_status status = sl_cart_coords(comm, comm->rank, room, coordinates);
    if (status != SL_OK)
        return status;
    sl_copy_ints(extents, grid->extents, grid->dimension_count);
    sl_copy_ints(periods, grid->periods, grid->dimension_count);
    return SL_OK;
}

sl_status sl_cart_rank(struct sl_comm *comm, const int *coordinates, int *rank)
{
    const struct sl_grid *grid = &comm->topology->grid;
    int sum = 0;
    for (int i = 0; i < grid->dimension_count; i++) {
        int coordinate = wrap(grid, i, coordinates[i]);
        if (coordinate == SL_PROC_NULL)
            return sl_fail(SL_ERR_ARG,
                           "coords[%d] is %d, but that dimension runs from 0 to %d and is not "
                           "periodic",
                           i, coordinates[i], grid->extents[i] - 1);
        sum += coordinate * grid->strides[i];
    }
    *rank = sum;
    return SL_OK;
}

sl_status sl_cart_shift(struct sl_comm *comm, int dimension, int distance, int *source, int *dest)
{
    const struct sl_grid *grid = &comm->topology->grid;
    if (dimension >= grid->dimension_count)
        return sl_fail(SL_ERR_ARG, "direction is %d, but the grid has %d dimensions", dimension,
                       grid->dimension_count);
    *source = shifted(grid, comm->rank, dimension, -(int64_t)distance);
    *dest = shifted(grid, comm->rank, dimension, distance);
    return SL_OK;
}
