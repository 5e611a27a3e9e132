/* Collectives that do not match, and legal ones that look as if they did not. The last rank is the
 * odd one out. It runs with and without SLUICE_CHECK. */
#include "support/job.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_RANKS = 8, LONG_COUNT = 100 * 1000, CALLS_FOR_A_BOARD = 9 };

static int in[MOST_RANKS * LONG_COUNT], out[MOST_RANKS * LONG_COUNT];
static int ones[MOST_RANKS] = {1, 1, 1, 1, 1, 1, 1, 1};
static int places[MOST_RANKS] = {0, 2, 4, 6, 8, 10, 12, 14};

static bool is_odd(void)
{
    return rank == size - 1;
}

static bool is_checked(void)
{
    return getenv("SLUICE_CHECK");
}

/* Some rank has failed with this class, and with both texts. Under SLUICE_CHECK all have failed. */
static void expect(int line, int code, int class, const char *one, const char *other)
{
    char text[MPI_MAX_ERROR_STRING];
    int length, got, is_found;
    MPI_Error_string(code, text, &length);
    MPI_Error_class(code, &got);
    is_found = got == class && strstr(text, one) && strstr(text, other);
    MPI_Allreduce(MPI_IN_PLACE, &is_found, 1, MPI_INT, MPI_LOR, WORLD);
    if (!is_found)
        fprintf(stderr, "rank %d: %s\n", rank, text);
    MPI_Barrier(WORLD);
    if (!is_found || (is_checked() && code == MPI_SUCCESS))
        job_fail(__FILE__, line, "no failure with '%s' and '%s'", one, other);
}

#define EXPECT(call, one, other) expect(__LINE__, (call), MPI_ERR_NOT_SAME, (one), (other))
#define EXPECT_CUT(call, one, other) expect(__LINE__, (call), MPI_ERR_TRUNCATE, (one), (other))

static MPI_Comm new_comm(int warm_ups)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    for (int i = 0; i < warm_ups; i++)
        MPI_Barrier(comm);
    return comm;
}

/* By schedules, while a board is sought, and on the board. */
static void on_each_path(void (*check)(MPI_Comm comm))
{
    static const int warm_ups[] = {0, CALLS_FOR_A_BOARD - 2, CALLS_FOR_A_BOARD};
    for (int i = 0; i < 3; i++) {
        MPI_Comm comm = new_comm(warm_ups[i]);
        check(comm);
        MPI_Comm_free(&comm);
    }
}

