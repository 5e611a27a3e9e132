/* Watching the launcher's roll, and acting on what it says. This happens only while the program
 * waits or polls and nothing moves, so traffic pays nothing for it. */
#ifndef SL_MPI_FAULT_WATCH_H
#define SL_MPI_FAULT_WATCH_H
#include <stdint.h>

void sl_faults_start(void);
void sl_faults_stop(void);

/* For sl_engine_on_stall, and returns as that does. */
int64_t sl_faults_watch(void);

/* Has sl_sweep_transfers called before the engine's turn is over. */
void sl_sweep_soon(void);

/* One step of a wait for a failure that is on the roll, or is known to be on its way there. */
struct sl_waiter;
void sl_faults_hasten(struct sl_waiter *waiter);

/* Returns once all who are on the roll now count as failed. */
void sl_faults_catch_up(void);

#endif
