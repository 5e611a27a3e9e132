#include "mpi/sparse/gather.h"

#include "base/compiler.h"
#include "base/memory.h"

#include <stdint.h>
#include <string.h>

struct sl_gather_map sl_gather_map_of(const size_t *places, size_t count, size_t highest)
{
    size_t bytes = highest <= UINT16_MAX ? 2 : highest <= UINT32_MAX ? 4 : 8;
    void *narrowed = sl_resize(NULL, count, bytes);
    for (size_t i = 0; i < count; i++) {
        if (bytes == 2)
            ((uint16_t *)narrowed)[i] = (uint16_t)places[i];
        else if (bytes == 4)
            ((uint32_t *)narrowed)[i] = (uint32_t)places[i];
        else
            ((uint64_t *)narrowed)[i] = places[i];
    }
    return (struct sl_gather_map){narrowed, bytes};
}

/* Inlined with constant sizes, this is two loads and a store for each value. */
SL_INLINE void gather(const void *places, size_t place_bytes, size_t count, size_t value_bytes,
                      const char *restrict from, char *restrict to)
{
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        size_t place = place_bytes == 2   ? ((const uint16_t *)places)[i]
                       : place_bytes == 4 ? ((const uint32_t *)places)[i]
                                          : ((const uint64_t *)places)[i];
        memcpy(to + i * value_bytes, from + place * value_bytes, value_bytes);
    }
}

SL_INLINE void gather_any_values(const void *places, size_t place_bytes, size_t count,
                                 size_t value_bytes, const char *from, char *to)
{
    if (value_bytes == 8)
        gather(places, place_bytes, count, 8, from, to);
    else if (value_bytes == 4)
        gather(places, place_bytes, count, 4, from, to);
    else if (value_bytes == 16)
        gather(places, place_bytes, count, 16, from, to);
    else
        gather(places, place_bytes, count, value_bytes, from, to);
}

void sl_gather_values(const struct sl_gather_map *map, size_t first, size_t count,
                      size_t value_bytes, const char *from, char *to)
{
    const char *places = (const char *)map->places + first * map->place_bytes;
    if (map->place_bytes == 2)
        gather_any_values(places, 2, count, value_bytes, from, to);
    else if (map->place_bytes == 4)
        gather_any_values(places, 4, count, value_bytes, from, to);
    else
        gather(places, 8, count, value_bytes, from, to);
}
