/* Losing ranks, in a job that survives failures.
 *
 * A rank that is on the launcher's roll (boot/roll.h) is buried once all that it sent has been
 * taken in. From then on it has failed: nothing more comes from it, not even the rest of a body,
 * and what is sent to it is dropped. Ranks are buried in the roll's order, which is the same
 * everywhere. */
#ifndef SL_TRANSPORT_LOSS_H
#define SL_TRANSPORT_LOSS_H
#include "boot/boot.h"
#include "boot/roll.h"

/* The ranks that have failed are the first so many of the roll. */
extern int sl_failure_count;
extern bool *sl_failed_ranks; /* For each rank of the job, once any has failed. */

static inline bool sl_has_failed(int peer)
{
    return SL_UNLIKELY(sl_failure_count > 0) && peer >= 0 && peer < sl_job.size &&
           sl_failed_ranks[peer];
}

/* Buries the next rank of the roll, which has one. Returns false if polls must come first. It may
 * run handlers. */
bool sl_try_burial(void);

void sl_losses_stop(void);

#endif
