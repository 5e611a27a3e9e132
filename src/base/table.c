#include "base/table.h"

#include "base/memory.h"
#include "base/status.h"

void sl_table_grow(struct sl_table *table)
{
    uint32_t first_index = SL_TABLE_CHUNK + table->made_count;
    if (first_index >= SL_TABLE_LIMIT)
        sl_die("the program holds %u %s at once, which is the limit", table->made_count,
               table->kind);

    uint32_t chunk_count = table->made_count / SL_TABLE_CHUNK;
    if ((chunk_count & (chunk_count - 1)) == 0)
        table->chunks = sl_resize(table->chunks, 2 * (size_t)chunk_count, sizeof *table->chunks);
    char *chunk = sl_alloc(SL_TABLE_CHUNK * table->object_bytes);
    table->chunks[chunk_count] = chunk;
    table->made_count += SL_TABLE_CHUNK;

    for (uint32_t i = SL_TABLE_CHUNK; i-- > 0;) {
        struct sl_object *object = (struct sl_object *)(chunk + i * table->object_bytes);
        object->index = first_index + i;
        sl_table_delete(table, object);
    }
}

void *sl_table_next(const struct sl_table *table, const void *previous)
{
    uint32_t index = previous ? ((const struct sl_object *)previous)->index + 1 : SL_TABLE_CHUNK;
    void *object = NULL;
    while (!object && index - SL_TABLE_CHUNK < table->made_count)
        object = sl_table_find(table, index++);
    return object;
}
