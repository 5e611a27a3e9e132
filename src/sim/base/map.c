/* Linear probing, at most half full. */
#include "sim/base/map.h"

#include "base/memory.h"
#include "sim/base/random.h"

#include <stdlib.h>

enum { LEAST_ROOM = 16 };

static size_t home_of(const struct sim_map *map, struct sim_key key)
{
    return sim_hash(sim_hash(key.high, 0), key.low) & (map->room - 1);
}

/* Where the key is, or would go. */
static struct sim_entry *probe(const struct sim_map *map, struct sim_key key)
{
    for (size_t i = home_of(map, key);; i = (i + 1) & (map->room - 1)) {
        struct sim_entry *entry = &map->entries[i];
        if (!entry->is_used || (entry->key.high == key.high && entry->key.low == key.low))
            return entry;
    }
}

struct sim_entry *sim_map_find(const struct sim_map *map, struct sim_key key)
{
    struct sim_entry *entry = map->count ? probe(map, key) : NULL;
    return entry && entry->is_used ? entry : NULL;
}

static void grow(struct sim_map *map)
{
    struct sim_map old = *map;
    map->room = SL_MAX(2 * old.room, LEAST_ROOM);
    map->entries = sl_alloc_zeroed(map->room, sizeof *map->entries);
    for (size_t i = 0; i < old.room; i++)
        if (old.entries[i].is_used)
            *probe(map, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

struct sim_entry *sim_map_enter(struct sim_map *map, struct sim_key key)
{
    if (2 * map->count >= map->room)
        grow(map);
    struct sim_entry *entry = probe(map, key);
    if (!entry->is_used) {
        *entry = (struct sim_entry){.key = key, .is_used = true};
        map->count++;
    }
    return entry;
}

/* Later entries move back into the hole, unless that would put them before their homes. */
void sim_map_remove(struct sim_map *map, struct sim_entry *entry)
{
    size_t mask = map->room - 1, hole = (size_t)(entry - map->entries);
    for (size_t i = (hole + 1) & mask; map->entries[i].is_used; i = (i + 1) & mask) {
        if (((i - home_of(map, map->entries[i].key)) & mask) >= ((i - hole) & mask)) {
            map->entries[hole] = map->entries[i];
            hole = i;
        }
    }
    map->entries[hole].is_used = false;
    map->count--;
}

void sim_map_clear(struct sim_map *map)
{
    free(map->entries);
    *map = (struct sim_map){0};
}

bool sim_map_join(struct sim_map *map, struct sim_key key, struct sim_queued *item)
{
    struct sim_entry *entry = sim_map_enter(map, key);
    struct sim_queued *first = entry->pointer;
    if (!first) {
        entry->pointer = item->next = item->previous = item;
        return true;
    }
    *item = (struct sim_queued){first, first->previous};
    item->previous->next = first->previous = item;
    return false;
}

void sim_map_leave(struct sim_map *map, struct sim_key key, struct sim_queued *item)
{
    struct sim_entry *entry = probe(map, key);
    item->previous->next = item->next;
    item->next->previous = item->previous;
    if (item->next == item)
        sim_map_remove(map, entry);
    else if (entry->pointer == item)
        entry->pointer = item->next;
}

struct sim_queued *sim_map_first(const struct sim_map *map, struct sim_key key)
{
    const struct sim_entry *entry = sim_map_find(map, key);
    return entry ? entry->pointer : NULL;
}
