/* Every collective against the model, by schedules and on the direct path, and the corners that
 * the model does not reach. */
#include "mpi/coll/trial.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

/* Around the rules' thresholds, and past one and two steps of a board, which are 16384 words. */
static const int lengths[] = {0,    1,    2,    7,    16,    17,    128,   129,   257,  1025,
                              1260, 4097, 8192, 8193, 11111, 16384, 16385, 32768, 41001};

/* Bounds the words that the model handles in one trial, so long data runs on few ranks. */
enum { WORD_BUDGET = 100000, SHORT_WORDS = 7 };

typedef void runner(const struct trial *trial, MPI_Comm comm);

/* A communicator's first collectives run by schedules. */
static void run_on_a_fresh_copy(const struct trial *trial, MPI_Comm comm)
{
    MPI_Comm copy;
    MPI_Comm_dup(comm, &copy);
    run_trial(trial, copy);
    MPI_Comm_free(&copy);
}

static void draw_form(struct trial *trial, int form, uint64_t *seed)
{
    trial->in_place = form & 1;
    trial->scrambled = trial->ordered = form & 2;
    trial->salt = random_next(seed);
}

/* Short data runs in every form, and from every root; long data in two forms, from some root. */
static void try_length(runner *run, struct trial trial, MPI_Comm comm, uint64_t *seed)
{
    bool is_short = trial.unit_words <= SHORT_WORDS;
    int root_count = has_root(trial.collective) ? trial.size : 1;
    int trial_count = !is_short ? 2 : root_count > 4 ? root_count : 4;
    int first_root = random_below(seed, root_count), first_form = random_below(seed, 4);
    for (int i = 0; i < trial_count; i++) {
        trial.root = (first_root + i) % root_count;
        draw_form(&trial, first_form ^ (is_short ? i : 3 * i), seed);
        run(&trial, comm);
    }
}

static void try_everything(runner *run, MPI_Comm comm, int comm_size)
{
    uint64_t seed = (uint64_t)comm_size;
    for (int collective = 0; collective < COLLECTIVE_COUNT; collective++) {
        for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
            struct trial trial = {
                .collective = collective, .size = comm_size, .unit_words = lengths[i]};
            int blocks =
                comm_size * (shapes[collective].traits & (DEALS | COLLECTS) ? comm_size : 1);
            if (blocks * lengths[i] <= WORD_BUDGET)
                try_length(run, trial, comm, &seed);
        }
    }
}

static void try_schedules(MPI_Comm comm, int comm_size)
{
    try_everything(run_on_a_fresh_copy, comm, comm_size);
}

static void try_direct_path(MPI_Comm comm, int comm_size)
{
    warm_up(comm);
    try_everything(run_trial, comm, comm_size);
}

JOB_TEST(schedules_match_the_model)
{
    on_each_size(try_schedules);
}

JOB_TEST(the_direct_path_matches_the_model)
{
    on_each_size(try_direct_path);
}

/* Runs a check on a communicator with no board, and on one that has one. */
static void on_both_paths(void (*check)(MPI_Comm comm))
{
    MPI_Comm copy;
    MPI_Comm_dup(WORLD, &copy);
    check(copy);
    warm_up(copy);
    check(copy);
    MPI_Comm_free(&copy);
}

static void check_same_bits(MPI_Comm comm)
{
    enum { LONGEST = 20000 };
    static double sums[LONGEST], rank_0s[LONGEST];
    uint64_t seed = (uint64_t)rank;
    for (int count = 2; count <= LONGEST; count *= 100) {
        for (int i = 0; i < count; i++)
            sums[i] = (double)(int64_t)random_next(&seed) / (1 + random_below(&seed, 1 << 30));
        MPI_Allreduce(MPI_IN_PLACE, sums, count, MPI_DOUBLE, MPI_SUM, comm);
        memcpy(rank_0s, sums, sizeof sums);
        MPI_Bcast(rank_0s, count, MPI_DOUBLE, 0, WORLD);
        for (int i = 0; i < count; i++)
            CHECK(sums[i] == rank_0s[i]);
    }

    /* The larger of two zeros is whichever is on one particular side. */
    union {
        double value;
        int64_t bits;
    } zero = {rank % 2 ? 0.0 : -0.0}, rank_0s_zero;
    MPI_Allreduce(MPI_IN_PLACE, &zero, 1, MPI_DOUBLE, MPI_MAX, comm);
    rank_0s_zero = zero;
    MPI_Bcast(&rank_0s_zero, 1, MPI_DOUBLE, 0, WORLD);
    CHECK_EQUAL(zero.bits, rank_0s_zero.bits);
}

