#include "abi/requests.h"

#include "abi/statuses.h"

static sl_status invoke_query(abi_function *function, void *extra_state, struct sl_outcome *outcome,
                              bool is_complete SL_UNUSED)
{
    MPI_Status status = {0};
    abi_status_out(outcome, &status);
    int code = ((MPI_Grequest_query_function *)function)(extra_state, &status);

    /* The inverse of abi_status_out, which converts a tag only beside a source that is no rank. */
    int source = status.MPI_SOURCE, tag = status.MPI_TAG;
    abi_load_hidden(&status, outcome);
    outcome->source = source == MPI_ANY_SOURCE  ? SL_ANY_SOURCE
                      : source == MPI_PROC_NULL ? SL_PROC_NULL
                                                : source;
    outcome->tag = source < 0 && tag == MPI_ANY_TAG ? SL_ANY_TAG : tag;
    return abi_callback_status("query", code);
}

static sl_status invoke_free(abi_function *function, void *extra_state,
                             struct sl_outcome *outcome SL_UNUSED, bool is_complete SL_UNUSED)
{
    return abi_callback_status("free", ((MPI_Grequest_free_function *)function)(extra_state));
}

static sl_status invoke_cancel(abi_function *function, void *extra_state,
                               struct sl_outcome *outcome SL_UNUSED, bool is_complete)
{
    return abi_callback_status(
        "cancel", ((MPI_Grequest_cancel_function *)function)(extra_state, is_complete));
}

struct sl_request_callback abi_query_callback(MPI_Grequest_query_function *function)
{
    return (struct sl_request_callback){invoke_query, (abi_function *)function};
}

struct sl_request_callback abi_free_callback(MPI_Grequest_free_function *function)
{
    return (struct sl_request_callback){invoke_free, (abi_function *)function};
}

struct sl_request_callback abi_cancel_callback(MPI_Grequest_cancel_function *function)
{
    return (struct sl_request_callback){invoke_cancel, (abi_function *)function};
}
