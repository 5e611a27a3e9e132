/* Making, comparing and freeing communicators. */
#include "support/job.h"
#include "support/random.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_RANKS = 16 };

static int compare(MPI_Comm first, MPI_Comm second)
{
    int result;
    MPI_Comm_compare(first, second, &result);
    return result;
}

/* Checks, by asking and by communicating, that the members have these ranks in the world. */
static void check_members(MPI_Comm comm, int count, const int *world_ranks)
{
    int comm_size, comm_rank, heard[MAX_RANKS], is_inter;
    MPI_Comm_size(comm, &comm_size);
    MPI_Comm_rank(comm, &comm_rank);
    MPI_Comm_test_inter(comm, &is_inter);
    CHECK_EQUAL(comm_size, count);
    CHECK_EQUAL(world_ranks[comm_rank], rank);
    CHECK(!is_inter);
    MPI_Allgather(&rank, 1, MPI_INT, heard, 1, MPI_INT, comm);
    for (int member = 0; member < count; member++)
        CHECK_EQUAL(heard[member], world_ranks[member]);
}

static MPI_Group new_group(int count, const int *world_ranks)
{
    MPI_Group world, group;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, count, world_ranks, &group);
    MPI_Group_free(&world);
    return group;
}

JOB_TEST(communicators_compare_by_context_order_and_members)
{
    MPI_Comm copy, reversed;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    CHECK_EQUAL(compare(copy, copy), MPI_IDENT);
    CHECK_EQUAL(compare(copy, WORLD), MPI_CONGRUENT);
    CHECK_EQUAL(compare(copy, reversed), size > 1 ? MPI_SIMILAR : MPI_CONGRUENT);
    CHECK_EQUAL(compare(copy, MPI_COMM_SELF), size > 1 ? MPI_UNEQUAL : MPI_CONGRUENT);
    MPI_Comm_free(&copy);
    MPI_Comm_free(&reversed);
    CHECK(copy == MPI_COMM_NULL);
}

/* Each rank leads some of them, and so has minted their contexts. */
JOB_TEST(messages_stay_on_their_own_communicator)
{
    enum { COUNT = 600 };
    static MPI_Comm comms[COUNT];
    static MPI_Request requests[COUNT];
    static int received[COUNT];
    for (int i = 0; i < COUNT; i++) {
        if (i % 3 == 0)
            MPI_Comm_split(WORLD, 0, (rank + i / 3) % size, &comms[i]);
        else
            MPI_Comm_dup(i % 3 == 1 ? comms[i - 1] : MPI_COMM_SELF, &comms[i]);
        MPI_Irecv(&received[i], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], &requests[i]);
    }
    for (int i = COUNT - 1; i >= 0; i--) {
        int comm_rank, comm_size;
        MPI_Comm_rank(comms[i], &comm_rank);
        MPI_Comm_size(comms[i], &comm_size);
        MPI_Send(&i, 1, MPI_INT, (comm_rank + 1) % comm_size, 0, comms[i]);
        MPI_Comm_free(&comms[i]);
    }
    for (int i = 0; i < COUNT; i++) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        CHECK_EQUAL(received[i], i);
    }
}

JOB_TEST(more_communicators_than_16_bits_can_number_live_at_once)
{
    enum { COUNT = 70000 };
    static MPI_Comm copies[COUNT];
    int sum, one = 1;
    for (int i = 0; i < COUNT; i++)
        MPI_Comm_dup(WORLD, &copies[i]);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, copies[COUNT - 1]);
    CHECK_EQUAL(sum, size);
    for (int i = 0; i < COUNT; i++)
        MPI_Comm_free(&copies[i]);
}

JOB_TEST(a_split_orders_by_key_and_then_by_rank)
{
    static const int keys[] = {INT_MIN, -1, 0, INT_MAX}, colors[] = {MPI_UNDEFINED, 0, INT_MAX};
    uint64_t seed = 1;
    for (int round = 0; round < 100; round++) {
        int key_of[MAX_RANKS] = {0}, color_of[MAX_RANKS] = {0}, members[MAX_RANKS], count = 0;
        for (int peer = 0; peer < size; peer++) {
            key_of[peer] = keys[random_below(&seed, 4)];
            color_of[peer] = colors[random_below(&seed, 3)];
        }
        for (int k = 0; k < 4; k++)
            for (int peer = 0; peer < size; peer++)
                if (color_of[peer] == color_of[rank] && key_of[peer] == keys[k])
                    members[count++] = peer;
        MPI_Comm part;
        MPI_Comm_split(WORLD, color_of[rank], key_of[rank], &part);
        CHECK_EQUAL(part == MPI_COMM_NULL, color_of[rank] == MPI_UNDEFINED);
        if (part != MPI_COMM_NULL) {
            check_members(part, count, members);
            MPI_Comm_free(&part);
        }
    }
}

