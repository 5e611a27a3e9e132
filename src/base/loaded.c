#include "base/loaded.h"

#include "base/compiler.h"

#include <link.h>
#include <string.h>
#include <unistd.h>

struct search {
    uintptr_t address;
    struct sl_loaded_object found;
};

static int look_in(struct dl_phdr_info *object, size_t size SL_UNUSED, void *context)
{
    struct search *search = context;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz) {
            search->found = (struct sl_loaded_object){object->dlpi_name, object->dlpi_addr, start,
                                                      segment->p_memsz};
            return 1;
        }
    }
    return 0;
}

/* Not dladdr, which also searches all of the object's symbols. */
struct sl_loaded_object sl_loaded_object_at(uintptr_t address)
{
    struct search search = {.address = address};
    dl_iterate_phdr(look_in, &search);
    return search.found;
}

bool sl_loaded_object_path(const struct sl_loaded_object *object, char *path, size_t room)
{
    if (!object->name)
        return false;
    if (!*object->name)
        return readlink("/proc/self/exe", path, room - 1) >= 0;
    memcpy(path, object->name, strnlen(object->name, room - 1));
    return true;
}
