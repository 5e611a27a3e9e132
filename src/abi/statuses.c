#include "abi/statuses.h"

sl_status abi_require_status(const char *name, const MPI_Status *status)
{
    if (status == MPI_STATUS_IGNORE)
        return ABI_REFUSE(SL_ERR_ARG, "%s is MPI_STATUS_IGNORE", name);
    return abi_require_pointer(name, status);
}

sl_status abi_status_in(const char *name, const MPI_Status *status, struct sl_outcome *ours)
{
    *ours = (struct sl_outcome){0};
    sl_status failure = abi_require_status(name, status);
    if (!failure)
        abi_load_hidden(status, ours);
    return failure;
}

void abi_status_errors_out(const char *call, const struct sl_outcome *ours, int count,
                           MPI_Status *statuses)
{
    /* The failure text is that of the first operation to have failed. */
    bool explained = false;
    for (int i = 0; i < count; i++) {
        sl_status error = ours[i].error;
        bool explain = !explained && error != SL_OK && error != SL_ERR_PENDING;
        statuses[i].MPI_ERROR =
            explain ? abi_new_error_code(call, error) : abi_bare_error_code(error);
        explained |= explain;
    }
}

sl_status abi_status_get_source(const MPI_Status *status, int *source)
{
    *source = status->MPI_SOURCE;
    return SL_OK;
}

sl_status abi_status_set_source(MPI_Status *status, int source)
{
    status->MPI_SOURCE = source;
    return SL_OK;
}

sl_status abi_status_get_tag(const MPI_Status *status, int *tag)
{
    *tag = status->MPI_TAG;
    return SL_OK;
}

sl_status abi_status_set_tag(MPI_Status *status, int tag)
{
    status->MPI_TAG = tag;
    return SL_OK;
}

sl_status abi_status_get_error(const MPI_Status *status, int *error)
{
    *error = status->MPI_ERROR;
    return SL_OK;
}

sl_status abi_status_set_error(MPI_Status *status, int error)
{
    status->MPI_ERROR = error;
    return SL_OK;
}
