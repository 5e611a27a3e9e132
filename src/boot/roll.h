/* The roll: what mpiexec tells the ranks of a job that survives failures, in memory that they map.
 *
 * mpiexec is the only judge of who is dead. A rank is entered once it can do nothing more, and
 * every host's roll has the same ranks in the same order, so a count is enough to name a set of
 * them. */
#ifndef SL_BOOT_ROLL_H
#define SL_BOOT_ROLL_H
#include "base/status.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define SL_ROLL_VARIABLE "PMI_ROLL_FD"

struct sl_roll {
    _Atomic uint32_t votes; /* Twice the number that are over, plus the outcome of the last. */
    _Atomic int32_t dead_count;
    int32_t dead[];
};

static inline size_t sl_roll_bytes(int rank_count)
{
    return sizeof(struct sl_roll) + (size_t)rank_count * sizeof(int32_t);
}

/* In a rank: NULL unless the job survives failures. */
extern const struct sl_roll *sl_roll;

/* Maps the roll that this rank has inherited, unless it has done so before. */
sl_status sl_roll_open(void);

static inline int sl_roll_count(void)
{
    return sl_roll ? sl_roll->dead_count : 0;
}

/* Whether the rank is among the first `count` dead. */
bool sl_roll_has(int rank, int count);

/* For a step of the start that has failed, perhaps because a rank has died: returns true if the
 * roll grows beyond `count` within a short while. */
bool sl_roll_grows(int count);

#endif
