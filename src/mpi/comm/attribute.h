/* The attributes that MPI predefines. Every communicator has them, with the same values. */
#ifndef SL_MPI_COMM_ATTRIBUTE_H
#define SL_MPI_COMM_ATTRIBUTE_H
#include "mpi/types.h"

enum sl_attribute {
    SL_ATTRIBUTE_TAG_UB,
    SL_ATTRIBUTE_HOST,
    SL_ATTRIBUTE_IO,
    SL_ATTRIBUTE_WTIME_IS_GLOBAL,
    SL_ATTRIBUTE_APPNUM,
    SL_ATTRIBUTE_UNIVERSE_SIZE,
    SL_ATTRIBUTE_LASTUSEDCODE,
    SL_ATTRIBUTE_COUNT
};

/* The heart of MPI_Comm_get_attr. The value, written only if found, is in our own numbering: for
 * HOST and IO it is a rank, and for LASTUSEDCODE the last error class. The binding converts those,
 * and hands out the address of its own copy. */
sl_status sl_comm_get_attr(struct sl_comm *comm, enum sl_attribute key, int *value, int *found);

#endif
