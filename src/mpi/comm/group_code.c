/* Peer numbers are the same throughout a job, so a code lists them. */
#include "mpi/comm/group_code.h"

#include "base/memory.h"
#include "boot/boot.h"

struct sl_group_code sl_group_encode(const struct sl_group *group)
{
    size_t size_bytes = (size_t)group->size * sizeof(int);
    int *peers = sl_alloc(size_bytes);
    for (int rank = 0; rank < group->size; rank++)
        peers[rank] = sl_group_peer(group, rank);
    return (struct sl_group_code){peers, size_bytes};
}

struct sl_group *sl_group_decode(struct sl_group_code code)
{
    const int *listed = code.bytes;
    int size = (int)(code.size_bytes / sizeof *listed), own_rank = SL_UNDEFINED;
    int *peers = sl_alloc(code.size_bytes);
    for (int rank = 0; rank < size; rank++) {
        peers[rank] = listed[rank];
        if (peers[rank] == sl_job.rank)
            own_rank = rank;
    }
    return sl_group_of_peers(peers, size, own_rank);
}