static void check_still_works(MPI_Comm comm)
{
    int sum;
    CHECK_EQUAL(MPI_Allreduce(ones, &sum, 1, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
    CHECK_EQUAL(sum, size);
}

static void differ_in_op(MPI_Comm comm)
{
    int code = MPI_Allreduce(in, out, 1, MPI_INT, is_odd() ? MPI_MAX : MPI_SUM, comm);
    CHECK(code != MPI_SUCCESS);
    EXPECT(code, "calls MPI_Allreduce with op MPI_SUM", "calls MPI_Allreduce with op MPI_MAX");
    EXPECT(MPI_Reduce(in, out, 1, is_odd() ? MPI_FLOAT : MPI_INT, MPI_SUM, 0, comm), "MPI_INT",
           "MPI_FLOAT");
    check_still_works(comm);
}

JOB_TEST(operations_and_their_types_must_match)
{
    on_each_path(differ_in_op);
}

static void differ_in_count(MPI_Comm comm)
{
    int code = MPI_Allreduce(in, out, is_odd() ? 1 : 2, MPI_INT, MPI_SUM, comm);
    CHECK(code != MPI_SUCCESS);
    EXPECT(code, "8 bytes", "MPI_Allreduce with a count");
    EXPECT(MPI_Allreduce(in, out, is_odd() ? 0 : 3, MPI_INT, MPI_SUM, comm), "12 bytes", "count");
    EXPECT_CUT(MPI_Reduce(in, out, is_odd() ? LONG_COUNT : 1, MPI_INT, MPI_SUM, 0, comm), "4 bytes",
               "400000");
    EXPECT(MPI_Bcast(out, is_odd() ? 5 : 1, MPI_INT, 0, comm), "MPI_Bcast", "20 bytes");
    EXPECT(MPI_Gather(in, is_odd() ? 1 : 3, MPI_INT, out, 3, MPI_INT, 0, comm), "MPI_Gather",
           "12 bytes");
    EXPECT(MPI_Scatter(in, 1, MPI_INT, out, is_odd() ? 3 : 1, MPI_INT, 0, comm), "MPI_Scatter",
           "12 bytes");
    EXPECT(MPI_Allgather(in, 1, MPI_INT, out, 3, MPI_INT, comm), "MPI_Allgather", "count");
    /* Over several steps of a board, whose number differs too. */
    int block = is_odd() ? LONG_COUNT / 3 : LONG_COUNT / 5;
    EXPECT_CUT(MPI_Alltoall(in, block, MPI_INT, out, block, MPI_INT, comm), "MPI_Alltoall",
               "133332");
    EXPECT(MPI_Scatter(in, LONG_COUNT / 5, MPI_INT, out, block, MPI_INT, 0, comm), "MPI_Scatter",
           "133332");
    EXPECT_CUT(MPI_Allreduce(in, out, block, MPI_INT, MPI_SUM, comm), "MPI_Allreduce", "133332");
    EXPECT_CUT(MPI_Gatherv(in, is_odd() ? 2 : 1, MPI_INT, out, ones, places, MPI_INT, 0, comm),
               "MPI_Gatherv", "sends it 8");
    check_still_works(comm);
}

JOB_TEST(counts_must_match)
{
    on_each_path(differ_in_count);
}

JOB_TEST(counts_that_choose_different_algorithms_hang_nobody)
{
    MPI_Comm comm = new_comm(0);
    int code = MPI_Allreduce(in, out, is_odd() ? 1 : LONG_COUNT, MPI_INT, MPI_SUM, comm);
    CHECK(code != MPI_SUCCESS);
    EXPECT(code, "MPI_Allreduce", "400000 bytes");
    check_still_works(comm);
    MPI_Comm_free(&comm);
}

/* The late rank finds the others' messages waiting, so it sees the mismatch before it sends. */
static MPI_Comm entered_late_by(int late, MPI_Comm comm)
{
    MPI_Barrier(WORLD);
    double end = MPI_Wtime() + 0.01;
    for (int flag; rank == late && MPI_Wtime() < end;)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &flag, MPI_STATUS_IGNORE);
    return comm;
}

JOB_TEST(every_rank_names_the_other_side_whoever_comes_late)
{
    for (int late = 0; late < size; late++) {
        MPI_Comm comm = new_comm(0);
        int count = is_odd() ? 300 : 200;
        CHECK_ERROR(
            MPI_Alltoall(in, count, MPI_INT, out, count, MPI_INT, entered_late_by(late, comm)),
            is_odd() ? MPI_ERR_NOT_SAME : MPI_ERR_TRUNCATE, is_odd() ? " 800" : " 1200");
        CHECK_ERROR(MPI_Allreduce(in, out, 1, MPI_INT, is_odd() ? MPI_MAX : MPI_SUM,
                                  entered_late_by(late, comm)),
                    MPI_ERR_NOT_SAME, is_odd() ? "with op MPI_SUM" : "with op MPI_MAX");
        CHECK_ERROR(MPI_Allreduce(in, out, 1, is_odd() ? MPI_FLOAT : MPI_INT, MPI_SUM,
                                  entered_late_by(late, comm)),
                    MPI_ERR_NOT_SAME, is_odd() ? "MPI_INT" : "MPI_FLOAT");
        MPI_Request request;
        entered_late_by(late, comm);
        if (is_odd())
            MPI_Iallgather(in, 1, MPI_INT, out, 1, MPI_INT, comm, &request);
        CHECK_ERROR(is_odd() ? MPI_Wait(&request, MPI_STATUS_IGNORE)
                             : MPI_Alltoall(in, 1, MPI_INT, out, 1, MPI_INT, comm),
                    MPI_ERR_NOT_SAME, is_odd() ? "calls MPI_Alltoall" : "calls MPI_Iallgather");
        MPI_Comm_free(&comm);
    }
}

static void differ_in_call(MPI_Comm comm)
{
    EXPECT(is_odd() ? MPI_Allgather(in, 1, MPI_INT, out, 1, MPI_INT, comm)
                    : MPI_Alltoall(in, 1, MPI_INT, out, 1, MPI_INT, comm),
           "calls MPI_Allgather", "calls MPI_Alltoall");
}

static void differ_in_path(MPI_Comm comm)
{
    EXPECT(is_odd() ? MPI_Alltoallv(in, ones, places, MPI_INT, out, ones, places, MPI_INT, comm)
                    : MPI_Barrier(comm),
           "calls MPI_Alltoallv", "calls MPI_Barrier");
}

static void differ_in_purpose(MPI_Comm comm)
{
    MPI_Comm made;
    EXPECT(is_odd() ? MPI_Comm_split(comm, 0, 0, &made)
                    : MPI_Allgather(in, 4, MPI_INT, out, 4, MPI_INT, comm),
           "calls MPI_Comm_split", "calls MPI_Allgather");
}

JOB_TEST(calls_must_match)
{
    on_each_path(differ_in_call);
    on_each_path(differ_in_path);
    on_each_path(differ_in_purpose);
}

JOB_TEST(a_wait_reports_the_mismatch_of_its_collective)
{
    MPI_Comm comm = new_comm(0);
    MPI_Op op = is_odd() ? MPI_MIN : MPI_BOR;
    MPI_Request request;
    CHECK_EQUAL(MPI_Iallreduce(in, out, 1, MPI_INT, op, comm, &request), MPI_SUCCESS);
    EXPECT(MPI_Wait(&request, MPI_STATUS_IGNORE), "MPI_Iallreduce with op MPI_MIN", "MPI_BOR");

    int code = MPI_Allreduce_init(in, out, 1, MPI_INT, op, comm, MPI_INFO_NULL, &request);
    CHECK_EQUAL(code != MPI_SUCCESS, is_checked());
    if (code == MPI_SUCCESS) {
        MPI_Start(&request);
        code = MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Request_free(&request);
    }
    EXPECT(code, "MPI_Allreduce_init with op MPI_MIN", "MPI_BOR");

    if (is_odd())
        MPI_Ibarrier(comm, &request);
    EXPECT(is_odd() ? MPI_Wait(&request, MPI_STATUS_IGNORE) : MPI_Barrier(comm),
           "calls MPI_Ibarrier", "calls MPI_Barrier");
    MPI_Comm_free(&comm);
}

/* The odd rank against the rest. */
static MPI_Comm new_intercomm(void)
{
    MPI_Comm side, inter;
    MPI_Comm_split(WORLD, is_odd(), 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, is_odd() ? 0 : size - 1, 0, &inter);
    MPI_Comm_set_errhandler(inter, MPI_ERRORS_RETURN);
    MPI_Comm_free(&side);
    return inter;
}

JOB_TEST(an_intercommunicators_ranks_are_named_by_their_group)
{
    MPI_Comm inter = new_intercomm();
    EXPECT(MPI_Allreduce(in, out, 1, MPI_INT, is_odd() ? MPI_MAX : MPI_SUM, inter),
           "local rank 0 calls", "remote rank 0 calls");
    MPI_Comm_free(&inter);
}

JOB_TEST(the_setting_catches_what_no_message_shows)
{
    if (!is_checked())
        return;
    MPI_Comm comm = new_comm(0);
    EXPECT(MPI_Bcast(out, 1, MPI_INT, rank, comm), "with rank 0 as root", "with rank 1 as root");
    EXPECT(MPI_Bcast(out, 1, is_odd() ? MPI_FLOAT : MPI_INT, 0, comm), "MPI_FLOAT", "MPI_INT");
    int none[MOST_RANKS] = {0};
    EXPECT(MPI_Alltoallv(in, none, places, MPI_INT, out, is_odd() ? ones : none, places, MPI_INT,
                         comm),
           "expects 4 bytes", "sends it 0");

    MPI_Datatype pair, members[] = {MPI_INT, MPI_FLOAT, MPI_INT};
    MPI_Type_create_struct(2, ones, (MPI_Aint[]){0, 4}, members + is_odd(), &pair);
    MPI_Type_commit(&pair);
    EXPECT(MPI_Bcast(out, 3, pair, 0, comm), "MPI_Bcast", "other mixed elements");
    MPI_Type_free(&pair);
    check_still_works(comm);
    MPI_Comm_free(&comm);
}

JOB_TEST(the_setting_checks_constructors)
{
    if (!is_checked())
        return;
    MPI_Comm comm = new_comm(0), made;
    MPI_Win win;
    void *base;
    EXPECT(MPI_Cart_create(comm, 1, &size, (int[]){is_odd()}, 0, &made), "MPI_Cart_create",
           "periods");
    EXPECT(MPI_Graph_create(comm, 2, (int[]){1, 2}, (int[]){1, is_odd()}, 0, &made),
           "MPI_Graph_create", "edges");
    EXPECT(is_odd() ? MPI_Comm_dup(comm, &made) : MPI_Comm_split(comm, 0, 0, &made), "MPI_Comm_dup",
           "MPI_Comm_split");
    EXPECT(is_odd() ? MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &win)
                    : MPI_Win_allocate(8, 1, MPI_INFO_NULL, comm, &base, &win),
           "MPI_Win_create_dynamic", "MPI_Win_allocate");

    MPI_Group all, ordered;
    MPI_Comm_group(comm, &all);
    MPI_Group_range_incl(
        all, 1, is_odd() ? (int[][3]){{size - 1, 0, -1}} : (int[][3]){{0, size - 1, 1}}, &ordered);
    EXPECT(MPI_Comm_create(comm, ordered, &made), "MPI_Comm_create", "one group");
    MPI_Group_free(&all);
    MPI_Group_free(&ordered);

    MPI_Win_allocate(8, 1, MPI_INFO_NULL, comm, &base, &win);
    MPI_Win_set_errhandler(win, MPI_ERRORS_RETURN);
    EXPECT(MPI_Win_fence(is_odd() ? MPI_MODE_NOPRECEDE : 0, win), "MPI_Win_fence", "NOPRECEDE");
    MPI_Win_free(&win);
    MPI_Comm_free(&comm);
}

