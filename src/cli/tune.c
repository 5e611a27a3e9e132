/* `sluice tune`: becomes mpiexec, running the tuner. */
#include "base/memory.h"
#include "base/prefix.h"
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sl_status tune(int count, char **words)
{
    char mpiexec[PATH_MAX], tuner[PATH_MAX];
    sl_status status = sl_installed_path("bin/mpiexec", mpiexec);
    if (status == SL_OK)
        status = sl_installed_path("libexec/sluice-tune", tuner);

    const char **command = sl_alloc_zeroed((size_t)count + 4, sizeof *command), **end = command;
    const char *mode = isatty(STDERR_FILENO) ? "terminal" : "plain";
    *end++ = mpiexec;
    for (int i = 0; i < count; i++) {
        if (strcmp(words[i], "--check") == 0)
            mode = "check";
        else
            *end++ = words[i];
    }
    *end++ = tuner;
    *end = mode;
    if (status == SL_OK) {
        execv(mpiexec, (char *const *)command);
        status = sl_fail_errno("cannot run %s", mpiexec);
    }
    free(command);
    return status;
}

const struct sl_command sl_tune_command = {
    .name = "tune",
    .summary = "Find the fastest algorithms for collectives here, for later jobs to use",
    .help = "Usage: sluice tune [--check] [MPIEXEC_OPTION...]\n\n"
            "Times every algorithm on the ranks that the options give, and on parts of them, and\n"
            "adds the winners to the table that SLUICE_TUNING names, or else to\n"
            "~/.config/sluice/tuning.json. Run nothing else meanwhile.\n\n"
            "  --check  change nothing, but compare the rules in force with the fastest\n"
            "           algorithm, at lengths that tuning does not measure\n\n"
            "Example: sluice tune -hosts a,b,c,d -ppn 16\n",
    .run = tune,
};
