#include "report/destination.h"

#include "base/draft.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

sl_status sl_destination_check_data(const struct sl_destination *destination)
{
    struct stat old;
    if (stat(destination->data, &old) != 0 || !S_ISREG(old.st_mode) || old.st_size == 0)
        return SL_OK;
    char head[256] = "";
    FILE *file = fopen(destination->data, "re");
    if (file) {
        head[fread(head, 1, sizeof head - 1, file)] = '\0';
        fclose(file);
    }
    if (strstr(head, "\"" SL_TRAFFIC_FORMAT "\""))
        return SL_OK;
    return sl_fail(SL_ERR_ARG, "%.160s is no report, and is kept; give the report another name",
                   destination->data);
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
    if (sl_draft_try(destination->page) != SL_OK || sl_draft_try(destination->data) != SL_OK)
        return sl_fail(SL_ERR_ARG, "cannot make the report: %s", sl_failure_text());
    return sl_destination_check_data(destination);
}
