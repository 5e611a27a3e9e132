/* The shape of a nested butterfly, and its choice. Nothing here communicates.
 *
 * The first layer cuts the ranks into runs of neighbours, as many as the product of the later
 * degrees. In each run the first degrees[0] ranks hold a share of the indices. Any others only
 * give and ask, which is how every rank count fits, with no extra round. Each later layer joins the
 * holders of one share in neighbouring runs, so values always meet in rank order. */
#ifndef SL_MPI_SPARSE_SHAPE_H
#define SL_MPI_SPARSE_SHAPE_H
#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

enum { SL_MOST_LAYERS = 30 };

/* The product of the degrees is at most the number of ranks. A lone rank needs no layer. */
struct sl_shape {
    int layer_count;
    int degrees[SL_MOST_LAYERS];
};

/* One rank's group in one layer. */
struct sl_layer {
    int *members;     /* Ranks, rising. Release with free. */
    int holder_count; /* The first members: this rank's indices are shared out among them. */
    int source_count; /* The members whose indices come to this rank: all, or none. */
    uint64_t shares_above;
};

struct sl_layer sl_shape_layer(const struct sl_shape *shape, int depth, int rank, int size);

/* The member that holds an index with this hash. Each layer reads the next digit of the hash,
 * taken as a fraction whose radices are the degrees. */
static inline int sl_layer_holder(const struct sl_layer *layer, uint64_t hash)
{
    return (int)((hash * layer->shares_above >> 32) * (uint64_t)layer->holder_count >> 32);
}

/* Reads degrees as in "8,4,2" or "8x4x2". "auto" gives no layers. */
sl_status sl_shape_parse(const char *text, int size, struct sl_shape *shape);

/* How many distinct indices the ranks give, or how many they want. */
struct sl_density {
    int64_t most_of_one, of_all;
};

struct sl_load {
    struct sl_density given, wanted;
    int64_t value_bytes;
    bool has_network, is_crowded;
};

/* The shape that a model of the cost finds fastest. Its degrees never rise with depth. */
struct sl_shape sl_shape_for_load(const struct sl_load *load, int size);

/* A fair shape for any load. Reproducible results depend on it, so it must never change. */
struct sl_shape sl_shape_for_size(int size);

#endif
