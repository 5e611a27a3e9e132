#include "base/prefix.h"
#include "base/settings.h"
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#ifdef SL_HAVE_FABRIC
#define TRANSPORTS "shm tcp udp fabric"
#else
#define TRANSPORTS "shm tcp udp"
#endif

static void print_setting(const struct sl_setting *setting)
{
    char value[SL_SETTING_TEXT_BYTES], allowed[SL_SETTING_TEXT_BYTES];
    sl_setting_format(setting, value);
    sl_setting_format_allowed(setting, allowed);
    printf("\n%s=%s\n    %s\n    Takes %s. The default is %s.\n", setting->name, value,
           setting->help, allowed, setting->default_text);
}

static sl_status info(int count, char **words)
{
    if (count > 0)
        return sl_fail(SL_ERR_ARG, "info takes no argument, and was given '%s'", words[0]);
    char libraries[PATH_MAX];
    sl_status status = sl_installed_path("lib", libraries);
    if (status != SL_OK)
        return status;
    sl_settings_warn_unknown(environ);
    printf("Sluice %s\n"
           "Libraries: libmpi.so.12 (MPICH's ABI) and libmpi_abi.so.1 (the standard ABI), in %s\n"
           "Transports: %s\n",
           SL_VERSION, libraries, TRANSPORTS);
    for (const struct sl_setting *setting = sl_setting_table; setting->name; setting++)
        print_setting(setting);
    return SL_OK;
}

const struct sl_command sl_info_command = {
    .name = "info",
    .summary = "Print the version, the transports, and every setting with its value",
    .help = "Usage: sluice info\n\n"
            "Prints the version, the transports, and every setting as a job started from this\n"
            "environment would have it.\n\n"
            "Example: SLUICE_BUDGET=64M sluice info\n",
    .run = info,
};
