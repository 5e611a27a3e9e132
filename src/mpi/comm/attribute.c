#include "mpi/comm/attribute.h"

#include "boot/boot.h"

bool sl_comm_predefined_attribute(enum sl_attribute key, int *value)
{
    const int values[SL_PREDEFINED_KEYVALS] = {
        [SL_ATTRIBUTE_TAG_UB] = SL_TAG_UB,
        [SL_ATTRIBUTE_HOST] = SL_PROC_NULL,
        [SL_ATTRIBUTE_IO] = SL_ANY_SOURCE,
        [SL_ATTRIBUTE_WTIME_IS_GLOBAL] = sl_job.host_count == 1,
        [SL_ATTRIBUTE_APPNUM] = sl_job.application,
        [SL_ATTRIBUTE_UNIVERSE_SIZE] = sl_job.universe_size,
    };
    *value = values[key];
    return key != SL_ATTRIBUTE_UNIVERSE_SIZE || sl_job.universe_size > 0;
}
