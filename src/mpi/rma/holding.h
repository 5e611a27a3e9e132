/* Taking and releasing a member's lock: directly where its control is shared, and otherwise through
 * that member, which makes the claim on the origin's behalf. */
#ifndef SL_MPI_RMA_HOLDING_H
#define SL_MPI_RMA_HOLDING_H
#include "mpi/rma/window.h"

/* Waits for the lock. If that is interrupted, the claim stands for good, as it cannot be given up.
 */
sl_status sl_hold_take(const struct sl_win *win, struct sl_target *target, enum sl_lock_type type);

/* Frees what such claims have left at this member. */
void sl_drop_borne_claims(struct sl_win *win);

/* A release has two halves, and between them the caller waits for the target's operations. The
 * first half never waits. Both take a target that is not held too. */
void sl_hold_begin_release(struct sl_win *win, struct sl_target *target);
void sl_hold_end_release(const struct sl_win *win, struct sl_target *target);

#endif
