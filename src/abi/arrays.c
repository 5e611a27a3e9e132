#include "abi/arrays.h"

#include <stdio.h>

struct item_name {
    char text[64];
};

static SL_COLD struct item_name item_name(const char *array, sl_count index)
{
    struct item_name name;
    snprintf(name.text, sizeof name.text, "%s[%" PRId64 "]", array, index);
    return name;
}

sl_status abi_numbers_in(const char *name, const void *numbers, sl_count count, size_t item_bytes,
                         struct abi_scratch *scratch, const sl_count **ours)
{
    (void)name;
    *ours = numbers;
    if (item_bytes == sizeof(sl_count))
        return SL_OK;

    const int *narrow = numbers;
    sl_count *wide = abi_scratch_take(scratch, count, sizeof *wide);
    if (!wide)
        return SL_ERR_NO_MEM;
    for (sl_count i = 0; i < count; i++)
        wide[i] = narrow[i];
    *ours = wide;
    return SL_OK;
}

sl_status abi_require_counts(const char *name, const sl_count *counts, sl_count count)
{
    for (sl_count i = 0; i < count; i++)
        if (counts[i] < 0)
            return abi_require_not_negative(item_name(name, i).text, counts[i], SL_ERR_COUNT);
    return SL_OK;
}

sl_status abi_ranks_in(const char *name, const int *ranks, int count, struct abi_scratch *scratch,
                       const int **ours)
{
    int *converted = abi_scratch_take(scratch, count, sizeof *converted);
    if (!converted)
        return SL_ERR_NO_MEM;
    for (int i = 0; i < count; i++) {
        if (ranks[i] < 0 && ranks[i] != MPI_PROC_NULL)
            return abi_require_not_negative(item_name(name, i).text, ranks[i], SL_ERR_RANK);
        converted[i] = ranks[i] < 0 ? SL_PROC_NULL : ranks[i];
    }
    *ours = converted;
    return SL_OK;
}

void abi_ranks_out(int *ranks, int count)
{
    for (int i = 0; i < count; i++)
        ranks[i] = abi_rank_out(ranks[i]);
}

sl_status abi_distributions_in(const char *name, const int *distributions, int count,
                               struct abi_scratch *scratch, const enum sl_distribution **ours)
{
    enum sl_distribution *converted = abi_scratch_take(scratch, count, sizeof *converted);
    if (!converted)
        return SL_ERR_NO_MEM;
    for (int i = 0; i < count; i++) {
        int found = abi_constant_in(abi_distribution_constants, distributions[i]);
        if (found == ABI_NO_CONSTANT)
            return ABI_REFUSE(SL_ERR_ARG, "%s[%d] is %d, which is not a distribution", name, i,
                              distributions[i]);
        converted[i] = (enum sl_distribution)found;
    }
    *ours = converted;
    return SL_OK;
}

sl_status abi_dargs_in(const char *name, const int *dargs, int count, struct abi_scratch *scratch,
                       const int **ours)
{
    (void)name;
    int *converted = abi_scratch_take(scratch, count, sizeof *converted);
    if (!converted)
        return SL_ERR_NO_MEM;
    for (int i = 0; i < count; i++)
        converted[i] = dargs[i] == MPI_DISTRIBUTE_DFLT_DARG ? SL_DISTRIBUTE_DFLT_DARG : dargs[i];
    *ours = converted;
    return SL_OK;
}

static sl_status item_datatype_in(const char *name, MPI_Datatype type, bool committed,
                                  struct sl_datatype **ours)
{
    return committed ? abi_committed_datatype_in(name, type, ours)
                     : abi_datatype_in(name, type, ours);
}

sl_status abi_datatypes_in(const char *name, const MPI_Datatype *types, sl_count count,
                           const sl_count *block_counts, struct abi_scratch *scratch,
                           struct sl_datatype ***ours)
{
    struct sl_datatype **found = abi_scratch_take(scratch, count, sizeof(struct sl_datatype *));
    if (!found)
        return SL_ERR_NO_MEM;
    for (sl_count i = 0; i < count; i++) {
        if (block_counts && block_counts[i] == 0)
            found[i] = NULL;
        /* Only a failure pays for the item's name. */
        else if (item_datatype_in(name, types[i], block_counts, &found[i]) != SL_OK)
            return item_datatype_in(item_name(name, i).text, types[i], block_counts, &found[i]);
    }
    *ours = found;
    return SL_OK;
}

void abi_explain_request_at(const char *name, int index, MPI_Request request)
{
    abi_explain_handle(&abi_request_kind, item_name(name, index).text, ABI_BITS(request));
}

sl_status abi_infos_in(const char *name, const MPI_Info *infos, int count,
                       struct abi_scratch *scratch, struct sl_info ***ours)
{
    count = SL_MAX(count, 0);
    struct sl_info **found = abi_scratch_take(scratch, count, sizeof(struct sl_info *));
    sl_status status = found ? abi_require_array(name, infos, count) : SL_ERR_NO_MEM;
    for (int i = 0; i < count && status == SL_OK; i++)
        status = abi_nullable_info_in(name, infos[i], &found[i]);
    *ours = found;
    return status;
}
