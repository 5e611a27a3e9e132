#include "tiles.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int min(int a, int b)
{
    return a < b ? a : b;
}

static int max(int a, int b)
{
    return a > b ? a : b;
}

void *resize(void *memory, size_t count, size_t each_bytes)
{
    void *resized = realloc(memory, count > 0 ? count * each_bytes : 1);
    if (!resized) {
        fprintf(stderr, "sift: cannot allocate %zu bytes\n", count * each_bytes);
        exit(EXIT_FAILURE);
    }
    return resized;
}

struct area overlap(struct area a, struct area b)
{
    struct area both = {max(a.left, b.left), max(a.top, b.top), min(a.right, b.right),
                        min(a.bottom, b.bottom)};
    return width_of(both) > 0 && height_of(both) > 0 ? both : (struct area){0};
}

static int cut(int length, int part, int parts)
{
    return (int)((int64_t)length * part / parts);
}

struct area share_of(struct area image, enum split split, int least_side)
{
    int rank, size, grid[2] = {0, split == SPLIT_ROWS ? 1 : 0};
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 2, grid);
    /* The greater number of blocks goes along the longer side. */
    int is_turned = split == SPLIT_BLOCKS && image.right > image.bottom;
    int rows = min(grid[is_turned], max(image.bottom / least_side, 1));
    int columns = min(grid[!is_turned], max(image.right / least_side, 1));
    if (rank >= rows * columns)
        return (struct area){0};
    int row = rank / columns, column = rank % columns;
    return (struct area){cut(image.right, column, columns), cut(image.bottom, row, rows),
                         cut(image.right, column + 1, columns), cut(image.bottom, row + 1, rows)};
}

/* One side of an MPI_Alltoallw. The types say where the pixels lie, so the offsets are zero. */
struct parts {
    int *counts, *offsets;
    MPI_Datatype *types;
};

/* Collective. For each rank, what `mine` has in common with the area that it gave as `shown`. */
static struct parts find_parts(struct area mine, struct area shown, int size)
{
    struct area *theirs = resize(NULL, size, sizeof *theirs);
    MPI_Allgather(&shown, 4, MPI_INT, theirs, 4, MPI_INT, MPI_COMM_WORLD);
    struct parts parts = {resize(NULL, size, sizeof(int)), resize(NULL, size, sizeof(int)),
                          resize(NULL, size, sizeof(MPI_Datatype))};
    for (int peer = 0; peer < size; peer++) {
        struct area part = overlap(mine, theirs[peer]);
        parts.counts[peer] = pixels_in(part) > 0;
        parts.offsets[peer] = 0;
        parts.types[peer] = MPI_FLOAT;
        if (parts.counts[peer] == 0)
            continue;
        MPI_Type_create_subarray(2, (int[]){height_of(mine), width_of(mine)},
                                 (int[]){height_of(part), width_of(part)},
                                 (int[]){part.top - mine.top, part.left - mine.left}, MPI_ORDER_C,
                                 MPI_FLOAT, &parts.types[peer]);
        MPI_Type_commit(&parts.types[peer]);
    }
    free(theirs);
    return parts;
}

static void free_parts(struct parts parts, int size)
{
    for (int peer = 0; peer < size; peer++)
        if (parts.counts[peer] > 0)
            MPI_Type_free(&parts.types[peer]);
    free(parts.counts);
    free(parts.offsets);
    free(parts.types);
}

struct tile exchange(struct tile held, struct area wanted)
{
    int size;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    struct tile tile = {wanted, resize(NULL, pixels_in(wanted), sizeof(float))};
    struct parts out = find_parts(held.area, wanted, size);
    struct parts in = find_parts(wanted, held.area, size);
    MPI_Alltoallw(held.pixels, out.counts, out.offsets, out.types, tile.pixels, in.counts,
                  in.offsets, in.types, MPI_COMM_WORLD);
    free_parts(out, size);
    free_parts(in, size);
    free(held.pixels);
    return tile;
}
