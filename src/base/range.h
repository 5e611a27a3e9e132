/* Sets of address ranges that do not overlap, searched in logarithmic time. A zeroed set is empty.
 * The ranges live in their owners, and none is empty or wraps around. */
#ifndef SL_BASE_RANGE_H
#define SL_BASE_RANGE_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sl_range {
    uintptr_t start;
    size_t bytes;
};

struct sl_ranges {
    void *tree;
};

/* Returns false, and adds nothing, if the range overlaps one in the set. */
bool sl_ranges_add(struct sl_ranges *set, struct sl_range *range);
void sl_ranges_remove(struct sl_ranges *set, const struct sl_range *range);

/* The range that holds this address, or NULL. */
struct sl_range *sl_ranges_find(const struct sl_ranges *set, uintptr_t address);

/* Empties the set, and passes each range to `release`. */
void sl_ranges_clear(struct sl_ranges *set, void (*release)(void *range));

#endif
