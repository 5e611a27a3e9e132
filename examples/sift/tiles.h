/* An image that is spread over the ranks in rectangles, and the one exchange that moves it. */
#ifndef SIFT_TILES_H
#define SIFT_TILES_H
#include <stddef.h>
#include <stdint.h>

/* The pixels from (left, top) up to, but without, (right, bottom). */
struct area {
    int left, top, right, bottom;
};

/* A rank's part of an image, row by row. It may be empty. */
struct tile {
    struct area area;
    float *pixels;
};

enum split { SPLIT_ROWS, SPLIT_BLOCKS };

static inline int width_of(struct area area)
{
    return area.right - area.left;
}

static inline int height_of(struct area area)
{
    return area.bottom - area.top;
}

static inline size_t pixels_in(struct area area)
{
    return (size_t)width_of(area) * (size_t)height_of(area);
}

/* All zero if they do not overlap. */
struct area overlap(struct area a, struct area b);

/* This rank's share of `image`, which starts at (0, 0). No side is cut shorter than `least_side`,
 * so a small image leaves the later ranks with nothing. */
struct area share_of(struct area image, enum split split, int least_side);

/* Collective. Returns the pixels of `wanted`, taken from whichever ranks hold them, and frees
 * those of `held`. No two ranks may hold the same pixel. */
struct tile exchange(struct tile held, struct area wanted);

/* As realloc, but a failure ends the job. */
void *resize(void *memory, size_t count, size_t each_bytes);

#endif
