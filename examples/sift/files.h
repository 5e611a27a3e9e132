/* The image that is read and the two files that are written. On failure each function says why. */
#ifndef SIFT_FILES_H
#define SIFT_FILES_H
#include "extract.h"

#include <stdbool.h>

struct image {
    struct area area;
    unsigned char *greys;
};

/* Any PNG, as greys over black. The caller frees `greys`, after a failure too. */
bool read_image(const char *path, struct image *image);

/* A line for each: x, y, sigma, the angle and the descriptor. */
bool write_features(const char *path, const struct features *features);

/* A PNG of the image, with a circle and a radius to show each feature's scale and angle. */
bool write_picture(const char *path, const struct image *image, const struct features *features);

#endif
