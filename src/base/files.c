#include "base/files.h"

#include "base/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static sl_status make_folder(const char *path, mode_t mode)
{
    return mkdir(path, mode) == 0 || errno == EEXIST
               ? SL_OK
               : sl_fail_errno("cannot make the folder %.160s", path);
}

sl_status sl_make_folders(const char *path, mode_t mode)
{
    sl_status status = SL_OK;
    char *parent = sl_copy_text(path);
    for (char *slash = parent; status == SL_OK && *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        status = access(parent, F_OK) == 0 ? SL_OK : make_folder(parent, mode);
        *slash = '/';
    }
    free(parent);
    return status == SL_OK ? make_folder(path, mode) : status;
}

bool sl_file_may_grow_to(size_t bytes)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur >= bytes;
}
