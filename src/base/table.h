/* Tables of reference-counted objects, each known by a 32-bit index from birth.
 *
 * A table grows by chunks, so its objects never move. Chunk 0 is the owner's static array of
 * predefined objects, which are never counted or freed. The caller owns the engine. */
#ifndef SL_BASE_TABLE_H
#define SL_BASE_TABLE_H
#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    SL_TABLE_CHUNK = 256,    /* Objects in a chunk, and the first index that is not predefined. */
    SL_TABLE_LIMIT = 1 << 26 /* MPICH's handles have room for no more. */
};

/* The first member of every object in a table. */
struct sl_object {
    uint32_t index;
    uint32_t references; /* Zero marks a free place. */
};

#define SL_PREDEFINED_OBJECT(its_index)       \
    {                                         \
        .index = (its_index), .references = 1 \
    }

struct sl_table {
    const char *kind; /* Plural, for the message when the table is full. */
    size_t object_bytes;
    char *predefined;
    uint32_t predefined_count;
    uint32_t made_count; /* Places in `chunks`, free ones included. */
    char **chunks;       /* Chunk 1 and on. */
    struct sl_free_object *free;
};

/* A free place links to the next through its second word. */
struct __attribute__((may_alias)) sl_free_object {
    struct sl_object object;
    struct sl_free_object *next;
};

#define SL_TABLE(its_kind, type, predefined_array, count)                     \
    {                                                                         \
        .kind = (its_kind), .object_bytes = sizeof(type),                     \
        .predefined = (char *)(predefined_array), .predefined_count = (count) \
    }

SL_COLD void sl_table_grow(struct sl_table *table);

/* Returns an object with one reference. All but its struct sl_object is uninitialised. */
static inline void *sl_table_new(struct sl_table *table)
{
    if (SL_UNLIKELY(!table->free))
        sl_table_grow(table);
    struct sl_free_object *place = table->free;
    table->free = place->next;
    place->object.references = 1;
    return place;
}

/* Gives back the place of an object that nothing refers to. */
static inline void sl_table_delete(struct sl_table *table, void *object)
{
    struct sl_free_object *place = object;
    place->object.references = 0;
    place->next = table->free;
    table->free = place;
}

/* The live object with this index, or NULL. Any number is safe to ask for. */
static inline void *sl_table_find(const struct sl_table *table, uint32_t index)
{
    uint32_t made = index - SL_TABLE_CHUNK;
    char *place;
    if (made < table->made_count)
        place = table->chunks[made / SL_TABLE_CHUNK] + made % SL_TABLE_CHUNK * table->object_bytes;
    else if (index < table->predefined_count)
        place = table->predefined + index * table->object_bytes;
    else
        return NULL;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a chunk is never NULL.
    return ((struct sl_object *)place)->references ? place : NULL;
}

/* The next live object that is not predefined, or NULL. `previous` is NULL at first, and may have
 * been deleted since. */
void *sl_table_next(const struct sl_table *table, const void *previous);

static inline bool sl_object_is_predefined(const struct sl_object *object)
{
    return object->index < SL_TABLE_CHUNK;
}

static inline void sl_object_retain(struct sl_object *object)
{
    if (!sl_object_is_predefined(object))
        object->references++;
}

/* Returns true if that was the last reference: the caller then destroys the object. */
static inline bool sl_object_release(struct sl_object *object)
{
    return !sl_object_is_predefined(object) && --object->references == 0;
}

#endif
