#include "files.h"

#include <errno.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* VLFeat counts in ints. */
enum { MOST_PIXELS = 1 << 28, CHANNELS = 3 };

static bool complain(const char *verb, const char *path, const char *cause)
{
    fprintf(stderr, "sift: cannot %s %s: %s\n", verb, path, cause);
    return false;
}

bool read_image(const char *path, struct image *image)
{
    png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_file(&png, path))
        return complain("read", path, png.message);
    image->area = (struct area){.right = (int)png.width, .bottom = (int)png.height};
    if (pixels_in(image->area) > MOST_PIXELS) {
        png_image_free(&png);
        return complain("read", path, "it has more than 2^28 pixels");
    }
    png.format = PNG_FORMAT_GRAY;
    png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    image->greys = resize(NULL, pixels_in(image->area), 1);
    return png_image_finish_read(&png, &(png_color){0}, image->greys, 0, NULL) ||
           complain("read", path, png.message);
}

static bool finish_writing(FILE *file, const char *path, bool is_whole)
{
    is_whole &= !ferror(file);
    return (fclose(file) == 0 && is_whole) || complain("write", path, strerror(errno));
}

bool write_features(const char *path, const struct features *features)
{
    FILE *file = fopen(path, "w");
    if (!file)
        return complain("write", path, strerror(errno));
    for (int i = 0; i < features->count; i++) {
        const struct feature *feature = &features->each[i];
        fprintf(file, "%.3f %.3f %.3f %.3f", feature->x, feature->y, feature->sigma,
                feature->angle);
        for (int bin = 0; bin < DESCRIPTOR_BYTES; bin++)
            fprintf(file, " %d", feature->descriptor[bin]);
        fputc('\n', file);
    }
    return finish_writing(file, path, true);
}

static void plot(unsigned char *colours, struct area area, const struct feature *centre,
                 double distance, double angle)
{
    static const unsigned char YELLOW[CHANNELS] = {255, 220, 0};
    long x = lround(centre->x + distance * cos(angle));
    long y = lround(centre->y + distance * sin(angle));
    if (x >= 0 && x < area.right && y >= 0 && y < area.bottom)
        memcpy(colours + CHANNELS * (y * area.right + x), YELLOW, CHANNELS);
}

/* The circle is the edge of the disc that would give this feature. */
static void draw(unsigned char *colours, struct area area, const struct feature *feature)
{
    double radius = M_SQRT2 * feature->sigma;
    int steps = (int)(8 * radius);
    for (int step = 0; step < steps; step++) {
        plot(colours, area, feature, radius, 2 * M_PI * step / steps);
        plot(colours, area, feature, radius * step / steps, feature->angle);
    }
}

bool write_picture(const char *path, const struct image *image, const struct features *features)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return complain("write", path, strerror(errno));
    struct area area = image->area;
    unsigned char *colours = resize(NULL, pixels_in(area), CHANNELS);
    for (size_t i = 0; i < pixels_in(area); i++)
        memset(colours + CHANNELS * i, image->greys[i], CHANNELS);
    for (int i = 0; i < features->count; i++)
        draw(colours, area, &features->each[i]);
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = area.right,
                     .height = area.bottom,
                     .format = PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
    bool is_whole = png_image_write_to_stdio(&png, file, false, colours, 0, NULL);
    free(colours);
    return finish_writing(file, path, is_whole);
}
