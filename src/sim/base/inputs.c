#include "sim/base/inputs.h"

#include "sim/base/map.h"

#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

static struct sim_map inputs;

static struct sim_key key_of(const struct stat *facts)
{
    return (struct sim_key){facts->st_dev, facts->st_ino};
}

void sim_note_input(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) == 0)
        sim_map_enter(&inputs, key_of(&facts));
}

static bool is_in_noted_folder(const char *path)
{
    struct stat facts;
    char *real = realpath(path, NULL);
    bool is_noted =
        real && stat(dirname(real), &facts) == 0 && sim_map_find(&inputs, key_of(&facts));
    free(real);
    return is_noted;
}

bool sim_is_input(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISREG(facts.st_mode) &&
           (sim_map_find(&inputs, key_of(&facts)) || is_in_noted_folder(path));
}
