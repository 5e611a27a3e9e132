#include "base/prefix.h"

#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The file that holds this code. The loader has no name for the program itself. */
static const char *own_file(void)
{
    static char here;
    struct link_map *object;
    if (dladdr1(&here, &(Dl_info){0}, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name)
        return object->l_name;
    return "/proc/self/exe";
}

sl_status sl_installed_path(const char *relative, char path[PATH_MAX])
{
    char program[PATH_MAX];
    if (!realpath(own_file(), program))
        return sl_fail_errno("cannot find Sluice's installation through %s", own_file());
    const char *prefix = dirname(dirname(program));
    if (snprintf(path, PATH_MAX, "%s/%s", strcmp(prefix, "/") ? prefix : "", relative) >= PATH_MAX)
        return sl_fail(SL_ERR_OTHER, "the path of Sluice's installation is too long");
    return access(path, R_OK) == 0 ? SL_OK : sl_fail_errno("cannot read %s", path);
}