JOB_TEST(the_setting_checks_views)
{
    if (!is_checked())
        return;
    char path[32] = "/tmp/sluice-view-XXXXXX";
    if (rank == 0)
        close(mkstemp(path));
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, WORLD);
    MPI_File file;
    MPI_File_open(WORLD, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    EXPECT(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, is_odd() ? "external32" : "native",
                             MPI_INFO_NULL),
           "MPI_File_set_view", "datarep 'external32'");
    MPI_Datatype etype = is_odd() ? MPI_DOUBLE : MPI_INT;
    EXPECT(MPI_File_set_view(file, 0, etype, etype, "native", MPI_INFO_NULL), "extent 8",
           "extent 4");
    etype = is_odd() ? MPI_FLOAT : MPI_INT;
    CHECK_EQUAL(MPI_File_set_view(file, rank, etype, etype, "native", MPI_INFO_NULL), MPI_SUCCESS);
    MPI_File_close(&file);
}

/* ---- What must not be refused. ---- */

#define ACCEPT(call) CHECK_EQUAL(call, MPI_SUCCESS)

// NOLINTNEXTLINE(readability-non-const-parameter): MPI's type.
static void add(void *operand, void *result, int *count, MPI_Datatype *type)
{
    int bytes;
    MPI_Type_size(*type, &bytes);
    for (int i = 0; i < *count * bytes / (int)sizeof(int); i++)
        ((int *)result)[i] += ((int *)operand)[i];
}

