/* The program that carries a link to another host and starts the relay there: srun inside a Slurm
 * allocation, and ssh otherwise.
 *
 * Its command line holds the host's name and mpiexec's own path, and nothing of the job. It has no
 * terminal, so it can neither ask for a password nor get the user's Ctrl-C. */
#ifndef SL_LAUNCH_CARRIER_H
#define SL_LAUNCH_CARRIER_H
#include "base/status.h"
#include "launch/plan.h"

#include <sys/types.h>

struct sl_carrier {
    const char *name;
    pid_t pid;
    int stream; /* A socket: its standard input and output. It never blocks. */
    int errors; /* Nor does this pipe: its standard error. */
};

/* Fills in what of our surroundings goes to other hosts: the directory, the variables that are not
 * about this host, and the timeout. The settings must be loaded. */
sl_status sl_carrier_pack(struct sl_plan *plan);

/* If the program cannot be executed, it says so on `errors` and ends. */
sl_status sl_carrier_start(const struct sl_plan *plan, const char *host, struct sl_carrier *out);

#endif
