/* A code lists the members' identities, as peer numbers differ between jobs. */
#include "mpi/construct/group_code.h"

#include "base/memory.h"
#include "mpi/construct/acquaintance.h"

struct sl_group_code sl_group_encode(const struct sl_group *group)
{
    size_t size_bytes = (size_t)group->size * sizeof(struct sl_identity);
    struct sl_identity *members = sl_alloc(size_bytes);
    for (int rank = 0; rank < group->size; rank++)
        members[rank] = sl_identity_of(sl_group_peer(group, rank));
    return (struct sl_group_code){members, size_bytes};
}

struct sl_group *sl_group_decode(struct sl_group_code code)
{
    const struct sl_identity *members = code.bytes;
    int size = (int)(code.size_bytes / sizeof *members), own_rank = SL_UNDEFINED;
    int *peers = sl_resize(NULL, (size_t)size, sizeof *peers);
    for (int rank = 0; rank < size; rank++) {
        peers[rank] = sl_peer_for(members[rank]);
        if (peers[rank] == sl_job.rank)
            own_rank = rank;
    }
    return sl_group_of_peers(peers, size, own_rank);
}
