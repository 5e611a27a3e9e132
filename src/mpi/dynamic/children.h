/* The jobs that this process has spawned. Each is run by an mpiexec of its own, a child of this
 * process, and so it does not matter what launched this one. boot/spawning.h has the protocol.
 *
 * Such a job ends if this process does. So a process that has finalized waits for them as it exits.
 */
#ifndef SL_MPI_DYNAMIC_CHILDREN_H
#define SL_MPI_DYNAMIC_CHILDREN_H
#include "base/status.h"

#include <stddef.h>

/* Starts an mpiexec on these orders. Its socket `fd` becomes readable when the job is over, and is
 * the caller's until one of the calls below. Fails with SL_ERR_SPAWN. */
sl_status sl_children_start(const char *orders, size_t length, int *fd);

/* The job has connected. */
void sl_children_keep(int fd);

/* Ends a job that has not. If it was over already, this fails with SL_ERR_SPAWN and the cause. */
sl_status sl_children_give_up(int fd);

#endif
