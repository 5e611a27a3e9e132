/* The front: the mpiexec that the user started. It owns the standard streams, takes the signals,
 * serves PMI and decides when the job ends. It reaches ranks only through agents' links, and on
 * another host through its relay.
 *
 * Front and agents guard each other: whichever dies, the other side kills what is left. */
#ifndef SL_LAUNCH_FRONT_H
#define SL_LAUNCH_FRONT_H
#include "launch/plan.h"

/* Runs the job, once in a process, until none of it is left. Returns mpiexec's exit status. */
int sl_front_run(const struct sl_plan *plan);

#endif
