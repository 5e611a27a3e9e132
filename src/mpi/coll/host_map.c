#include "mpi/coll/host_map.h"

#include "base/compiler.h"
#include "base/memory.h"

#include <stdlib.h>

static void number_hosts(struct sl_host_map *map, const int *labels, int size, int label_limit)
{
    int *ordinal_of = sl_alloc_zeroed((size_t)label_limit, sizeof *ordinal_of);
    for (int rank = 0; rank < size; rank++) {
        if (ordinal_of[labels[rank]] == 0)
            ordinal_of[labels[rank]] = ++map->host_count;
        map->host_of[rank] = ordinal_of[labels[rank]] - 1;
        map->is_in_runs &= map->host_of[rank] == map->host_count - 1;
    }
    free(ordinal_of);
}

struct sl_host_map *sl_host_map_new(const int *labels, int size, int label_limit)
{
    struct sl_host_map *map =
        sl_alloc_zeroed(1, sizeof *map + (3 * (size_t)size + 1) * sizeof(int));
    map->is_in_runs = true;
    map->host_of = map->numbers;
    map->ranks = map->host_of + size;
    map->starts = map->ranks + size;
    number_hosts(map, labels, size, label_limit);

    /* A counting sort: each start begins as its host's end. */
    for (int rank = 0; rank < size; rank++)
        map->starts[map->host_of[rank]]++;
    for (int host = 1; host <= map->host_count; host++)
        map->starts[host] += map->starts[host - 1];
    for (int rank = size; rank-- > 0;)
        map->ranks[--map->starts[map->host_of[rank]]] = rank;
    return map;
}

struct sl_spread sl_host_map_spread(const struct sl_host_map *map)
{
    struct sl_spread spread = {.hosts = map->host_count};
    for (int host = 0; host < map->host_count; host++)
        spread.ranks_per_host = SL_MAX(spread.ranks_per_host, sl_host_size(map, host));
    return spread;
}
