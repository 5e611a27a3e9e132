#include "mpi/info/memory_kinds.h"

#include "base/memory.h"
#include "base/text.h"
#include "mpi/info/info_calls.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_supported(const char *kind)
{
    static const char *const names[] = {"mpi", "system", NULL};
    static const char *const restrictors[] = {"alloc_mem", "win_allocate", "win_allocate_shared",
                                              NULL};
    char *copy = sl_copy_text(kind), *rest = copy;
    int name = sl_find_word(strsep(&rest, ":"), names);
    bool is_known = name == 0 || (name > 0 && !rest);
    while (is_known && rest)
        is_known = sl_find_word(strsep(&rest, ":"), restrictors) >= 0;
    free(copy);
    return is_known;
}

const char *sl_memory_kinds_asserted(const struct sl_info *info)
{
    const char *list = sl_info_find(info, SL_ASSERTED_KINDS_KEY);
    if (!list)
        return NULL;
    char *copy = sl_copy_text(list), *rest = copy;
    bool all_are = true;
    while (all_are && rest)
        all_are = is_supported(strsep(&rest, ","));
    free(copy);
    return all_are ? list : NULL;
}

void sl_memory_kinds_grant(struct sl_info *hints, const char *wanted)
{
    char granted[SL_INFO_VALUE_LIMIT] = SL_USUAL_MEMORY_KINDS;
    size_t length = strlen(granted);
    char *copy = sl_copy_text(wanted ? wanted : "");
    for (char *rest = copy; rest;) {
        const char *kind = strsep(&rest, ",");
        bool is_restricted = strchr(kind, ':');
        if (is_restricted && is_supported(kind) && length + 1 + strlen(kind) < sizeof granted)
            length += (size_t)snprintf(granted + length, sizeof granted - length, ",%s", kind);
    }
    free(copy);
    sl_info_put(hints, SL_MEMORY_KINDS_KEY, granted);
}
