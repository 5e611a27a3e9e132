/* Intercommunicators, and communicators that have no parent. */
#include "mpi/comm/support.h"
#include "support/random.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static struct members other_side(void)
{
    return every(2, 1 - rank % 2);
}

JOB_TEST(leaders_of_any_rank_join_groups_and_disturb_no_receive)
{
    MPI_Comm side, both;
    MPI_Request wildcard;
    int heard, remote_size, is_done;
    MPI_Irecv(&heard, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &wildcard);
    MPI_Comm_split(WORLD, rank % 2, -rank, &side);
    MPI_Intercomm_create(side, every(2, rank % 2).count - 1, rank < 2 ? WORLD : MPI_COMM_NULL,
                         rank < 2 ? 1 - rank : -7, 5, &both);
    MPI_Comm_remote_size(both, &remote_size);
    CHECK_EQUAL(remote_size, other_side().count);
    check_and_free(both, reversed(other_side()));
    MPI_Test(&wildcard, &is_done, MPI_STATUS_IGNORE);
    CHECK(!is_done);
    MPI_Send(&rank, 1, MPI_INT, rank, 0, WORLD);
    MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
    MPI_Comm_free(&side);
}

JOB_TEST(an_intercommunicator_can_be_the_bridge)
{
    MPI_Comm bridge = evens_and_odds(), pair;
    if (rank < size - size % 2) {
        MPI_Intercomm_create(MPI_COMM_SELF, 0, bridge, rank / 2, 0, &pair);
        check_and_free(pair, (struct members){1, {rank ^ 1}});
    }
    MPI_Comm_free(&bridge);
}

JOB_TEST(a_merge_puts_the_high_group_last)
{
    MPI_Comm both = evens_and_odds(), merged;
    for (int high_side = 0; high_side <= 2; high_side++) {
        struct members expected = every(2, high_side == 0), last = every(2, high_side != 0);
        for (int i = 0; i < last.count; i++)
            add_member(&expected, last.ranks[i]);
        MPI_Intercomm_merge(both, rank % 2 == high_side ? rank + 1 : 0, &merged);
        check_and_free(merged, expected);
    }
    MPI_Comm_free(&both);
}

JOB_TEST(intercommunicators_compare_by_both_groups)
{
    MPI_Comm both = evens_and_odds(), others[4];
    MPI_Comm_dup(both, &others[0]);
    MPI_Comm_split(both, 0, rank % 2 ? -rank : rank, &others[1]);
    MPI_Comm_split(WORLD, rank % 2, 0, &others[2]);
    others[3] = both;
    const int expected[] = {MPI_CONGRUENT, MPI_SIMILAR, MPI_UNEQUAL, MPI_IDENT};
    check_peers(others[0], other_side());
    for (int i = 0; i < 4; i++) {
        int result;
        MPI_Comm_compare(both, others[i], &result);
        CHECK_EQUAL(result, expected[i]);
        MPI_Comm_free(&others[i]);
    }
}

JOB_TEST(a_split_or_a_subgroup_needs_members_on_both_sides)
{
    static const int colors[] = {MPI_UNDEFINED, 0, 1};
    MPI_Comm both = evens_and_odds(), part;
    uint64_t seed = 2;
    for (int round = 0; round < 20; round++) {
        int color_of[MAX_RANKS] = {0};
        struct members sides[2] = {{0}, {0}}, none = {0};
        for (int peer = 0; peer < size; peer++)
            color_of[peer] = colors[random_below(&seed, 3)];
        for (int peer = size - 1; peer >= 0; peer--)
            if (color_of[peer] == color_of[rank] && color_of[peer] != MPI_UNDEFINED)
                add_member(&sides[peer % 2], peer);
        MPI_Comm_split(both, color_of[rank], -rank, &part);
        check_and_free(part, sides[1 - rank % 2]);

        MPI_Group group = group_of(color_of[rank] == 0 ? sides[rank % 2] : none);
        MPI_Comm_create(both, group, &part);
        check_and_free(part, color_of[rank] == 0 ? sides[1 - rank % 2] : none);
        MPI_Group_free(&group);
    }
    MPI_Comm_free(&both);
}

