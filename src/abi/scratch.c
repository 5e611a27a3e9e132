#include "abi/scratch.h"

#include <inttypes.h>
#include <stdlib.h>

struct abi_spill {
    struct abi_spill *next;
};

SL_NOINLINE void *abi_scratch_spill(struct abi_scratch *scratch, sl_count count, size_t item_bytes)
{
    struct abi_spill *spill = NULL;
    if ((size_t)count < PTRDIFF_MAX / 2 / item_bytes)
        spill = malloc(sizeof *spill + (size_t)count * item_bytes);
    if (!spill) {
        sl_fail(SL_ERR_NO_MEM, "cannot copy an array of %" PRId64 " items", count);
        return NULL;
    }
    spill->next = scratch->spills;
    scratch->spills = spill;
    return spill + 1;
}

SL_NOINLINE void abi_scratch_free_spills(struct abi_scratch *scratch)
{
    while (scratch->spills) {
        struct abi_spill *spill = scratch->spills;
        scratch->spills = spill->next;
        free(spill);
    }
}
