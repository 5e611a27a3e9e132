#include "report/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Only trying tells: permissions say nothing of read-only mounts, or of what root may do. */
static sl_status try_writing(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd >= 0)
        unlink(path);
    else if (errno == EEXIST)
        fd = open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666);
    if (fd < 0)
        return sl_fail(SL_ERR_ARG, "cannot write the report to %.160s: %s", path, strerror(errno));
    close(fd);
    return SL_OK;
}

bool sl_destination_is_named(const char *setting)
{
    return *setting && strcasecmp(setting, "none") != 0;
}

sl_status sl_destination_check_name(const char *name)
{
    const char *ending = strrchr(name, '.');
    if (!ending || (strcasecmp(ending, ".html") != 0 && strcasecmp(ending, ".htm") != 0))
        return sl_fail(SL_ERR_ARG, "the name of a report must end in .html, and is '%.160s'", name);
    return SL_OK;
}

sl_status sl_destination_check(const char *name, struct sl_destination *destination)
{
    if (sl_destination_check_name(name) != SL_OK)
        return SL_ERR_ARG;
    const char *ending = strrchr(name, '.');
    char folder[PATH_MAX] = "";
    if (*name != '/' && !getcwd(folder, sizeof folder))
        return sl_fail_errno("cannot find the working directory, for the report");
    const char *slash = *folder ? "/" : "";
    if (snprintf(destination->page, PATH_MAX, "%s%s%s", folder, slash, name) >= PATH_MAX ||
        snprintf(destination->data, PATH_MAX, "%s%s%.*s.json", folder, slash, (int)(ending - name),
                 name) >= PATH_MAX)
        return sl_fail(SL_ERR_ARG, "the path of the report is too long: %.160s", name);
    sl_status status = try_writing(destination->page);
    return status == SL_OK ? try_writing(destination->data) : status;
}
