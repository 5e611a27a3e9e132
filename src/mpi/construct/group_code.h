/* A group as bytes: the one form in which its members may travel in a message. */
#ifndef SL_MPI_CONSTRUCT_GROUP_CODE_H
#define SL_MPI_CONSTRUCT_GROUP_CODE_H
#include "mpi/comm/group.h"

struct sl_group_code {
    void *bytes; /* From sl_alloc. */
    size_t size_bytes;
};

/* Every process gives the same bytes for the same members in the same order. */
struct sl_group_code sl_group_encode(const struct sl_group *group);

/* The group that any process has encoded so. See sl_peer_for, for members of other jobs. */
struct sl_group *sl_group_decode(struct sl_group_code code);

#endif
