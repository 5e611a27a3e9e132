/* A readers' and writers' lock, in memory that several processes may share. Nothing here waits.
 *
 * Writers take turns by ticket. A reader lets the writers that came before it go first, and is then
 * ahead of all later ones, so neither side starves. A reader that insists skips that courtesy: the
 * readers whom those writers wait for may in turn be waiting for it. */
#ifndef SL_MPI_RMA_LOCK_H
#define SL_MPI_RMA_LOCK_H
#include "mpi/rma/rma.h"

#include <stdatomic.h>

/* It starts zeroed. */
struct sl_lock {
    _Atomic uint32_t holders; /* A bit for a writer, and the readers that hold it or are next. */
    _Atomic uint32_t tickets_drawn, tickets_served;
};

/* One process's wish for a lock. */
struct sl_claim {
    enum sl_lock_type type;
    uint32_t ticket;
    bool insists; /* The claimant may set this at any time. */
    bool is_counted;
};

struct sl_claim sl_lock_claim(struct sl_lock *lock, enum sl_lock_type type);

/* Returns true once the claim holds the lock. Until then, it must be called again after every
 * release. A claim cannot be given up. */
bool sl_lock_try(struct sl_lock *lock, struct sl_claim *claim);

void sl_lock_release(struct sl_lock *lock, enum sl_lock_type type);

#endif
