/* The keeper: under another launcher, a parent for one rank that outlives it long enough to have
 * its death recorded. */
#ifndef SL_LAUNCH_KEEPER_H
#define SL_LAUNCH_KEEPER_H
#include "base/status.h"
#include "launch/plan.h"

/* Runs a prepared program, and ends as it does. Returns only if it cannot
 * be run, and then in either process. */
sl_status sl_keeper_run(struct sl_program *program);

#endif
