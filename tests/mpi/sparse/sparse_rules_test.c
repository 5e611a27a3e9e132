/* The sparse allreduce's identities, odd datatypes and errors. */
#include "support/job.h"

#include <limits.h>
#include <math.h>
#include <mpi-ext.h>
#include <stdalign.h>
#include <stdbool.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static const int64_t SEVEN = 7;

static int total_of_nothing(void *total, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
{
    return MPIX_Sparse_allreduce(NULL, NULL, 0, total, &SEVEN, 1, type, op, comm);
}

/* clang-format off */
static const MPI_Datatype TYPES[] = {
    MPI_BYTE, MPI_AINT, MPI_COUNT, MPI_OFFSET, MPI_CHAR, MPI_SIGNED_CHAR, MPI_UNSIGNED_CHAR,
    MPI_SHORT, MPI_UNSIGNED_SHORT, MPI_INT, MPI_UNSIGNED, MPI_LONG, MPI_UNSIGNED_LONG,
    MPI_INTEGER, MPI_INTEGER16, MPI_C_BOOL, MPI_LOGICAL, MPI_FLOAT, MPI_DOUBLE, MPI_LONG_DOUBLE,
    MPI_REAL16, MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX,
    MPI_COMPLEX32, MPI_SHORT_INT, MPI_2INT, MPI_LONG_INT, MPI_FLOAT_INT, MPI_DOUBLE_INT,
    MPI_LONG_DOUBLE_INT, MPI_2REAL, MPI_2DOUBLE_PRECISION,
#ifdef MPIX_BFLOAT16
    MPIX_BFLOAT16, MPIX_C_FLOAT16,
#endif
};
static const MPI_Op OPS[] = {MPI_LAND, MPI_LOR, MPI_LXOR, MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX,
                             MPI_BAND, MPI_BOR, MPI_BXOR, MPI_MINLOC, MPI_MAXLOC};
/* clang-format on */
enum { LOGICAL_OPS = 3, WIDEST = 32 };

/* Each filling makes a valid number in every format: a positive one, a negative one, or zero. */
static void check_neutral(const void *identity, MPI_Datatype type, MPI_Op op, bool is_logical)
{
    static const unsigned char fillings[][2] = {{0xb5, 0x41}, {0xc1, 0xc1}, {0, 0}};
    for (size_t i = 0; i < COUNT_OF(fillings); i++) {
        alignas(16) unsigned char value[WIDEST] = {i > 0}, combined[WIDEST];
        for (int at = 0; at < WIDEST && !is_logical; at++)
            value[at] = at % 16 == 7 ? fillings[i][0] : fillings[i][at % 2];
        memcpy(combined, value, WIDEST);
        MPI_Reduce_local(identity, combined, 1, type, op);
        /* The x87's numbers have padding, which arithmetic may change. */
        bool is_long = type == MPI_LONG_DOUBLE || type == MPI_C_LONG_DOUBLE_COMPLEX ||
                       type == MPI_LONG_DOUBLE_INT;
        CHECK(memcmp(combined, value, is_long ? 10 : WIDEST) == 0);
    }
}

JOB_TEST(an_index_that_nobody_gave_has_the_identity)
{
    job_return_errors();
    int pairs = 0;
    for (size_t t = 0; t < COUNT_OF(TYPES); t++) {
        for (size_t o = 0; o < COUNT_OF(OPS); o++) {
            alignas(16) char identity[WIDEST];
            memset(identity, 0x55, sizeof identity);
            if (total_of_nothing(identity, TYPES[t], OPS[o], MPI_COMM_SELF) == MPI_SUCCESS) {
                check_neutral(identity, TYPES[t], OPS[o], o < LOGICAL_OPS);
                pairs++;
            }
        }
    }
    CHECK(pairs >= 180);
}

JOB_TEST(the_identities_of_minima_and_maxima_are_the_extremes)
{
    short most;
    total_of_nothing(&most, MPI_SHORT, MPI_MIN, WORLD);
    CHECK_EQUAL(most, SHRT_MAX);
    unsigned highest;
    total_of_nothing(&highest, MPI_UNSIGNED, MPI_MIN, WORLD);
    CHECK_EQUAL(highest, UINT_MAX);
    long least;
    total_of_nothing(&least, MPI_LONG, MPI_MAX, WORLD);
    CHECK_EQUAL(least, LONG_MIN);
    struct {
        double value;
        int index;
    } pair;
    total_of_nothing(&pair, MPI_DOUBLE_INT, MPI_MAXLOC, WORLD);
    CHECK(pair.value == -INFINITY && pair.index == INT_MAX);

    MPI_Datatype unnamed;
    MPI_Type_get_value_index(MPI_INT8_T, MPI_UINT64_T, &unnamed);
    struct {
        int8_t value;
        uint64_t index;
    } other;
    total_of_nothing(&other, unnamed, MPI_MINLOC, WORLD);
    CHECK(other.value == INT8_MAX && other.index == UINT64_MAX);
}

JOB_TEST(an_element_may_be_a_row_with_gaps_an_offset_or_nothing)
{
    int64_t given_at[] = {5, 5}, wanted[] = {6, 5};
    int given[] = {9, 1, 2, 3, 4, 9}, got[6];
    MPI_Datatype types[3];
    MPI_Type_create_indexed_block(1, 2, (int[]){1}, MPI_INT, &types[0]);
    MPI_Type_vector(2, 1, 2, MPI_INT, &types[1]);
    MPI_Type_contiguous(0, MPI_INT, &types[2]);
    const int expected[3][6] = {
        {0, INT_MIN, INT_MIN, 3, 4, 0}, {INT_MIN, 0, INT_MIN, 9, 0, 9}, {0}};
    for (int i = 0; i < 3; i++) {
        MPI_Type_commit(&types[i]);
        memset(got, 0, sizeof got);
        MPIX_Sparse_allreduce(given, given_at, 2, got, wanted, 2, types[i], MPI_MAX, WORLD);
        CHECK(memcmp(got, expected[i], sizeof got) == 0);
        MPI_Type_free(&types[i]);
    }
}

JOB_TEST(one_ranks_bad_argument_fails_the_call_on_all)
{
    job_return_errors();
    bool is_odd = rank == 1;
    int64_t good[] = {1, 2}, bad[] = {1, is_odd ? -5 : 2};
    int in[] = {1, 1}, out[] = {0, 0};
    MPI_Request request;
    CHECK_ERROR(MPIX_Sparse_allreduce(in, bad, 2, out, good, 2, MPI_INT, MPI_SUM, WORLD),
                MPI_ERR_ARG, is_odd ? "sendindices[1] is -5" : "on rank 1, sendindices[1] is -5");
    CHECK_ERROR(MPIX_Sparse_allreduce_init(in, good, 2, out, bad, 2, MPI_INT, MPI_SUM, WORLD,
                                           MPI_INFO_NULL, &request),
                MPI_ERR_ARG, "recvindices[1] is -5");
    CHECK_ERROR(MPIX_Sparse_allreduce(in, good, bad[1], out, good, 2, MPI_INT, MPI_SUM, WORLD),
                MPI_ERR_COUNT, "sendcount");
    CHECK_ERROR(
        MPIX_Sparse_allreduce(in, is_odd ? NULL : good, 2, out, good, 2, MPI_INT, MPI_SUM, WORLD),
        MPI_ERR_ARG, "sendindices");
    CHECK_ERROR(MPIX_Sparse_allreduce_init(in, good, 2, out, good, 2, MPI_INT, MPI_SUM, WORLD,
                                           MPI_INFO_NULL, is_odd ? NULL : &request),
                MPI_ERR_ARG, "request");
    CHECK_ERROR(total_of_nothing(is_odd ? NULL : out, MPI_INT, MPI_SUM, WORLD), MPI_ERR_BUFFER,
                "recvbuf");
    CHECK_ERROR(total_of_nothing(out, is_odd ? MPI_DATATYPE_NULL : MPI_INT, MPI_SUM, WORLD),
                MPI_ERR_TYPE, "datatype");
    CHECK_ERROR(total_of_nothing(out, MPI_INT, is_odd ? MPI_MAXLOC : MPI_SUM, WORLD), MPI_ERR_OP,
                "does not apply");
    CHECK_ERROR(total_of_nothing(out, is_odd ? MPI_FLOAT : MPI_INT, MPI_SUM, WORLD), MPI_ERR_TYPE,
                "do not match");
    CHECK_ERROR(total_of_nothing(out, MPI_INT, is_odd ? MPI_MAX : MPI_SUM, WORLD), MPI_ERR_OP,
                "different operations");
    CHECK(out[0] == 0 && out[1] == 0);

    CHECK_EQUAL(PMPIX_Sparse_allreduce(in, good, 2, out, good, 2, MPI_INT, MPI_SUM, WORLD), 0);
    CHECK(out[0] == size && out[1] == size);
}

static int init_with_degrees(const char *degrees)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "sluice_sparse_degrees", degrees);
    MPI_Request request;
    int code = MPIX_Sparse_allreduce_init(NULL, NULL, 0, NULL, NULL, 0, MPI_INT, MPI_SUM, WORLD,
                                          info, &request);
    MPI_Info_free(&info);
    return code;
}

JOB_TEST(degrees_that_cannot_be_used_are_refused)
{
    job_return_errors();
    CHECK_ERROR(init_with_degrees(rank == 1 ? "two" : "2"), MPI_ERR_INFO_VALUE, "is 'two'");
    CHECK_ERROR(init_with_degrees("64,64"), MPI_ERR_INFO_VALUE, "product is more than");
    CHECK_ERROR(init_with_degrees(rank == 1 ? "auto" : "2"), MPI_ERR_NOT_SAME, "different values");
}
