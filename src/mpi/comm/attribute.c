/* The values of the predefined attributes. */
#include "mpi/comm/attribute.h"

#include "boot/boot.h"

sl_status sl_comm_get_attr(struct sl_comm *comm, enum sl_attribute key, int *value, int *found)
{
    (void)comm;
    const int values[SL_ATTRIBUTE_COUNT] = {
        [SL_ATTRIBUTE_TAG_UB] = SL_TAG_UB,
        [SL_ATTRIBUTE_HOST] = SL_PROC_NULL,
        [SL_ATTRIBUTE_IO] = SL_ANY_SOURCE,
        [SL_ATTRIBUTE_WTIME_IS_GLOBAL] = sl_job.host_count == 1,
        [SL_ATTRIBUTE_APPNUM] = sl_job.application,
        [SL_ATTRIBUTE_UNIVERSE_SIZE] = sl_job.universe_size,
        [SL_ATTRIBUTE_LASTUSEDCODE] = SL_STATUS_COUNT - 1,
    };
    *found = key != SL_ATTRIBUTE_UNIVERSE_SIZE || sl_job.universe_size > 0;
    if (*found)
        *value = values[key];
    return SL_OK;
}
