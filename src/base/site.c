#include "base/site.h"

#include <execinfo.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_FRAMES = 48 };

struct search {
    uint64_t address, bias;
    const char *path; /* Empty for the program itself, and NULL until it is found. */
};

static int look_in(struct dl_phdr_info *object, size_t size, void *argument)
{
    (void)size;
    struct search *search = argument;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            search->bias = object->dlpi_addr;
            search->path = object->dlpi_name;
            return 1;
        }
    }
    return 0;
}

/* Not dladdr, which also searches all of the object's symbols. */
static struct search object_at(uint64_t address)
{
    struct search search = {.address = address};
    dl_iterate_phdr(look_in, &search);
    return search;
}

void sl_site_locate(uint64_t address, struct sl_site *site)
{
    struct search found = object_at(address);
    *site = (struct sl_site){.offset = address - found.bias};
    if (found.path && *found.path)
        snprintf(site->object, sizeof site->object, "%s", found.path);
    else if (found.path && readlink("/proc/self/exe", site->object, sizeof site->object - 1) < 0)
        *site->object = '\0';
}

/* A traced call passes through this library twice. */
static bool is_in_wrapper(uint64_t address)
{
    const char *path = object_at(address).path;
    return path && *path &&
           (strstr(path, "/libmpifort.") || strstr(path, "/libmpicxx.") ||
            path == object_at((uintptr_t)object_at).path);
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
