/* Groups: ordered sets of processes, which never change once made. */
#ifndef SL_MPI_GROUP_H
#define SL_MPI_GROUP_H
#include "base/table.h"
#include "mpi/types.h"

/* A process is known by its peer number, which the stream layer addresses. */
struct sl_group {
    struct sl_object object;
    int size;
    int rank; /* Of this process, or SL_UNDEFINED. */
    /* Member i is peers[i] or, where peers is NULL, first_peer + i * stride. */
    int first_peer, stride;
    int *peers;
};

extern struct sl_table sl_groups;

static inline int sl_group_peer(const struct sl_group *group, int rank)
{
    return group->peers ? group->peers[rank] : group->first_peer + rank * group->stride;
}

#endif
