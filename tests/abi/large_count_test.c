/* The large-count twins, and what the int forms say of a number that does not fit. */
#include "support/job.h"

static const MPI_Count five_billion = 5000000000;

JOB_TEST(a_size_too_large_for_an_int_is_undefined)
{
    MPI_Datatype type;
    MPI_Count wide, lb;
    int narrow;
    MPI_Type_contiguous_c(five_billion, MPI_SHORT, &type);
    MPI_Type_size(type, &narrow);
    CHECK_EQUAL(narrow, MPI_UNDEFINED);
    MPI_Type_size_c(type, &wide);
    CHECK_EQUAL(wide, 2 * five_billion);
    MPI_Type_get_extent_x(type, &lb, &wide);
    CHECK(lb == 0 && wide == 2 * five_billion);
    MPI_Pack_size(1, type, WORLD, &narrow);
    CHECK_EQUAL(narrow, MPI_UNDEFINED);
    MPI_Type_free(&type);
    CHECK(type == MPI_DATATYPE_NULL);
}

JOB_TEST(wide_arrays_keep_their_high_bits)
{
    MPI_Datatype type;
    MPI_Count lb, extent;
    MPI_Type_indexed_c(2, (MPI_Count[]){1, five_billion}, (MPI_Count[]){-five_billion, 0}, MPI_BYTE,
                       &type);
    MPI_Type_get_true_extent_c(type, &lb, &extent);
    CHECK(lb == -five_billion && extent == 2 * five_billion);
    MPI_Type_free(&type);
}

JOB_TEST(narrow_arrays_of_any_length_are_widened)
{
    enum { MOST = 5000 };
    static int lengths[MOST], displacements[MOST];
    for (int i = 0; i < MOST; i++) {
        lengths[i] = 2;
        displacements[i] = -3 * i;
    }
    const int counts[] = {1, 512, 513, 1024, 1025, MOST};
    for (int i = 0; i < 6; i++) {
        MPI_Datatype type;
        MPI_Aint lb, extent;
        int bytes;
        MPI_Type_indexed(counts[i], lengths, displacements, MPI_BYTE, &type);
        MPI_Type_size(type, &bytes);
        MPI_Type_get_extent(type, &lb, &extent);
        CHECK_EQUAL(bytes, 2 * counts[i]);
        CHECK_EQUAL(lb, -3 * (counts[i] - 1));
        MPI_Type_free(&type);
    }
}

JOB_TEST(twins_talk_to_each_other)
{
    int all[2] = {0}, mine = 10 + rank;
    if (rank == 0)
        MPI_Allgatherv(&mine, 1, MPI_INT, all, (int[]){1, 1}, (int[]){1, 0}, MPI_INT, WORLD);
    else
        MPI_Allgatherv_c(&mine, 1, MPI_INT, all, (MPI_Count[]){1, 1}, (MPI_Aint[]){1, 0}, MPI_INT,
                         WORLD);
    CHECK(all[0] == 11 && all[1] == 10);

    MPI_Status status;
    MPI_Sendrecv_c(&mine, 1, MPI_INT, 1 - rank, 0, all, 2, MPI_INT, 1 - rank, 0, WORLD, &status);
    CHECK_EQUAL(all[0], 11 - rank);
}

static MPI_Count elements_seen;
static int calls;

static void count_narrow(void *in, void *inout, int *length, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)type;
    elements_seen += *length;
    calls++;
}

static void count_wide(void *in, void *inout, MPI_Count *length, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)type;
    elements_seen += *length;
    calls++;
}

/* The functions touch no data, so the buffers need not be as long as the count says. */
static void reduce_five_billion(MPI_Op op, int calls_wanted)
{
    char in = 0, inout = 0;
    elements_seen = calls = 0;
    MPI_Reduce_local_c(&in, &inout, five_billion, MPI_BYTE, op);
    CHECK_EQUAL(elements_seen, five_billion);
    CHECK_EQUAL(calls, calls_wanted);
    MPI_Op_free(&op);
}

JOB_TEST(a_function_that_counts_in_an_int_gets_pieces)
{
    MPI_Op op;
    MPI_Op_create(count_narrow, 1, &op);
    reduce_five_billion(op, 3);
    MPI_Op_create_c(count_wide, 1, &op);
    reduce_five_billion(op, 1);
}