JOB_TEST(bad_intercommunicators_are_refused_on_every_rank)
{
    job_return_errors();
    MPI_Comm both = evens_and_odds(), made;
    int remote_size;
    CHECK_ERROR(MPI_Comm_remote_size(WORLD, &remote_size), MPI_ERR_COMM, "not an inter");
    CHECK_ERROR(MPI_Intercomm_merge(WORLD, 0, &made), MPI_ERR_COMM, "not an inter");
    CHECK_ERROR(MPI_Comm_create_group(both, MPI_GROUP_EMPTY, 0, &made), MPI_ERR_COMM, "an inter");
    CHECK_ERROR(MPI_Intercomm_merge(both, rank == 0, &made), MPI_ERR_ARG, "differ");
    CHECK_ERROR(MPI_Intercomm_create(WORLD, size, WORLD, 0, 0, &made), MPI_ERR_RANK, "local_lead");
    CHECK_ERROR(MPI_Intercomm_create(WORLD, 0, WORLD, size, 0, &made), MPI_ERR_RANK, "leader");
    CHECK_ERROR(MPI_Intercomm_create(WORLD, 0, WORLD, 0, 0, &made), MPI_ERR_COMM, "remote one too");
    MPI_Comm_free(&both);
}

static MPI_Comm from_members(struct members members, const char *tag)
{
    MPI_Comm comm;
    MPI_Group group = group_of(members);
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    return comm;
}

static MPI_Comm from_sides(const char *tag)
{
    MPI_Comm comm;
    MPI_Group local = group_of(every(2, rank % 2)), remote = group_of(other_side());
    MPI_Intercomm_create_from_groups(local, 1, rank / 2 == 1 ? remote : MPI_GROUP_NULL, 1, tag,
                                     MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&local);
    MPI_Group_free(&remote);
    return comm;
}

/* The leaders wait for nobody, so rank 0 has all their messages to tell apart. */
JOB_TEST(groups_that_overlap_can_share_a_tag)
{
    for (int leader = 1; leader < size; leader++) {
        struct members pair = {2, {leader, 0}};
        if (rank == 0 || rank == leader)
            check_and_free(from_members(pair, "pair"), pair);
    }
    check_and_free(from_members((struct members){0}, "pair"), (struct members){0});
}

static void *make_many(void *thread)
{
    char tag[32];
    snprintf(tag, sizeof tag, "thread %d", *(int *)thread);
    for (int round = 0; round < 4; round++) {
        MPI_Comm first = from_members(every(1, 0), tag), second = from_sides(tag);
        int heard = rank == 0 ? *(int *)thread : -1;
        MPI_Bcast(&heard, 1, MPI_INT, 0, first);
        CHECK_EQUAL(heard, *(int *)thread);
        check_and_free(first, every(1, 0));
        check_and_free(second, other_side());
    }
    return NULL;
}

JOB_TEST(threads_make_communicators_of_the_same_groups_at_once)
{
    enum { THREADS = 3 };
    pthread_t threads[THREADS];
    int numbers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        numbers[i] = (i + rank) % THREADS;
        CHECK_EQUAL(pthread_create(&threads[i], NULL, make_many, &numbers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

JOB_TEST(the_given_handler_gets_failures_from_the_start)
{
    MPI_Comm comm;
    MPI_Group world = group_of(every(1, 0)), others = group_of(other_side());
    MPI_Info info = info_with("mpi_assert_no_any_source", "true");
    char long_tag[MPI_MAX_STRINGTAG_LEN + 2] = {0};
    memset(long_tag, 'x', sizeof long_tag - 1);
    CHECK_ERROR(MPI_Comm_create_from_group(world, long_tag, info, MPI_ERRORS_RETURN, &comm),
                MPI_ERR_ARG, "stringtag is longer");
    CHECK_ERROR(MPI_Comm_create_from_group(others, "", info, MPI_ERRORS_RETURN, &comm),
                MPI_ERR_GROUP, "not in the group");
    CHECK_ERROR(
        MPI_Intercomm_create_from_groups(world, 0, world, 0, "", info, MPI_ERRORS_RETURN, &comm),
        MPI_ERR_COMM, "remote one too");
    /* With no remote group the call is local, so each rank can make it as often as it likes. */
    for (int call = 0; call <= rank; call++) {
        comm = WORLD;
        MPI_Intercomm_create_from_groups(world, 0, MPI_GROUP_EMPTY, 0, "", info,
                                         MPI_ERRORS_ARE_FATAL, &comm);
        CHECK(comm == MPI_COMM_NULL);
    }

    MPI_Comm_create_from_group(world, long_tag + 1, info, MPI_ERRORS_RETURN, &comm);
    CHECK(has_assertion(comm, "mpi_assert_no_any_source"));
    CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, size, 0, comm), MPI_ERR_RANK, "dest");
    MPI_Comm_free(&comm);
    MPI_Info_free(&info);
    MPI_Group_free(&world);
    MPI_Group_free(&others);
}
