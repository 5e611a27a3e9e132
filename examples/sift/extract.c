#include "extract.h"

#include <math.h>
#include <mpi.h>
#include <stdlib.h>
#include <vl/sift.h>

enum { LEVELS = 3, SMALLEST_OCTAVE_SIDE = 16 };

static struct feature *append(struct features *features)
{
    if (features->count == features->capacity) {
        features->capacity = 2 * features->capacity + 64;
        features->each = resize(features->each, features->capacity, sizeof *features->each);
    }
    return &features->each[features->count++];
}

/* Adds a feature for each of the keypoint's orientations. */
static void describe(VlSiftFilt *filter, const VlSiftKeypoint *key, struct area tile, int octave,
                     struct features *features)
{
    double angles[4];
    int angle_count = vl_sift_calc_keypoint_orientations(filter, angles, key);
    for (int i = 0; i < angle_count; i++) {
        float weights[DESCRIPTOR_BYTES] = {0};
        vl_sift_calc_keypoint_descriptor(filter, weights, key, angles[i]);
        struct feature *feature = append(features);
        *feature = (struct feature){.octave = octave,
                                    .row = tile.top + key->iy,
                                    .column = tile.left + key->ix,
                                    .level = key->is,
                                    .x = ldexp(tile.left + (double)key->x, octave),
                                    .y = ldexp(tile.top + (double)key->y, octave),
                                    .sigma = ldexp(key->sigma, octave),
                                    .angle = angles[i]};
        for (int bin = 0; bin < DESCRIPTOR_BYTES; bin++)
            feature->descriptor[bin] = (unsigned char)fminf(512 * weights[bin], 255);
    }
}

/* Takes every other pixel of the whole image that lies in `own`, from the level that is blurred
 * twice as much as the first. Tiles may therefore start at odd places. */
static struct tile halve(const VlSiftFilt *filter, struct area tile, struct area own)
{
    const float *level = vl_sift_get_octave(filter, filter->s_min + LEVELS);
    struct area area = {(own.left + 1) / 2, (own.top + 1) / 2, (own.right + 1) / 2,
                        (own.bottom + 1) / 2};
    struct tile half = {area, resize(NULL, pixels_in(area), sizeof(float))};
    float *next = half.pixels;
    for (int y = area.top; y < area.bottom; y++)
        for (int x = area.left; x < area.right; x++)
            *next++ = level[(size_t)(2 * y - tile.top) * width_of(tile) + (2 * x - tile.left)];
    return half;
}

/* Finds the features whose pixel is in `own`, and returns its part of the next octave. */
static struct tile search_tile(struct tile tile, struct area own, int octave, double contrast,
                               struct features *features)
{
    VlSiftFilt *filter = vl_sift_new(width_of(tile.area), height_of(tile.area), 1, LEVELS, 0);
    if (!filter->temp || !filter->octave || !filter->dog || !filter->grad) {
        fprintf(stderr, "sift: no memory for a tile of %zu pixels\n", pixels_in(tile.area));
        exit(EXIT_FAILURE);
    }
    vl_sift_set_peak_thresh(filter, contrast);
    /* VLFeat takes each octave for a first one. A later one comes blurred enough already. */
    if (octave > 0)
        filter->sigman = filter->sigma0;
    vl_sift_process_first_octave(filter, tile.pixels);
    vl_sift_detect(filter);

    const VlSiftKeypoint *keys = vl_sift_get_keypoints(filter);
    for (int i = 0; i < vl_sift_get_nkeypoints(filter); i++) {
        int x = tile.area.left + keys[i].ix, y = tile.area.top + keys[i].iy;
        if (x >= own.left && x < own.right && y >= own.top && y < own.bottom)
            describe(filter, &keys[i], tile.area, octave, features);
    }
    struct tile half = halve(filter, tile.area, own);
    vl_sift_delete(filter);
    return half;
}

static struct tile search_octave(struct area image, struct tile held, int octave,
                                 const struct method *method, struct features *features)
{
    struct area own = share_of(image, method->split, FULL_HALO);
    int halo = pixels_in(own) > 0 ? method->halo : 0;
    struct area grown = {own.left - halo, own.top - halo, own.right + halo, own.bottom + halo};
    struct tile tile = exchange(held, overlap(grown, image));
    if (pixels_in(own) == 0)
        return tile;
    features->halo_pixels += (int64_t)(pixels_in(tile.area) - pixels_in(own));
    struct tile half = search_tile(tile, own, octave, method->contrast, features);
    free(tile.pixels);
    return half;
}

static int in_reading_order(const void *first, const void *second)
{
    const struct feature *a = first, *b = second;
    const double differences[] = {a->octave - b->octave, a->row - b->row, a->column - b->column,
                                  a->level - b->level, a->angle - b->angle};
    for (size_t i = 0; i < sizeof differences / sizeof *differences; i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static struct features gather(struct features mine)
{
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    struct features all = {0};
    int *counts = resize(NULL, size, sizeof(int)), *offsets = resize(NULL, size, sizeof(int));
    MPI_Gather(&mine.count, 1, MPI_INT, counts, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int peer = 0; rank == 0 && peer < size; peer++) {
        offsets[peer] = all.count;
        all.count += counts[peer];
    }
    all.capacity = all.count;
    all.each = resize(NULL, all.count, sizeof *all.each);

    MPI_Datatype type;
    MPI_Type_contiguous(sizeof(struct feature), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Gatherv(mine.each, mine.count, type, all.each, counts, offsets, type, 0, MPI_COMM_WORLD);
    MPI_Type_free(&type);
    MPI_Reduce(&mine.halo_pixels, &all.halo_pixels, 1, MPI_INT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
    free(counts);
    free(offsets);
    free(mine.each);
    qsort(all.each, all.count, sizeof *all.each, in_reading_order);
    return all;
}

struct features extract(struct area image, struct tile held, const struct method *method)
{
    struct features features = {0};
    for (int octave = 0;
         image.right >= SMALLEST_OCTAVE_SIDE && image.bottom >= SMALLEST_OCTAVE_SIDE; octave++) {
        held = search_octave(image, held, octave, method, &features);
        image.right /= 2;
        image.bottom /= 2;
    }
    free(held.pixels);
    return gather(features);
}