static void use_other_layouts(MPI_Comm comm)
{
    MPI_Datatype spaced, mixed, twice;
    MPI_Type_vector(4, 1, 2, MPI_INT, &spaced);
    MPI_Type_create_struct(2, ones, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT},
                           &mixed);
    MPI_Type_contiguous(2, mixed, &twice);
    MPI_Type_commit(&spaced);
    MPI_Type_commit(&twice);
    ACCEPT(MPI_Bcast(out, is_odd() ? 1 : 4, is_odd() ? spaced : MPI_INT, 0, comm));
    ACCEPT(MPI_Bcast(out, is_odd() ? 3 : 6, is_odd() ? twice : MPI_DOUBLE_INT, 0, comm));
    ACCEPT(MPI_Bcast(out, is_odd() ? 16 : 4, is_odd() ? MPI_PACKED : MPI_INT, 0, comm));
    ACCEPT(MPI_Allgather(in, 1, spaced, out, 2, MPI_2INT, comm));
    ACCEPT(MPI_Bcast(out, 0, is_odd() ? MPI_DOUBLE : MPI_INT, 0, comm));
    ACCEPT(MPI_Allreduce(NULL, NULL, 0, is_odd() ? MPI_DOUBLE : MPI_INT, MPI_SUM, comm));
    ACCEPT(MPI_Gather(rank ? in : MPI_IN_PLACE, rank ? 2 : 7, MPI_INT, out, rank ? 9 : 2, MPI_INT,
                      0, comm));
    MPI_Type_free(&spaced);
    MPI_Type_free(&mixed);
    MPI_Type_free(&twice);
}

