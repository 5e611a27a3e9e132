#include "mpi/rma/lock.h"

enum { WRITER = 1, READER = 2 };

struct sl_claim sl_lock_claim(struct sl_lock *lock, enum sl_lock_type type)
{
    uint32_t ticket = type == SL_LOCK_EXCLUSIVE ? lock->tickets_drawn++ : lock->tickets_drawn;
    return (struct sl_claim){.type = type, .ticket = ticket};
}

static bool try_to_write(struct sl_lock *lock, const struct sl_claim *claim)
{
    uint32_t nobody = 0;
    if (lock->tickets_served != claim->ticket || lock->holders != nobody ||
        !atomic_compare_exchange_strong(&lock->holders, &nobody, WRITER))
        return false;
    atomic_store_explicit(&lock->tickets_served, claim->ticket + 1, memory_order_release);
    return true;
}

static bool try_to_read(struct sl_lock *lock, struct sl_claim *claim)
{
    if (!claim->is_counted) {
        if (!claim->insists && (int32_t)(lock->tickets_served - claim->ticket) < 0)
            return false;
        lock->holders += READER;
        claim->is_counted = true;
    }
    return !(lock->holders & WRITER);
}

bool sl_lock_try(struct sl_lock *lock, struct sl_claim *claim)
{
    return claim->type == SL_LOCK_EXCLUSIVE ? try_to_write(lock, claim) : try_to_read(lock, claim);
}

void sl_lock_release(struct sl_lock *lock, enum sl_lock_type type)
{
    lock->holders -= type == SL_LOCK_EXCLUSIVE ? WRITER : READER;
}
