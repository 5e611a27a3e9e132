#include "mpi/comm/support.h"

#include <string.h>

int job_thread_level(void)
{
    return MPI_THREAD_MULTIPLE;
}

struct members every(int divisor, int remainder)
{
    struct members members = {0};
    for (int peer = remainder; peer < size; peer += divisor)
        add_member(&members, peer);
    return members;
}

struct members reversed(struct members members)
{
    struct members result = {0};
    while (members.count > 0)
        add_member(&result, members.ranks[--members.count]);
    return result;
}

MPI_Group group_of(struct members members)
{
    MPI_Group world, group;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, members.count, members.ranks, &group);
    MPI_Group_free(&world);
    return group;
}

void check_peers(MPI_Comm comm, struct members expected)
{
    int is_inter, comparison;
    MPI_Group group, wanted = group_of(expected);
    CHECK(comm != MPI_COMM_NULL);
    MPI_Comm_test_inter(comm, &is_inter);
    (is_inter ? MPI_Comm_remote_group : MPI_Comm_group)(comm, &group);
    MPI_Group_compare(group, wanted, &comparison);
    CHECK_EQUAL(comparison, MPI_IDENT);
    MPI_Group_free(&group);
    MPI_Group_free(&wanted);

    MPI_Request sends[MAX_RANKS];
    for (int peer = 0; peer < expected.count; peer++)
        MPI_Isend(&rank, 1, MPI_INT, peer, 0, comm, &sends[peer]);
    for (int peer = 0; peer < expected.count; peer++) {
        int heard;
        MPI_Recv(&heard, 1, MPI_INT, peer, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
        CHECK_EQUAL(heard, expected.ranks[peer]);
    }
    for (int peer = 0; peer < expected.count; peer++)
        MPI_Wait(&sends[peer], MPI_STATUS_IGNORE);
}

void check_and_free(MPI_Comm comm, struct members expected)
{
    CHECK_EQUAL(comm == MPI_COMM_NULL, expected.count == 0);
    if (comm == MPI_COMM_NULL)
        return;
    check_peers(comm, expected);
    MPI_Comm_free(&comm);
}

MPI_Comm evens_and_odds(void)
{
    MPI_Comm side, both;
    MPI_Comm_split(WORLD, rank % 2, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, 1 - rank % 2, 0, &both);
    MPI_Comm_free(&side);
    return both;
}

void check_ints(const int *got, const int *want, int count)
{
    for (int i = 0; i < count; i++)
        CHECK_EQUAL(got[i], want[i]);
}

MPI_Info info_with(const char *key, const char *value)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

const char *value_in(MPI_Info info, const char *key)
{
    static char value[64];
    int room = sizeof value, found;
    MPI_Info_get_string(info, key, &room, value, &found);
    return found ? value : "";
}

bool has_assertion(MPI_Comm comm, const char *key)
{
    MPI_Info hints;
    MPI_Comm_get_info(comm, &hints);
    bool is_set = strcmp(value_in(hints, key), "true") == 0;
    MPI_Info_free(&hints);
    return is_set;
}
