/* The part of an MPI_Status that programs do not read, as MPICH's ABI lays it out. */
#ifndef SL_ABI_STATUS_LAYOUT_H
#define SL_ABI_STATUS_LAYOUT_H
#include "mpi/types.h"

#include <mpi.h>

static inline void abi_store_hidden(const struct sl_outcome *outcome, MPI_Status *status)
{
    uint64_t bytes = (uint64_t)outcome->bytes;
    status->count_lo = (int)(uint32_t)bytes;
    status->count_hi_and_cancelled = (int)(uint32_t)(bytes >> 32 << 1 | outcome->cancelled);
}

static inline void abi_load_hidden(const MPI_Status *status, struct sl_outcome *outcome)
{
    uint64_t high = (uint32_t)status->count_hi_and_cancelled;
    outcome->bytes = (sl_count)(high >> 1 << 32 | (uint32_t)status->count_lo);
    outcome->cancelled = high & 1;
}

#endif
