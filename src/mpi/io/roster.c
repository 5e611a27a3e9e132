#include "mpi/io/roster.h"

#include "base/memory.h"
#include "mpi/coll/coll.h"
#include "mpi/comm/comm.h"
#include "mpi/datatype/datatype.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct member {
    char host[HOST_NAME_MAX + 1];
    int rank, rank_in_host;
};

static int by_host(const void *left_member, const void *right_member)
{
    const struct member *left = left_member, *right = right_member;
    int order = strcmp(left->host, right->host);
    return order ? order : left->rank - right->rank;
}

static int by_rank_in_host(const void *left_member, const void *right_member)
{
    const struct member *left = left_member, *right = right_member;
    int order = left->rank_in_host - right->rank_in_host;
    return order ? order : left->rank - right->rank;
}

sl_status sl_roster_make(struct sl_comm *comm, struct sl_roster *roster)
{
    size_t size = (size_t)comm->size;
    struct member own = {.rank = comm->rank}, *members = sl_alloc(size * sizeof own);
    gethostname(own.host, sizeof own.host);
    sl_status status = sl_allgather(&own, sizeof own, SL_BYTE, members, sizeof own, SL_BYTE, comm);
    if (status == SL_OK) {
        qsort(members, size, sizeof own, by_host);
        for (size_t i = 1; i < size; i++)
            if (strcmp(members[i].host, members[i - 1].host) == 0)
                members[i].rank_in_host = members[i - 1].rank_in_host + 1;
        qsort(members, size, sizeof own, by_rank_in_host);

        *roster = (struct sl_roster){.ranks = sl_alloc(size * sizeof(int))};
        for (size_t i = 0; i < size; i++) {
            roster->ranks[i] = members[i].rank;
            roster->host_count += members[i].rank_in_host == 0;
        }
    }
    free(members);
    return status;
}
