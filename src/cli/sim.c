/* `sluice sim`: becomes the simulator, which has the MPI library in it. */
#include "base/memory.h"
#include "base/prefix.h"
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sl_status simulate(int count, char **words)
{
    char simulator[PATH_MAX];
    sl_status status = sl_installed_path("libexec/sluice-sim", simulator);
    if (status != SL_OK)
        return status;
    char **command = sl_alloc_zeroed((size_t)count + 2, sizeof *command);
    command[0] = simulator;
    memcpy(command + 1, words, (size_t)count * sizeof *words);
    execv(simulator, command);
    status = sl_fail_errno("cannot run %s", simulator);
    free(command);
    return status;
}

const struct sl_command sl_sim_command = {
    .name = "sim",
    .summary = "Simulate a network, to see how a routing or a job would fare on it",
    .run = simulate,
};
