/* VLFeat as it is meant to be used, on a whole image: serial_sift WIDTH HEIGHT <GREYS. */
#include <math.h>
#include <stdlib.h>
#include <vl/sift.h>

static void print_features(VlSiftFilt *filter, const VlSiftKeypoint *key)
{
    double angles[4];
    for (int i = vl_sift_calc_keypoint_orientations(filter, angles, key); i-- > 0;) {
        float weights[128] = {0};
        vl_sift_calc_keypoint_descriptor(filter, weights, key, angles[i]);
        printf("%f %f %f %f", key->x, key->y, key->sigma, angles[i]);
        for (int bin = 0; bin < 128; bin++)
            printf(" %d", (int)fminf(512 * weights[bin], 255));
        putchar('\n');
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    int width = (int)strtol(argv[1], NULL, 10), height = (int)strtol(argv[2], NULL, 10);
    float *pixels = calloc((size_t)width * height, sizeof *pixels);
    for (int i = 0; i < width * height; i++)
        pixels[i] = (float)getchar() / 255;

    VlSiftFilt *filter = vl_sift_new(width, height, -1, 3, 0);
    vl_sift_set_peak_thresh(filter, 0.03);
    for (int ended = vl_sift_process_first_octave(filter, pixels); !ended;
         ended = vl_sift_process_next_octave(filter)) {
        vl_sift_detect(filter);
        for (int i = 0; i < vl_sift_get_nkeypoints(filter); i++)
            print_features(filter, vl_sift_get_keypoints(filter) + i);
    }
    vl_sift_delete(filter);
    free(pixels);
    return EXIT_SUCCESS;
}