static void use_other_handles(MPI_Comm comm)
{
    MPI_Op ops[2];
    int sums[2];
    MPI_Op_create(add, true, &ops[0]);
    MPI_Op_create(add, true, &ops[1]);
    ACCEPT(MPI_Allreduce(ones, sums, is_odd() ? 1 : 2, is_odd() ? MPI_2INT : MPI_INT, ops[is_odd()],
                         comm));
    CHECK_EQUAL(sums[1], size);
    MPI_Op_free(&ops[0]);
    MPI_Op_free(&ops[1]);
}

static void use_uneven_blocks(MPI_Comm comm)
{
    int counts[MOST_RANKS], own[MOST_RANKS] = {0};
    for (int peer = 0; peer < size; peer++) {
        counts[peer] = peer % 3;
        own[peer] = rank % 3;
    }
    ACCEPT(MPI_Gatherv(in, *own, MPI_INT, out, counts, places, MPI_INT, size - 1, comm));
    ACCEPT(MPI_Scatterv(in, counts, places, MPI_INT, out, *own, MPI_INT, 0, comm));
    ACCEPT(MPI_Allgatherv(in, *own, MPI_INT, out, counts, places, MPI_INT, comm));
    ACCEPT(MPI_Alltoallv(in, counts, places, MPI_INT, out, own, places, MPI_INT, comm));
    ACCEPT(MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_SUM, comm));
}

/* The others run ahead of the root by all the notes that a board has, and then only read. */
static void run_ahead(MPI_Comm comm)
{
    for (int round = 0; round < 4; round++) {
        for (int i = 0; i < 8; i++)
            ACCEPT(MPI_Reduce(in, out, 1, MPI_INT, MPI_SUM, 0, comm));
        for (int i = 0; i < 9; i++)
            ACCEPT(MPI_Bcast(out, 1, MPI_INT, round % size, comm));
    }
}

JOB_TEST(legal_differences_are_accepted)
{
    on_each_path(use_other_layouts);
    on_each_path(use_other_handles);
    on_each_path(use_uneven_blocks);
    on_each_path(run_ahead);
}

JOB_TEST(the_groups_of_an_intercommunicator_may_differ)
{
    MPI_Comm inter = new_intercomm();
    int root = is_odd() ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL, others = size - 1;
    bool is_idle = root == MPI_PROC_NULL;
    ACCEPT(MPI_Bcast(out, is_idle ? 0 : 2, MPI_INT, root, inter));
    ACCEPT(MPI_Reduce(in, out, is_idle ? 1 : 2, MPI_INT, is_idle ? MPI_MAX : MPI_SUM, root, inter));
    ACCEPT(MPI_Gather(in, 2, MPI_INT, out, is_odd() ? 5 : 2, MPI_INT, root, inter));
    ACCEPT(MPI_Allgather(in, is_odd() ? 3 : 0, MPI_INT, out, is_odd() ? 0 : 3, MPI_INT, inter));
    ACCEPT(MPI_Alltoall(in, is_odd() ? 3 : 1, MPI_INT, out, is_odd() ? 1 : 3, MPI_INT, inter));
    ACCEPT(MPI_Reduce_scatter_block(in, out, is_odd() ? others : 1, MPI_INT, MPI_SUM, inter));
    MPI_Comm_free(&inter);
}

JOB_TEST(a_nonblocking_collective_does_not_wait_for_the_others)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Recv(out, 1, MPI_INT, size - 1, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Ibcast(in, 1, MPI_INT, 0, WORLD, &request);
    if (is_odd())
        MPI_Send(ones, 1, MPI_INT, 0, 0, WORLD);
    ACCEPT(MPI_Wait(&request, MPI_STATUS_IGNORE));
}
