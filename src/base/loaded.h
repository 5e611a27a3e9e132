/* Which loaded object holds an address. Nothing here allocates, as a failing rank may have no
 * memory. */
#ifndef SL_BASE_LOADED_H
#define SL_BASE_LOADED_H
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sl_loaded_object {
    const char *name; /* The loader's: empty for the program itself. */
    uintptr_t bias;
    uintptr_t start, bytes; /* Of the segment that holds the address. */
};

/* All zero if there is none. */
struct sl_loaded_object sl_loaded_object_at(uintptr_t address);

/* `path` starts zeroed. Returns false, and leaves it so, if no path is known. */
bool sl_loaded_object_path(const struct sl_loaded_object *object, char *path, size_t room);

#endif
