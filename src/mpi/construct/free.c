#include "mpi/construct/free.h"

#include "mpi/comm/comm.h"
#include "mpi/p2p/attached.h"

sl_status sl_comm_let_go(struct sl_comm *comm)
{
    if (sl_object_is_predefined(&comm->object))
        return sl_fail(SL_ERR_COMM, "%s is predefined, and cannot be freed",
                       sl_comm_predefined_name(comm));
    sl_status status = sl_attributes_clear(&comm->attributes, comm);
    if (status != SL_OK)
        return status;
    sl_attached_close(&comm->attached);
    if (comm == sl_parent_comm)
        sl_parent_comm = NULL;
    return SL_OK;
}

sl_status sl_comm_free(struct sl_comm **comm)
{
    sl_status status = sl_comm_let_go(*comm);
    if (status != SL_OK)
        return status;
    sl_comm_release(*comm);
    *comm = NULL;
    return SL_OK;
}