JOB_TEST(every_rank_of_an_allreduce_gets_the_same_bits)
{
    on_both_paths(check_same_bits);
}

static void check_padded_pairs(MPI_Comm comm)
{
    enum { COUNT = 3000 };
    static struct {
        double value;
        int location;
    } pairs[COUNT];
    for (int i = 0; i < COUNT; i++) {
        pairs[i].value = rank == i % size ? i : -1;
        pairs[i].location = rank;
    }
    MPI_Allreduce(MPI_IN_PLACE, pairs, COUNT, MPI_DOUBLE_INT, MPI_MAXLOC, comm);
    for (int i = 0; i < COUNT; i++)
        CHECK(pairs[i].value == i && pairs[i].location == i % size);
}

JOB_TEST(pairs_with_padding_reduce)
{
    on_both_paths(check_padded_pairs);
}

/* One element is longer than a board's step and than a segment, and has gaps on some ranks. */
static void check_long_elements(MPI_Comm comm)
{
    enum { LENGTH = 70000, COUNT = 2 };
    static int numbers[2 * COUNT * LENGTH];
    int stride = 1 + rank % 2;
    MPI_Datatype spaced, element;
    MPI_Type_create_resized(MPI_INT, 0, stride * (MPI_Aint)sizeof(int), &spaced);
    MPI_Type_contiguous(LENGTH, spaced, &element);
    MPI_Type_commit(&element);
    for (int i = 0; i < COUNT * LENGTH; i++)
        numbers[i * stride] = i + rank;
    MPI_Allreduce(MPI_IN_PLACE, numbers, COUNT, element, MPI_MAX, comm);
    for (int i = 0; i < COUNT * LENGTH; i++)
        CHECK(numbers[i * stride] == i + size - 1);
    MPI_Type_free(&spaced);
    MPI_Type_free(&element);
}

JOB_TEST(predefined_operations_reduce_derived_types)
{
    on_both_paths(check_long_elements);
}

static MPI_Datatype new_absolute_type(const int *place)
{
    MPI_Aint address;
    MPI_Datatype type;
    MPI_Get_address(place, &address);
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

static void check_absolute_addresses(MPI_Comm comm)
{
    int own = 100 + rank, all[MAX_RANKS] = {0};
    MPI_Datatype from = new_absolute_type(&own), to = new_absolute_type(all);
    MPI_Allgather(MPI_BOTTOM, 1, from, MPI_BOTTOM, 1, to, comm);
    for (int peer = 0; peer < size; peer++)
        CHECK_EQUAL(all[peer], 100 + peer);
    MPI_Bcast(MPI_BOTTOM, 1, from, size - 1, comm);
    CHECK_EQUAL(own, 100 + size - 1);
    MPI_Type_free(&from);
    MPI_Type_free(&to);
}

JOB_TEST(buffers_may_be_mpi_bottom)
{
    on_both_paths(check_absolute_addresses);
}

JOB_TEST(alltoallw_takes_a_type_for_each_peer)
{
    union {
        short narrow;
        double wide;
    } sent[MAX_RANKS], received[MAX_RANKS];
    int ones[MAX_RANKS], displacements[MAX_RANKS];
    MPI_Datatype types[MAX_RANKS];
    for (int peer = 0; peer < size; peer++) {
        ones[peer] = 1;
        displacements[peer] = peer * (int)sizeof *sent;
        types[peer] = (rank + peer) % 2 ? MPI_SHORT : MPI_DOUBLE;
        if (types[peer] == MPI_SHORT)
            sent[peer].narrow = (short)(100 * rank + peer);
        else
            sent[peer].wide = 100 * rank + peer;
    }
    MPI_Alltoallw(sent, ones, displacements, types, received, ones, displacements, types, WORLD);
    for (int peer = 0; peer < size; peer++)
        CHECK_EQUAL(types[peer] == MPI_SHORT ? received[peer].narrow : received[peer].wide,
                    100 * peer + rank);
}

/* The buffer's address is moved back, so that 64-bit displacements land in a small array. */
JOB_TEST(displacements_may_need_64_bits)
{
    const MPI_Aint far = (MPI_Aint)1 << 33;
    char own = (char)rank, all[MAX_RANKS] = {0};
    MPI_Count ones[MAX_RANKS];
    MPI_Aint displacements[MAX_RANKS];
    for (int peer = 0; peer < size; peer++) {
        ones[peer] = 1;
        displacements[peer] = far + peer;
    }
    MPI_Allgatherv_c(&own, 1, MPI_CHAR, (void *)((uintptr_t)all - (uintptr_t)far), ones,
                     displacements, MPI_CHAR, WORLD);
    for (int peer = 0; peer < size; peer++)
        CHECK_EQUAL(all[peer], peer);
}

static void check_result(int code, bool is_short_of_room)
{
    if (is_short_of_room)
        CHECK_ERROR(code, MPI_ERR_TRUNCATE, "");
    else
        CHECK_EQUAL(code, MPI_SUCCESS);
}

static void check_truncation(MPI_Comm comm)
{
    int last = size - 1, sum;
    int sent[2 * MAX_RANKS] = {0}, received[2 * MAX_RANKS];
    int room = rank == last ? 1 : 2;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);

    received[0] = 7;
    received[1] = rank;
    check_result(MPI_Bcast(received, room, MPI_INT, 0, comm), rank == last && size > 1);
    CHECK_EQUAL(received[1], rank == last ? rank : 0);

    received[size] = -1;
    check_result(MPI_Gather(sent, 2, MPI_INT, received, 1, MPI_INT, last, comm), rank == last);
    CHECK_EQUAL(received[size], -1);
    check_result(MPI_Alltoall(sent, 2, MPI_INT, received, room, MPI_INT, comm), rank == last);
    CHECK(rank != last || received[size] == -1);

    received[1] = -1;
    check_result(MPI_Scatter(sent, 2, MPI_INT, received, room, MPI_INT, 0, comm), rank == last);
    CHECK_EQUAL(received[1], rank == last ? -1 : 0);

    MPI_Allreduce(&room, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, 2 * size - 1);
}

