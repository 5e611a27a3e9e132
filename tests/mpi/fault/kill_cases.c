/* Work of all kinds, in which ranks are killed at seeded moments. Whatever succeeds must be right.
 */
#include "doom.h"
#include "support/job.h"
#include "support/random.h"

#include <mpi-ext.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 4, ITEMS = 1000, MOST_VALUES = 40000, MOST_RANKS = 16, INDICES = 300 };

/* Of the survivors' communicator. */
static MPI_Comm comm;
static int me, members, round_number;
static int64_t out[MOST_VALUES], in[MOST_VALUES];

static bool is_done(int code)
{
    int class;
    MPI_Error_class(code, &class);
    CHECK(class == MPI_SUCCESS || class == MPIX_ERR_PROC_FAILED || class == MPIX_ERR_REVOKED);
    return class == MPI_SUCCESS;
}

static int64_t value_of(int member, int i)
{
    return (int64_t)(member + 1) * 1000003 + (int64_t)i * 7 + round_number * 31 + members;
}

static int64_t sum_of(int i)
{
    return members * value_of(0, i) + INT64_C(1000003) * members * (members - 1) / 2;
}

static void fill(int count)
{
    for (int i = 0; i < count; i++) {
        out[i] = value_of(me, i);
        in[i] = -1;
    }
}

static bool has_come(int code, int member, int count)
{
    for (int i = 0; i < count && code == MPI_SUCCESS; i++)
        CHECK_EQUAL(in[i], value_of(member, i));
    return is_done(code);
}

static bool is_summed(int code, int count)
{
    for (int i = 0; i < count && code == MPI_SUCCESS; i++)
        CHECK_EQUAL(in[i], sum_of(i));
    return is_done(code);
}

static bool shift(int count)
{
    int distance = 1 + round_number % members, source = (me + members - distance) % members;
    fill(count);
    return has_come(MPI_Sendrecv(out, count, MPI_INT64_T, (me + distance) % members, 0, in, count,
                                 MPI_INT64_T, source, 0, comm, MPI_STATUS_IGNORE),
                    source, count);
}

/* More senders than the receiver has rings, so some write to its inbox. */
static bool flood(int count)
{
    enum { MESSAGES = 12 };
    int target = round_number % members;
    bool is_whole = true;
    fill(count);
    for (int i = 0; i < MESSAGES && is_whole && me != target; i++)
        is_whole = is_done(MPI_Send(out, count, MPI_INT64_T, target, count, comm));
    for (int i = 0; i < MESSAGES * (members - 1) && is_whole && me == target; i++) {
        MPI_Status status;
        int code = MPI_Recv(in, count, MPI_INT64_T, MPI_ANY_SOURCE, count, comm, &status);
        is_whole = has_come(code, status.MPI_SOURCE, count);
    }
    return is_whole;
}

static bool allreduce(int count)
{
    fill(count);
    return is_summed(MPI_Allreduce(out, in, count, MPI_INT64_T, MPI_SUM, comm), count);
}

static bool iallreduce(int count)
{
    MPI_Request request;
    fill(count);
    MPI_Iallreduce(out, in, count, MPI_INT64_T, MPI_SUM, comm, &request);
    return is_summed(MPI_Wait(&request, MPI_STATUS_IGNORE), count);
}

static bool broadcast(int count)
{
    int root = round_number % members;
    fill(count);
    if (me == root)
        memcpy(in, out, (size_t)count * sizeof *in);
    return has_come(MPI_Bcast(in, count, MPI_INT64_T, root, comm), root, count);
}

static bool alltoall(int count)
{
    fill(count * members);
    int code = MPI_Alltoall(out, count, MPI_INT64_T, in, count, MPI_INT64_T, comm);
    for (int i = 0; i < count * members && code == MPI_SUCCESS; i++)
        CHECK_EQUAL(in[i], value_of(i / count, me * count + i % count));
    return is_done(code);
}

static bool sparse_allreduce(int count)
{
    int64_t indices[INDICES];
    for (int i = 0; i < count; i++)
        indices[i] = i * 1009;
    fill(count);
    return is_summed(
        MPIX_Sparse_allreduce(out, indices, count, in, indices, count, MPI_INT64_T, MPI_SUM, comm),
        count);
}

static bool duplicate(int count)
{
    MPI_Comm copy;
    (void)count;
    return is_done(MPI_Comm_dup(comm, &copy)) && is_done(MPI_Comm_free(&copy));
}

static const struct step {
    bool (*take)(int count);
    int count;
} STEPS[] = {{shift, 1},
             {flood, 2},
             {allreduce, 1},
             {shift, 400},
             {flood, 1500},
             {broadcast, 3},
             {allreduce, MOST_VALUES},
             {shift, MOST_VALUES},
             {alltoall, 100},
             {iallreduce, 20},
             {broadcast, MOST_VALUES},
             {duplicate, 0},
             {allreduce, 100},
             {sparse_allreduce, INDICES}};

enum { STEP_COUNT = sizeof STEPS / sizeof *STEPS, STAGES_A_ROUND = STEP_COUNT + 2 };

static void move_to(MPI_Comm next)
{
    if (comm != WORLD)
        MPI_Comm_free(&comm);
    comm = next;
    MPI_Comm_rank(comm, &me);
    MPI_Comm_size(comm, &members);
}

