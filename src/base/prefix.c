#include "base/prefix.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

sl_status sl_installed_path(const char *relative, char path[PATH_MAX])
{
    char program[PATH_MAX];
    if (!realpath("/proc/self/exe", program))
        return sl_fail_errno("cannot find Sluice's installation through /proc/self/exe");
    const char *prefix = dirname(dirname(program));
    if (snprintf(path, PATH_MAX, "%s/%s", strcmp(prefix, "/") ? prefix : "", relative) >= PATH_MAX)
        return sl_fail(SL_ERR_OTHER, "the path of Sluice's installation is too long");
    return access(path, R_OK) == 0 ? SL_OK : sl_fail_errno("cannot read %s", path);
}