JOB_TEST(truncation_is_reported_and_nobody_hangs)
{
    on_both_paths(check_truncation);
}

static void check_wildcard_is_left_alone(MPI_Comm comm)
{
    int message = -1, sum, done;
    MPI_Request request;
    MPI_Irecv(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &request);
    MPI_Scan(&rank, &sum, 1, MPI_INT, MPI_SUM, comm);
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    MPI_Barrier(comm);
    MPI_Send(&sum, 1, MPI_INT, rank, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(message, rank * (rank + 1) / 2);
}

JOB_TEST(collectives_never_match_a_users_receive)
{
    on_both_paths(check_wildcard_is_left_alone);
}

static void check_send_moves_during_barrier(MPI_Comm comm)
{
    enum { BYTES = 1 << 20 };
    char *data = calloc(BYTES, 1);
    MPI_Request request = MPI_REQUEST_NULL;
    data[BYTES - 1] = (char)rank;
    if (rank == 0)
        MPI_Irecv(data, BYTES, MPI_CHAR, 1, 0, comm, &request);
    if (rank == 1)
        MPI_Ssend(data, BYTES, MPI_CHAR, 0, 0, comm);
    MPI_Barrier(comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(data[BYTES - 1], rank == 0 ? 1 : rank);
    free(data);
}

JOB_TEST(a_rank_in_a_collective_still_receives)
{
    if (size > 1)
        on_both_paths(check_send_moves_during_barrier);
}

static void check_against_model(MPI_Comm comm)
{
    static uint64_t seed = 1;
    for (int turn = 0; turn < 2 * COLLECTIVE_COUNT; turn++) {
        struct trial trial = {.collective = turn / 2, .size = size, .salt = random_next(&seed)};
        trial.root = has_root(trial.collective) ? random_below(&seed, size) : 0;
        trial.unit_words = random_below(&seed, 50);
        trial.in_place = random_below(&seed, 2);
        trial.scrambled = trial.ordered = turn % 2;
        run_trial(&trial, comm);
    }
}

JOB_TEST(every_forced_algorithm_matches_the_model)
{
    on_each_method(check_against_model);
}

JOB_TEST(a_wrong_hint_is_refused)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Info info = new_hint("Bcast = Flat; allreduce=rung");
    job_return_errors();
    const char *cause = "allreduce has no algorithm 'rung'; it has direct, flat, binomial, ring";
    CHECK_ERROR(MPI_Comm_set_info(WORLD, info), MPI_ERR_INFO_VALUE, cause);
    CHECK_ERROR(MPI_Comm_dup_with_info(WORLD, info, &comm), MPI_ERR_INFO_VALUE, cause);
    CHECK_ERROR(MPI_Barrier_init(WORLD, info, &request), MPI_ERR_INFO_VALUE, cause);
    MPI_Info_free(&info);
}