/* The members share the items, so the sum does not depend on how many they are. */
static bool try_round(int64_t *sum)
{
    int stage = round_number * STAGES_A_ROUND, is_whole = true;
    for (int i = 0; i < STEP_COUNT; i++) {
        doom_reach(stage + i);
        is_whole = is_whole && STEPS[i].take(STEPS[i].count);
    }
    int64_t part = 0;
    for (int item = me; item < ITEMS; item += members)
        part += item * (round_number + 1);
    doom_reach(stage + STEP_COUNT);
    is_whole = is_whole && is_done(MPI_Allreduce(&part, sum, 1, MPI_INT64_T, MPI_SUM, comm));
    if (!is_whole) {
        doom_reach(DOOM_RECOVERY);
        CHECK_EQUAL(MPIX_Comm_revoke(comm), MPI_SUCCESS);
    }
    doom_reach(stage + STEP_COUNT + 1);
    return is_done(MPIX_Comm_agree(comm, &is_whole)) && is_whole;
}

/* KILL_RANKS lists the victims, by a digit each. The first dies whatever else happens. */
__attribute__((constructor)) static void plan_doom(void)
{
    const char *victims = getenv("KILL_RANKS"), *own = getenv("PMI_RANK");
    const char *place = victims && own ? strchr(victims, *own) : NULL;
    if (!place)
        return;
    rank = *own - '0';
    uint64_t seed = doom_seed() * 100 + (uint64_t)rank;
    int lot = random_below(&seed, 10);
    if (place > victims && lot >= 5)
        doom_plan(DOOM_RECOVERY);
    else if (lot < 2)
        doom_plan(lot == 0 ? DOOM_INIT : DOOM_FINALIZE);
    else
        doom_plan(random_below(&seed, ROUNDS * STAGES_A_ROUND));
    doom_reach(DOOM_INIT);
}

JOB_TEST(survivors_shrink_and_get_the_right_answer)
{
    CHECK(size <= MOST_RANKS);
    job_return_errors();
    comm = WORLD;
    move_to(WORLD);
    int64_t total = 0, sum = 0;
    uint64_t history = 0;
    for (round_number = 0; round_number < ROUNDS; round_number++) {
        while (!try_round(&sum)) {
            MPI_Comm survivors;
            doom_reach(DOOM_RECOVERY);
            CHECK_EQUAL(MPIX_Comm_shrink(comm, &survivors), MPI_SUCCESS);
            move_to(survivors);
            history = history << 8 | (uint64_t)(round_number << 4 | members);
        }
        total += sum;
    }
    CHECK_EQUAL(total, ITEMS * (ITEMS - 1) / 2 * (ROUNDS * (ROUNDS + 1) / 2));
    doom_finish(history);
}

/* Rank r of the team gives the multiples of r + 1. Both forms are used, the persistent one often.
 */
static int sum_replicated(int team_size, int stage, MPI_Request *request)
{
    static int64_t given[INDICES], wanted[INDICES];
    int own = rank % team_size, code = MPI_SUCCESS;
    for (int i = 0; i < INDICES; i++) {
        given[i] = i * (own + 1);
        wanted[i] = i;
        out[i] = value_of(own, (int)given[i]) + stage;
    }
    doom_reach(stage);
    if (stage == 0)
        code = MPIX_Sparse_allreduce_init(out, given, INDICES, in, wanted, INDICES, MPI_INT64_T,
                                          MPI_SUM, WORLD, MPI_INFO_NULL, request);
    if (code != MPI_SUCCESS)
        return code;
    if (stage % 8 == 3)
        return MPIX_Sparse_allreduce(out, given, INDICES, in, wanted, INDICES, MPI_INT64_T, MPI_SUM,
                                     WORLD);
    MPI_Start(request);
    return MPI_Wait(request, MPI_STATUS_IGNORE); // NOLINT(clang-analyzer-optin.mpi.MPI-Checker)
}

static void check_replicated_sum(int team_size, int stage)
{
    for (int i = 0; i < INDICES; i++) {
        int64_t sum = 0;
        for (int giver = 0; giver < team_size; giver++)
            sum += i % (giver + 1) == 0 ? value_of(giver, i) + stage : 0;
        CHECK_EQUAL(in[i], sum);
    }
}

static void ask_for_two_replicas(void)
{
    MPI_Info info;
    job_return_errors();
    MPI_Info_create(&info);
    MPI_Info_set(info, "sluice_sparse_replicas", "2");
    MPI_Comm_set_info(WORLD, info);
    MPI_Info_free(&info);
}

JOB_TEST(losing_one_replica_leaves_the_sum_unchanged)
{
    MPI_Request request;
    ask_for_two_replicas();
    for (int stage = 0; stage < ROUNDS * STAGES_A_ROUND; stage++) {
        CHECK_EQUAL(sum_replicated(size / 2, stage, &request), MPI_SUCCESS);
        check_replicated_sum(size / 2, stage);
    }
    MPI_Request_free(&request);
    doom_finish(0);
}

/* The victims stop at the last stage, if their moment has not come by then. */
JOB_TEST(losing_both_replicas_is_an_error)
{
    MPI_Request request = MPI_REQUEST_NULL;
    const char *victims = getenv("KILL_RANKS");
    int code = MPI_SUCCESS;
    ask_for_two_replicas();
    for (int stage = 0; code == MPI_SUCCESS; stage++) {
        if (stage == ROUNDS * STAGES_A_ROUND && victims && strchr(victims, '0' + rank))
            raise(SIGKILL);
        code = sum_replicated(size / 2, stage, &request);
        if (code == MPI_SUCCESS)
            check_replicated_sum(size / 2, stage);
    }
    CHECK_ERROR(code, MPIX_ERR_PROC_FAILED, "all 2 replicas of rank");
    if (request != MPI_REQUEST_NULL)
        MPI_Request_free(&request);
    doom_finish(0);
}
