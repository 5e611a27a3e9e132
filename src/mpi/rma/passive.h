/* What operations need of passive-target synchronisation. */
#ifndef SL_MPI_RMA_PASSIVE_H
#define SL_MPI_RMA_PASSIVE_H
#include "mpi/rma/window.h"

/* For a target that is not open. MPI_Win_lock_all puts off the locks that take messages, so this
 * may be the time for one, and then it waits. Otherwise it is SL_ERR_RMA_SYNC. */
SL_COLD sl_status sl_target_open(struct sl_win *win, struct sl_target *target);

#endif
