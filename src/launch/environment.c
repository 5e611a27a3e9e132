#include "launch/environment.h"

#include "base/memory.h"
#include "base/prefix.h"
#include "launch/swap/swap.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* The position of the variable that `text` names or assigns, or else the count. */
static size_t find(const struct sl_environment *environment, const char *text)
{
    size_t length = strcspn(text, "="), position = 0;
    for (; position < environment->count; position++) {
        const char *entry = environment->entries[position];
        if (strncmp(entry, text, length) == 0 && entry[length] == '=')
            break;
    }
    return position;
}

void sl_environment_format(struct sl_environment *environment, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *assignment = sl_vformat(format, arguments);
    va_end(arguments);
    size_t position = find(environment, assignment);
    if (position < environment->count) {
        free(environment->entries[position]);
    } else {
        environment->entries = sl_resize(environment->entries, position + 2, sizeof(char *));
        environment->entries[++environment->count] = NULL;
    }
    environment->entries[position] = assignment;
}

void sl_environment_put(struct sl_environment *environment, const char *assignment)
{
    sl_environment_format(environment, "%s", assignment);
}

void sl_environment_put_all(struct sl_environment *environment, char *const *assignments)
{
    for (; assignments && *assignments; assignments++)
        sl_environment_put(environment, *assignments);
}

void sl_environment_release(struct sl_environment *environment)
{
    for (size_t i = 0; i < environment->count; i++)
        free(environment->entries[i]);
    free(environment->entries);
    *environment = (struct sl_environment){0};
}

const char *sl_environment_get(const struct sl_environment *environment, const char *name)
{
    size_t position = find(environment, name);
    return position < environment->count ? environment->entries[position] + strlen(name) + 1 : NULL;
}

static sl_status find_swap_library(char path[PATH_MAX])
{
    sl_status status = sl_installed_path("lib/" SL_SWAP_LIBRARY, path);
    /* The loader would split or skip such a name, and leave the program on its old MPI. */
    if (status == SL_OK && (strlen(path) >= NAME_MAX || strchr(path, ':')))
        return sl_fail(SL_ERR_OTHER,
                       "cannot swap Sluice in from a path that is this long or has a ':'; move it, "
                       "or set SLUICE_SWAP=off: %s",
                       path);
    return status;
}

/* Puts `ours`, if not empty, first, and drops the swap of any mpiexec that this one runs under. */
static void set_audit_libraries(struct sl_environment *environment, const char *ours)
{
    const char *inherited = sl_environment_get(environment, "LD_AUDIT");
    char *libraries = sl_copy_text(inherited ? inherited : ""), *rest = libraries;
    if (inherited || *ours)
        sl_environment_format(environment, "LD_AUDIT=%s", ours);
    for (char *library; (library = strsep(&rest, ":"));) {
        const char *kept = sl_environment_get(environment, "LD_AUDIT");
        if (*library && strcmp(basename(library), SL_SWAP_LIBRARY) != 0)
            sl_environment_format(environment, "LD_AUDIT=%s%s%s", kept, *kept ? ":" : "", library);
    }
    free(libraries);
}

sl_status sl_environment_set_swap(struct sl_environment *environment, bool wanted)
{
    char path[PATH_MAX] = "";
    if (wanted) {
        sl_status status = find_swap_library(path);
        if (status != SL_OK)
            return status;
    }
    set_audit_libraries(environment, path);
    return SL_OK;
}
