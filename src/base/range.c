#include "base/range.h"

#include "base/memory.h"

#include <search.h>

/* Ranges that overlap are equal. */
static int by_address(const void *left_range, const void *right_range)
{
    const struct sl_range *left = left_range, *right = right_range;
    if (left->start < right->start)
        return right->start - left->start < left->bytes ? 0 : -1;
    return left->start - right->start < right->bytes ? 0 : 1;
}

bool sl_ranges_add(struct sl_ranges *set, struct sl_range *range)
{
    struct sl_range **node = tsearch(range, &set->tree, by_address);
    if (!node)
        sl_die_for_memory(sizeof *range);
    return *node == range;
}

void sl_ranges_remove(struct sl_ranges *set, const struct sl_range *range)
{
    tdelete(range, &set->tree, by_address);
}

struct sl_range *sl_ranges_find(const struct sl_ranges *set, uintptr_t address)
{
    struct sl_range **node = tfind(&(struct sl_range){address, 1}, &set->tree, by_address);
    return node ? *node : NULL;
}

void sl_ranges_clear(struct sl_ranges *set, void (*release)(void *range))
{
    tdestroy(set->tree, release);
    set->tree = NULL;
}
