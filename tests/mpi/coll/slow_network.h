/* All the ranks of a collective in this process, over a network that buffers nothing and moves each
 * message at a random moment. A schedule that relies on buffering stalls, and one that touches data
 * in flight gets a wrong result. It stands in for mpi/p2p/batch.h. */
#ifndef TESTS_MPI_COLL_SLOW_NETWORK_H
#define TESTS_MPI_COLL_SLOW_NETWORK_H
#include "mpi/coll/model.h"
#include "mpi/coll/schedule.h"

/* The tests write these, one for each rank. */
extern struct sl_schedule schedules[MAX_RANKS];

/* Runs them all to their end, and destroys them. */
void run_schedules(int size);

/* The same, but one rank starts late, and no other may finish before then. */
void run_schedules_with_latecomer(int size, int late_rank);

#endif
