/* Splitting a communicator by what its members share. */
#ifndef SL_MPI_CONSTRUCT_SPLIT_TYPE_H
#define SL_MPI_CONSTRUCT_SPLIT_TYPE_H
#include "mpi/info/info.h"

enum sl_split_type {
    SL_SPLIT_SHARED,
    SL_SPLIT_HW_GUIDED,
    SL_SPLIT_HW_UNGUIDED,
    SL_SPLIT_RESOURCE_GUIDED,
    SL_SPLIT_NOWHERE /* MPI_UNDEFINED */
};

/* Gives NULL to a rank that names no known resource, or is not bound within one instance of it. An
 * unguided split writes the resource that it chose into `info`. A rank that fails still takes
 * part, so the others do not hang. */
sl_status sl_comm_split_type(struct sl_comm *comm, enum sl_split_type type, int key,
                             struct sl_info *info, struct sl_comm **result);

#endif
