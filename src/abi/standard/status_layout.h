/* The part of an MPI_Status that the standard ABI leaves to us. */
#ifndef SL_ABI_STATUS_LAYOUT_H
#define SL_ABI_STATUS_LAYOUT_H
#include "mpi/types.h"

#include <mpi.h>
#include <string.h>

/* Places in MPI_internal. The byte count takes two. */
enum { ABI_STATUS_BYTES = 0, ABI_STATUS_CANCELLED = 2 };

static inline void abi_store_hidden(const struct sl_outcome *outcome, MPI_Status *status)
{
    memcpy(&status->MPI_internal[ABI_STATUS_BYTES], &outcome->bytes, sizeof outcome->bytes);
    status->MPI_internal[ABI_STATUS_CANCELLED] = outcome->cancelled;
}

static inline void abi_load_hidden(const MPI_Status *status, struct sl_outcome *outcome)
{
    memcpy(&outcome->bytes, &status->MPI_internal[ABI_STATUS_BYTES], sizeof outcome->bytes);
    outcome->cancelled = status->MPI_internal[ABI_STATUS_CANCELLED];
}

#endif
