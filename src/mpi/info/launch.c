#include "mpi/info/launch.h"

#include "mpi/info/info_calls.h"

#include <argz.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* A value that is too long for the program's buffer is left out: a part would mislead. */
static void put_if_fits(struct sl_info *info, const char *key, const char *value)
{
    if (value && strlen(value) < SL_INFO_VALUE_LIMIT)
        sl_info_put(info, key, value);
}

/* `words` lie one after another, each with its terminator. */
static void put_command(struct sl_info *info, char *words, size_t bytes)
{
    if (bytes == 0)
        return;
    put_if_fits(info, "command", words);
    size_t first_bytes = strlen(words) + 1;
    if (bytes <= first_bytes)
        return;
    argz_stringify(words + first_bytes, bytes - first_bytes, ' ');
    put_if_fits(info, "argv", words + first_bytes);
}

static void put_own_command(struct sl_info *info)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        return;
    /* A line that fills this is too long in any case. */
    char words[2 * SL_INFO_VALUE_LIMIT + 2] = "";
    put_command(info, words, fread(words, 1, sizeof words - 1, file));
    fclose(file);
}

static void put_surroundings(struct sl_info *info)
{
    put_if_fits(info, "maxprocs", getenv("PMI_PROGRAM_SIZE"));
    struct utsname system;
    if (uname(&system) == 0) {
        sl_info_put(info, "host", system.nodename);
        sl_info_put(info, "arch", system.machine);
    }
    char directory[SL_INFO_VALUE_LIMIT];
    put_if_fits(info, "wdir", getcwd(directory, sizeof directory));
    sl_info_put(info, "mpi_initial_errhandler", "mpi_errors_are_fatal");
}

void sl_info_fill_env(void)
{
    static bool is_filled;
    if (is_filled)
        return;
    is_filled = true;
    put_own_command(SL_INFO_ENV);
    put_surroundings(SL_INFO_ENV);
}

sl_status sl_info_create_env(int argc, char **argv, struct sl_info **info)
{
    char *words = NULL;
    size_t bytes = 0;
    for (int i = 0; argv && i < argc && argv[i]; i++) {
        if (argz_add(&words, &bytes, argv[i]) != 0) {
            free(words);
            return sl_fail(SL_ERR_NO_MEM, "no memory for a copy of argv");
        }
    }
    *info = sl_info_new();
    if (words)
        put_command(*info, words, bytes);
    else
        put_own_command(*info);
    put_surroundings(*info);
    free(words);
    return SL_OK;
}
