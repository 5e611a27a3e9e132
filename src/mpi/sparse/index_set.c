#include "mpi/sparse/index_set.h"

#include "base/memory.h"

#include <stdlib.h>

/* The slot that holds the index, or the empty one that would. */
static size_t *slot_for(const struct sl_index_set *set, int64_t index)
{
    size_t at = sl_index_hash(index) & set->slot_mask;
    while (set->slots[at] != 0 && set->indices[set->slots[at] - 1] != index)
        at = (at + 1) & set->slot_mask;
    return &set->slots[at];
}

struct sl_index_set sl_index_set_of(const int64_t *list, size_t entry_count)
{
    size_t slot_count = 1;
    while (slot_count <= entry_count + entry_count / 2)
        slot_count *= 2;
    struct sl_index_set set = {.indices = sl_resize(NULL, entry_count, sizeof *set.indices),
                               .entry_count = entry_count,
                               .number_of = sl_resize(NULL, entry_count, sizeof *set.number_of),
                               .slots = sl_alloc_zeroed(slot_count, sizeof *set.slots),
                               .slot_mask = slot_count - 1};
    for (size_t entry = 0; entry < entry_count; entry++) {
        size_t *slot = slot_for(&set, list[entry]);
        if (*slot == 0) {
            set.indices[set.count++] = list[entry];
            *slot = set.count;
        }
        set.number_of[entry] = *slot - 1;
    }
    return set;
}

size_t sl_index_set_find(const struct sl_index_set *set, int64_t index)
{
    size_t slot = *slot_for(set, index);
    return slot != 0 ? slot - 1 : set->count;
}

void sl_index_set_free(struct sl_index_set *set)
{
    free(set->indices);
    free(set->number_of);
    free(set->slots);
}
