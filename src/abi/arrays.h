/* Arguments that are arrays of `count` items. A converted copy lives in the call's scratch. */
#ifndef SL_ABI_ARRAYS_H
#define SL_ABI_ARRAYS_H
#include "abi/handles.h"
#include "abi/scratch.h"

ABI_INLINE sl_status abi_require_array(const char *name, const void *array, sl_count count)
{
    return SL_LIKELY(array) || count == 0 ? SL_OK : abi_require_pointer(name, array);
}

/* Widens an array of int. One of MPI_Count or MPI_Aint is used as it is. */
sl_status abi_numbers_in(const char *name, const void *numbers, sl_count count, size_t item_bytes,
                         struct abi_scratch *scratch, const sl_count **ours);

sl_status abi_require_counts(const char *name, const sl_count *counts, sl_count count);

/* Ranks that may be MPI_PROC_NULL. Their upper bound is left to the implementation. */
sl_status abi_ranks_in(const char *name, const int *ranks, int count, struct abi_scratch *scratch,
                       const int **ours);
void abi_ranks_out(int *ranks, int count);

sl_status abi_distributions_in(const char *name, const int *distributions, int count,
                               struct abi_scratch *scratch, const enum sl_distribution **ours);
sl_status abi_dargs_in(const char *name, const int *dargs, int count, struct abi_scratch *scratch,
                       const int **ours);

/* With `block_counts`, the types are for communication: each is committed, except that the type
 * of an empty block may be anything and becomes NULL. */
sl_status abi_datatypes_in(const char *name, const MPI_Datatype *types, sl_count count,
                           const sl_count *block_counts, struct abi_scratch *scratch,
                           struct sl_datatype ***ours);

/* Each may be MPI_INFO_NULL. A count below 1 is left to the implementation. */
sl_status abi_infos_in(const char *name, const MPI_Info *infos, int count,
                       struct abi_scratch *scratch, struct sl_info ***ours);

SL_COLD void abi_explain_request_at(const char *name, int index, MPI_Request request);

ABI_INLINE sl_status abi_requests_in(const char *name, const MPI_Request *requests, int count,
                                     bool nullable, struct abi_scratch *scratch,
                                     struct sl_request ***ours)
{
    struct sl_request **found = abi_scratch_take(scratch, count, sizeof(struct sl_request *));
    if (SL_UNLIKELY(!found))
        return SL_ERR_NO_MEM;
    for (int i = 0; i < count; i++) {
        found[i] = abi_find(&abi_request_kind, ABI_BITS(requests[i]));
        if (SL_UNLIKELY(!found[i] && !(nullable && requests[i] == MPI_REQUEST_NULL))) {
            abi_explain_request_at(name, i, requests[i]);
            return SL_ERR_REQUEST;
        }
    }
    *ours = found;
    return SL_OK;
}

ABI_INLINE void abi_requests_out(struct sl_request *const *ours, int count, MPI_Request *requests)
{
    for (int i = 0; i < count; i++)
        if (!ours[i])
            requests[i] = MPI_REQUEST_NULL;
}

#endif
