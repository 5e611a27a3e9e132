/* Memory for the converted arrays of one call: on the stack while they are short. */
#ifndef SL_ABI_SCRATCH_H
#define SL_ABI_SCRATCH_H
#include "abi/inline.h"
#include "mpi/types.h"

/* Enough for 256 requests and their outcomes. */
enum { ABI_SCRATCH_BYTES = 256 * (sizeof(void *) + sizeof(struct sl_outcome)) };

struct abi_scratch {
    size_t used_bytes;
    struct abi_spill *spills;
    _Alignas(uint64_t) char room[ABI_SCRATCH_BYTES];
};

void *abi_scratch_spill(struct abi_scratch *scratch, sl_count count, size_t item_bytes);
void abi_scratch_free_spills(struct abi_scratch *scratch);

ABI_INLINE void abi_scratch_open(struct abi_scratch *scratch)
{
    scratch->used_bytes = 0;
    scratch->spills = NULL;
}

/* Room for `count` items, or NULL with the failure text for SL_ERR_NO_MEM. */
ABI_INLINE void *abi_scratch_take(struct abi_scratch *scratch, sl_count count, size_t item_bytes)
{
    size_t first = scratch->used_bytes;
    if (SL_UNLIKELY((size_t)count > (ABI_SCRATCH_BYTES - first) / item_bytes))
        return abi_scratch_spill(scratch, count, item_bytes);
    scratch->used_bytes += SL_ROUND_UP(count * item_bytes, sizeof(uint64_t));
    return &scratch->room[first];
}

ABI_INLINE void abi_scratch_close(struct abi_scratch *scratch)
{
    if (SL_UNLIKELY(scratch->spills))
        abi_scratch_free_spills(scratch);
}

#endif