/* The parent's ranks are not the world's. */
JOB_TEST(one_call_creates_communicators_for_disjoint_groups)
{
    int members[MAX_RANKS], count = 0;
    for (int peer = size - 1; peer >= 0; peer--)
        if (peer % 3 == rank % 3)
            members[count++] = peer;
    MPI_Comm rotated, part;
    MPI_Group group = rank % 3 == 2 ? MPI_GROUP_EMPTY : new_group(count, members);
    MPI_Comm_split(WORLD, 0, (rank + 2) % size, &rotated);
    MPI_Comm_create(rotated, group, &part);
    CHECK_EQUAL(part == MPI_COMM_NULL, rank % 3 == 2);
    if (part != MPI_COMM_NULL) {
        MPI_Group_free(&group);
        check_members(part, count, members);
        MPI_Comm_free(&part);
    }
    MPI_Barrier(rotated);
    MPI_Comm_free(&rotated);
}

/* Every other rank leads a pair with rank 0, under one tag, and the first is the slowest. */
JOB_TEST(groups_that_overlap_create_communicators_without_the_rest)
{
    if (rank == 1)
        usleep(10000);
    for (int leader = 1; leader < size; leader++) {
        if (rank != 0 && rank != leader)
            continue;
        int members[] = {leader, 0};
        MPI_Comm pair;
        MPI_Group group = new_group(2, members);
        MPI_Comm_create_group(WORLD, group, INT_MAX, &pair);
        check_members(pair, 2, members);
        MPI_Group_free(&group);
        MPI_Comm_free(&pair);
    }
    MPI_Comm none;
    MPI_Comm_create_group(WORLD, MPI_GROUP_EMPTY, 0, &none);
    CHECK(none == MPI_COMM_NULL);
}

JOB_TEST(a_new_communicator_inherits_the_error_handler)
{
    MPI_Comm parent, children[3];
    MPI_Group group;
    MPI_Comm_dup(WORLD, &parent);
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    MPI_Comm_group(parent, &group);
    MPI_Comm_dup(parent, &children[0]);
    MPI_Comm_split(parent, 0, 0, &children[1]);
    MPI_Comm_create_group(parent, group, 0, &children[2]);
    MPI_Comm_free(&parent);
    MPI_Group_free(&group);
    for (int i = 0; i < 3; i++) {
        CHECK_ERROR(MPI_Bcast(NULL, 0, MPI_INT, size, children[i]), MPI_ERR_ROOT, "root");
        MPI_Comm_free(&children[i]);
    }
}

JOB_TEST(bad_arguments_are_named_and_hang_nobody)
{
    job_return_errors();
    MPI_Comm comm = WORLD;
    CHECK_ERROR(MPI_Comm_free(&comm), MPI_ERR_COMM, "MPI_COMM_WORLD is predefined");

    if (rank == 0) {
        CHECK_ERROR(MPI_Comm_split(WORLD, -5, 0, &comm), MPI_ERR_ARG, "color is -5");
    } else {
        CHECK_EQUAL(MPI_Comm_split(WORLD, 0, 0, &comm), MPI_SUCCESS);
        MPI_Group stranger = new_group(2, (int[]){1, 0});
        MPI_Comm part;
        CHECK_ERROR(MPI_Comm_create(comm, stranger, &part), MPI_ERR_GROUP,
                    "rank 1 of the group is not in the communicator");
        MPI_Barrier(comm);
        MPI_Group_free(&stranger);
        MPI_Comm_free(&comm);
    }
}

static int attribute(MPI_Comm comm, int key)
{
    int *value, found;
    MPI_Comm_get_attr(comm, key, &value, &found);
    CHECK(found);
    return *value;
}

JOB_TEST(every_communicator_has_the_predefined_attributes)
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    CHECK_EQUAL(attribute(copy, MPI_TAG_UB), INT_MAX);
    CHECK_EQUAL(attribute(WORLD, MPI_HOST), MPI_PROC_NULL);
    CHECK_EQUAL(attribute(WORLD, MPI_IO), MPI_ANY_SOURCE);
    CHECK_EQUAL(attribute(WORLD, MPI_WTIME_IS_GLOBAL), true);
    CHECK_EQUAL(attribute(WORLD, MPI_APPNUM), 0);
    CHECK_EQUAL(attribute(WORLD, MPI_LASTUSEDCODE), MPI_ERR_LASTCODE);
    MPI_Comm_free(&copy);
}

JOB_TEST(group_calls_use_the_abis_constants)
{
    MPI_Group self, world, others, none;
    int translated[2], own_rank, result;
    MPI_Comm_group(MPI_COMM_SELF, &self);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_range_excl(world, 1, (int[][3]){{rank, rank, 1}}, &others);
    MPI_Group_rank(others, &own_rank);
    CHECK_EQUAL(own_rank, MPI_UNDEFINED);
    MPI_Group_translate_ranks(self, 2, (int[]){MPI_PROC_NULL, 0}, others, translated);
    CHECK_EQUAL(translated[0], MPI_PROC_NULL);
    CHECK_EQUAL(translated[1], MPI_UNDEFINED);
    MPI_Group_intersection(self, others, &none);
    CHECK(none == MPI_GROUP_EMPTY);
    MPI_Group_compare(none, self, &result);
    CHECK_EQUAL(result, MPI_UNEQUAL);
    MPI_Group_free(&none);
    CHECK(none == MPI_GROUP_NULL);
    MPI_Group_free(&others);
    MPI_Group_free(&world);
    MPI_Group_free(&self);
}
