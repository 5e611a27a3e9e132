/* MPI_Status. Its MPI_ERROR is written only by a call that returns MPI_ERR_IN_STATUS, and in an
 * empty status. A send gives one of those too, as the standard leaves its fields undefined. */
#ifndef SL_ABI_STATUSES_H
#define SL_ABI_STATUSES_H
#include "abi/scratch.h"
#include "abi/values.h"
#include "status_layout.h"

/* For a status that is read. */
sl_status abi_require_status(const char *name, const MPI_Status *status);

/* Gives the byte count and whether it was cancelled. */
sl_status abi_status_in(const char *name, const MPI_Status *status, struct sl_outcome *ours);

ABI_INLINE sl_status abi_require_status_or_ignore(const char *name, const MPI_Status *status)
{
    return status == MPI_STATUS_IGNORE ? SL_OK : abi_require_pointer(name, status);
}

ABI_INLINE void abi_status_out(const struct sl_outcome *ours, MPI_Status *status)
{
    abi_store_hidden(ours, status);
    status->MPI_SOURCE = ours->source;
    status->MPI_TAG = ours->tag;
    if (SL_LIKELY(ours->source >= 0))
        return;

    status->MPI_SOURCE = abi_rank_out(ours->source);
    if (ours->tag == SL_ANY_TAG)
        status->MPI_TAG = MPI_ANY_TAG;
    if (ours->source == SL_ANY_SOURCE)
        status->MPI_ERROR = MPI_SUCCESS;
}

/* Room for the outcomes, or NULL for MPI_STATUSES_IGNORE. */
ABI_INLINE sl_status abi_statuses_in(const char *name, const MPI_Status *statuses, int count,
                                     struct abi_scratch *scratch, struct sl_outcome **ours)
{
    *ours = NULL;
    if (statuses == MPI_STATUSES_IGNORE || count == 0)
        return SL_OK;
    if (SL_UNLIKELY(!statuses))
        return abi_require_pointer(name, statuses);
    *ours = abi_scratch_take(scratch, count, sizeof **ours);
    return SL_LIKELY(*ours) ? SL_OK : SL_ERR_NO_MEM;
}

SL_COLD void abi_status_errors_out(const char *call, const struct sl_outcome *ours, int count,
                                   MPI_Status *statuses);

ABI_INLINE void abi_statuses_out(const char *call, sl_status failure, const struct sl_outcome *ours,
                                 int count, MPI_Status *statuses)
{
    if (!ours)
        return;
    for (int i = 0; i < count; i++)
        abi_status_out(&ours[i], &statuses[i]);
    if (SL_UNLIKELY(failure == SL_ERR_IN_STATUS))
        abi_status_errors_out(call, ours, count, statuses);
}

/* MPI_Status_get_source and its kin, which take any value as it is. */
sl_status abi_status_get_source(const MPI_Status *status, int *source);
sl_status abi_status_get_tag(const MPI_Status *status, int *tag);
sl_status abi_status_get_error(const MPI_Status *status, int *error);
sl_status abi_status_set_source(MPI_Status *status, int source);
sl_status abi_status_set_tag(MPI_Status *status, int tag);
sl_status abi_status_set_error(MPI_Status *status, int error);

#endif
