#include "base/site.h"

#include "base/loaded.h"

#include <execinfo.h>
#include <stdbool.h>
#include <string.h>

enum { MOST_FRAMES = 48 };

void sl_site_locate(uint64_t address, struct sl_site *site)
{
    struct sl_loaded_object found = sl_loaded_object_at(address);
    *site = (struct sl_site){.offset = address - found.bias};
    sl_loaded_object_path(&found, site->object, sizeof site->object);
}

/* A traced call passes through this library twice. */
static bool is_in_wrapper(uint64_t address)
{
    const char *path = sl_loaded_object_at(address).name;
    return path && *path &&
           (strstr(path, "/libmpifort.") || strstr(path, "/libmpicxx.") ||
            path == sl_loaded_object_at((uintptr_t)is_in_wrapper).name);
}

uint64_t sl_site_past_wrappers(uint64_t address)
{
    if (!is_in_wrapper(address))
        return address;
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES), i = 0;
    while (i < count && (uintptr_t)frames[i] != address)
        i++;
    while (i < count && is_in_wrapper((uintptr_t)frames[i]))
        i++;
    return i < count ? (uintptr_t)frames[i] : address;
}
