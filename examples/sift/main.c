/* Extracts the SIFT features of a large image, which the ranks share by rows or by blocks.
 *
 *     mpicc -O2 *.c -o sift -lvl -lpng -lm
 *     mpiexec -n 4 ./sift photo.png photo.sift features.png */
#include "files.h"

#include <getopt.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char USAGE[] =
    "Usage: sift [OPTION...] IMAGE FEATURES [PICTURE]\n\n"
    "Writes a line to FEATURES for each feature of IMAGE, and draws them in PICTURE.\n"
    "Both images are PNGs.\n\n"
    "  --split HOW     share the image by rows or by blocks (blocks)\n"
    "  --halo PIXELS   from 0 to 80; with less, features at the cuts change or are lost (80)\n"
    "  --contrast C    the least that a feature has, from 0 to 1 (0.03)\n\n"
    "Example: mpiexec -n 4 ./sift photo.png photo.sift features.png\n";

enum { BAD_USAGE = 2 };

struct options {
    struct method method;
    const char *image, *features, *picture;
    bool wants_help;
};

static int rank;

static bool refuse(const char *option, const char *allowed)
{
    if (rank == 0)
        fprintf(stderr, "sift: %s takes %s, not '%s'\n", option, allowed, optarg);
    return false;
}

static bool read_value(int letter, struct method *method)
{
    if (letter == 's') {
        method->split = strcmp(optarg, "rows") == 0 ? SPLIT_ROWS : SPLIT_BLOCKS;
        return method->split == SPLIT_ROWS || strcmp(optarg, "blocks") == 0 ||
               refuse("--split", "rows or blocks");
    }
    char *end;
    double number = strtod(optarg, &end);
    bool is_natural = end > optarg && !*end && number >= 0;
    if (letter == 'c') {
        method->contrast = number;
        return (is_natural && number <= 1) || refuse("--contrast", "a number from 0 to 1");
    }
    if (!is_natural || number > FULL_HALO || number != (int)number)
        return refuse("--halo", "a whole number from 0 to 80");
    method->halo = (int)number;
    return true;
}

static bool read_options(int argc, char **argv, struct options *options)
{
    static const struct option known[] = {{"split", required_argument, NULL, 's'},
                                          {"halo", required_argument, NULL, 'o'},
                                          {"contrast", required_argument, NULL, 'c'},
                                          {"help", no_argument, NULL, 'h'},
                                          {0}};
    opterr = rank == 0;
    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (letter == 'h')
            options->wants_help = true;
        else if (letter == '?' || !read_value(letter, &options->method))
            return false;
    }
    if (options->wants_help || argc - optind < 2 || argc - optind > 3) {
        if (rank == 0)
            fputs(USAGE, options->wants_help ? stdout : stderr);
        return options->wants_help;
    }
    options->image = argv[optind];
    options->features = argv[optind + 1];
    options->picture = argv[optind + 2];
    return true;
}

static struct tile as_tile(const struct image *image)
{
    struct tile tile = {image->area, resize(NULL, pixels_in(image->area), sizeof(float))};
    for (size_t i = 0; i < pixels_in(image->area); i++)
        tile.pixels[i] = (float)image->greys[i] / 255;
    return tile;
}

static bool report(const struct options *options, const struct image *image,
                   const struct features *features, double seconds)
{
    printf("%d features of %d x %d pixels in %.2f s, with %" PRId64 " pixels of halo\n",
           features->count, image->area.right, image->area.bottom, seconds, features->halo_pixels);
    return write_features(options->features, features) &&
           (!options->picture || write_picture(options->picture, image, features));
}

/* Rank 0 reads the image and writes the results. The first exchange deals the image out. */
static bool run(const struct options *options)
{
    struct image image = {0};
    struct area whole = {0};
    if (rank == 0 && read_image(options->image, &image))
        whole = image.area;
    MPI_Bcast(&whole, 4, MPI_INT, 0, MPI_COMM_WORLD);
    if (pixels_in(whole) == 0) {
        free(image.greys);
        return false;
    }

    double began = MPI_Wtime();
    struct features features = extract(whole, as_tile(&image), &options->method);
    bool is_done = rank != 0 || report(options, &image, &features, MPI_Wtime() - began);
    free(features.each);
    free(image.greys);
    return is_done;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    struct options options = {.method = {SPLIT_BLOCKS, FULL_HALO, .contrast = 0.03}};
    int status = BAD_USAGE;
    if (read_options(argc, argv, &options))
        status = options.wants_help || run(&options) ? EXIT_SUCCESS : EXIT_FAILURE;
    MPI_Finalize();
    /* Only the rank that has said why reports a failure. */
    return rank == 0 ? status : EXIT_SUCCESS;
}
