/* SIFT over the ranks, an octave at a time. VLFeat works on each rank's tile and a halo round it.
 */
#ifndef SIFT_EXTRACT_H
#define SIFT_EXTRACT_H
#include "tiles.h"

enum {
    DESCRIPTOR_BYTES = 128,
    /* How far a feature depends on its octave's first image. The blurs up to the last level that
     * is described reach 27 pixels, a gradient 1 more, and the widest descriptor 48 from a centre
     * that may be 2 away. Detection needs less. */
    FULL_HALO = 80,
};

struct method {
    enum split split;
    int halo;        /* In pixels of each octave. */
    double contrast; /* The least, where white is 1. */
};

struct feature {
    int octave, row, column, level; /* Where it was found, in that octave's pixels. */
    double x, y, sigma, angle;      /* In the image's pixels, and radians. */
    unsigned char descriptor[DESCRIPTOR_BYTES];
};

struct features {
    struct feature *each;
    int count, capacity;
    int64_t halo_pixels; /* Received for halos, in all octaves. */
};

/* Collective. `held` is whatever part of `image` this rank has, and is freed. Rank 0 gets all the
 * features, in an order that does not depend on the split. */
struct features extract(struct area image, struct tile held, const struct method *method);

#endif
