#include "base/cgroup.h"

#include "base/compiler.h"
#include "base/text.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { WORD_BYTES = 32 };

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_MAX + WORD_BYTES];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return fopen(path, "re");
}

int64_t sl_cgroup_number(const char *folder, const char *name, int word)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return 0;
    char words[2][WORD_BYTES] = {""};
    int64_t number = 0;
    if (fscanf(file, "%31s %31s", words[0], words[1]) > word)
        sl_parse_integer(words[word], 1, INT64_MAX / 2, &number);
    fclose(file);
    return number;
}

/* In a container the mount's root may be one of the group's ancestors. */
static int64_t least_up_from(const char *mount, const char *controller, const char *group,
                             sl_cgroup_limit *limit_of)
{
    char folder[PATH_MAX];
    bool unified = !*controller;
    snprintf(folder, sizeof folder, "%s%s%s%s", mount, unified ? "" : "/", controller, group);
    int64_t least = INT64_MAX;
    for (char *end = folder + strlen(folder); end && end >= folder + strlen(mount);
         end = strrchr(folder, '/')) {
        *end = '\0';
        int64_t limit = limit_of(folder, unified);
        least = SL_MIN(least, limit);
    }
    return least;
}

static bool lists(char *controllers, const char *controller)
{
    for (char *name; (name = strsep(&controllers, ","));)
        if (strcmp(name, controller) == 0)
            return true;
    return false;
}

int64_t sl_cgroup_least(const char *membership, const char *mount, const char *controller,
                        sl_cgroup_limit *limit_of)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return INT64_MAX;
    int64_t least = INT64_MAX;
    /* Each line is ID:CONTROLLERS:GROUP. The unified hierarchy names no controllers. */
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *group = strsep(&rest, "\n");
        bool unified = group && !*controllers;
        if (unified || (group && lists(controllers, controller))) {
            int64_t limit = least_up_from(mount, unified ? "" : controller, group, limit_of);
            least = SL_MIN(least, limit);
        }
    }
    fclose(file);
    return least;
}

static int64_t memory_limit_of(const char *folder, bool unified)
{
    int64_t limit = sl_cgroup_number(folder, unified ? "memory.max" : "memory.limit_in_bytes", 0);
    return limit ? limit : INT64_MAX;
}

int64_t sl_cgroup_memory_limit(const char *membership, const char *mount)
{
    return sl_cgroup_least(membership, mount, "memory", memory_limit_of);
}

/* In version 2 a group's count includes its descendants', so the least is the nearest group's. In
 * version 1 it does not, and the greatest is wanted. */
static int64_t signed_kills_in(const char *folder, bool unified)
{
    FILE *file = open_in(folder, unified ? "memory.events" : "memory.oom_control");
    if (!file)
        return INT64_MAX;
    int64_t kills = 0;
    for (char name[WORD_BYTES], count[WORD_BYTES]; fscanf(file, "%31s %31s", name, count) == 2;)
        if (strcmp(name, "oom_kill") == 0)
            sl_parse_integer(count, 0, INT64_MAX / 2, &kills);
    fclose(file);
    return unified ? kills : -kills;
}

int64_t sl_cgroup_memory_kills(const char *membership, const char *mount)
{
    int64_t kills = sl_cgroup_least(membership, mount, "memory", signed_kills_in);
    return kills == INT64_MAX ? 0 : SL_MAX(kills, -kills);
}
