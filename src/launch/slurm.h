/* The Slurm allocation that mpiexec runs in, if there is one. */
#ifndef SL_LAUNCH_SLURM_H
#define SL_LAUNCH_SLURM_H
#include "launch/hostfile.h"

#include <stdbool.h>

bool sl_in_slurm_allocation(void);

/* Fills an empty list with the allocation's nodes. Each has a slot for each of its tasks. */
sl_status sl_slurm_hosts(struct sl_host_list *list);

#endif
