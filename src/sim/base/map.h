/* A hash table from two words to one. Zeroed, it is empty. */
#ifndef SL_SIM_BASE_MAP_H
#define SL_SIM_BASE_MAP_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sim_key {
    uint64_t high, low;
};

struct sim_map {
    struct sim_entry {
        struct sim_key key;
        union {
            int64_t number;
            void *pointer;
        };
        bool is_used;
    } * entries;
    size_t count, room;
};

static inline struct sim_key sim_key_of(uint32_t a, uint32_t b, uint32_t c, uint32_t d)
{
    return (struct sim_key){(uint64_t)a << 32 | b, (uint64_t)c << 32 | d};
}

/* An entry stays where it is until the next one is added or removed. */
struct sim_entry *sim_map_find(const struct sim_map *map, struct sim_key key);

/* Adds it with the value zero, unless it is there. */
struct sim_entry *sim_map_enter(struct sim_map *map, struct sim_key key);

void sim_map_remove(struct sim_map *map, struct sim_entry *entry);
void sim_map_clear(struct sim_map *map);

/* A map may also hold a queue of these under each key. An empty queue takes no room. */
struct sim_queued {
    struct sim_queued *next, *previous;
};

/* Returns whether the item is the first. */
bool sim_map_join(struct sim_map *map, struct sim_key key, struct sim_queued *item);
void sim_map_leave(struct sim_map *map, struct sim_key key, struct sim_queued *item);

/* Or NULL. */
struct sim_queued *sim_map_first(const struct sim_map *map, struct sim_key key);

#endif
