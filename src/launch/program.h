/* Readying one program of a job, so that what is wrong with it is said once, not by every rank. */
#ifndef SL_LAUNCH_PROGRAM_H
#define SL_LAUNCH_PROGRAM_H
#include "base/status.h"
#include "launch/plan.h"

/* Works out the program's environment and path, and checks its settings and directory. A program
 * that is missing is SL_ERR_NO_SUCH_FILE, and one that cannot be executed SL_ERR_ACCESS. */
sl_status sl_program_prepare(struct sl_program *program, const struct sl_environment *for_all);

/* mpiexec's exit status when it could not start a job for this reason. */
int sl_exit_status_for(sl_status status);

#endif
