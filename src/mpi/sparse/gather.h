/* Maps: lists of places in an array, through which values are gathered.
 *
 * A run reads each map once and is bound by memory, so a place takes as few bytes as will do. */
#ifndef SL_MPI_SPARSE_GATHER_H
#define SL_MPI_SPARSE_GATHER_H
#include <stddef.h>

struct sl_gather_map {
    void *places; /* Release with free. */
    size_t place_bytes;
};

/* A copy of the places, none of which is above `highest`. */
struct sl_gather_map sl_gather_map_of(const size_t *places, size_t count, size_t highest);

/* to[i] = from[map[first + i]] for each i below `count`, in values of `value_bytes`. */
void sl_gather_values(const struct sl_gather_map *map, size_t first, size_t count,
                      size_t value_bytes, const char *from, char *to);

#endif
