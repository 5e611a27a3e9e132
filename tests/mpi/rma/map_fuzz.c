/* A map that passes its check touches only the memory that it was checked against. */
#include "launch/fuzz_target.h"

#include "base/memory.h"
#include "mpi/rma/map.h"

#include <stdlib.h>

enum { MEMORY_BYTES = 1000 };

static bool holds(const void *memory SL_UNUSED, sl_count offset, sl_count bytes)
{
    return offset >= 0 && bytes <= MEMORY_BYTES - offset;
}

/* The first two bytes are the map's offset and its count of bytes. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    if (length < 2)
        return 0;
    struct sl_map map = {data + 2, length - 2, data[0], data[1]};
    if (!sl_map_check(&map, holds, NULL))
        return 0;
    char *memory = sl_alloc_zeroed(MEMORY_BYTES, 1), *packed = sl_alloc(SL_MAX(data[1], 1));
    sl_map_move(&map, memory, packed, SL_PACK);
    sl_map_move(&map, memory, packed, SL_UNPACK);
    free(memory);
    free(packed);
    return 0;
}
