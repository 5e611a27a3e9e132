/* Arrays that grow at their end. Zeroed, one is empty. Release it with free(array.items). */
#ifndef SL_SIM_BASE_ARRAY_H
#define SL_SIM_BASE_ARRAY_H
#include "base/memory.h"

#include <stdlib.h>

#define SIM_ARRAY(type)          \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, room;      \
    }

static inline void *sim_make_room(void *items, size_t count, size_t *room, size_t item_bytes)
{
    return items && count < *room ? items : sl_resize(items, *room = 2 * count + 8, item_bytes);
}

/* The new last item, to assign to. Earlier items may have moved. */
#define SIM_APPEND(array)                                                                     \
    (*((array).items =                                                                        \
           sim_make_room((array).items, (array).count, &(array).room, sizeof *(array).items), \
       &(array).items[(array).count++]))

/* For a bare pointer and count that have only ever grown by this: the place of a new last item. */
#define SIM_PUSH(items, count) \
    ((items) = sim_double_if_full(items, (size_t)(count), sizeof *(items)), &(items)[(count)++])

static inline void *sim_double_if_full(void *items, size_t count, size_t item_bytes)
{
    return count & (count - 1) ? items : sl_resize(items, count ? 2 * count : 1, item_bytes);
}

#define SIM_ZEROED(type, count) ((type *)sl_alloc_zeroed((size_t)(count), sizeof(type)))

#define SIM_SORT(array, compare) \
    ((array).count ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void)0)

#define SIM_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
