#include "mpi/comm/dup.h"

#include "mpi/comm/create.h"
#include "mpi/comm/hints.h"
#include "mpi/comm/topology.h"

/* Releases the copy if a hint is wrong or a callback fails. */
static sl_status furnish(struct sl_comm *copy, const struct sl_comm *original,
                         const struct sl_info *info)
{
    copy->topology = sl_topology_share(original->topology);
    sl_status status = sl_comm_set_info(copy, info);
    if (status == SL_OK)
        status = sl_attributes_copy(&original->attributes, original, &copy->attributes, copy);
    if (status != SL_OK)
        sl_comm_release(copy);
    return status;
}

sl_status sl_comm_dup_with_info(struct sl_comm *comm, const struct sl_info *info,
                                struct sl_comm **result)
{
    struct sl_comm *copy;
    sl_status status = sl_comm_clone(comm, &copy);
    if (status == SL_OK)
        status = furnish(copy, comm, info);
    if (status == SL_OK)
        *result = copy;
    return status;
}

sl_status sl_comm_dup(struct sl_comm *comm, struct sl_comm **result)
{
    return sl_comm_dup_with_info(comm, NULL, result);
}
