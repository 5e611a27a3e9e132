/* Readying the programs of a job, so that what is wrong with one is said once, not by every rank.
 */
#ifndef SL_LAUNCH_PROGRAM_H
#define SL_LAUNCH_PROGRAM_H
#include "base/status.h"
#include "launch/plan.h"

/* Works out each program's environment and checks its settings, which stay loaded. If it runs on
 * this host, finds its path and checks its directory. A program that is missing is
 * SL_ERR_NO_SUCH_FILE, and one that cannot be executed SL_ERR_ACCESS. */
sl_status sl_programs_prepare(struct sl_plan *plan);

/* Fails in the same way, for the errno of an execve. */
sl_status sl_program_explain_exec(const struct sl_program *program, int error);

/* mpiexec's exit status when it could not start a job for this reason. */
int sl_exit_status_for(sl_status status);

#endif
