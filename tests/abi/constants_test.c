/* Handles and named constants survive the trip into the library and back. */
#include "support/job.h"

static MPI_Datatype type_seen;

static void note_type(void *in, void *inout, int *length, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)length;
    type_seen = *type;
}

JOB_TEST(a_users_operation_sees_the_handle_that_was_passed)
{
    MPI_Datatype derived;
    MPI_Type_dup(MPI_INT, &derived);
    /* In MPICH's ABI the pairs end in the same byte as the four before them. */
    const struct {
        MPI_Datatype type;
        int bytes;
    } cases[] = {{MPI_CHAR, 1},
                 {MPI_UNSIGNED_CHAR, 1},
                 {MPI_SHORT, 2},
                 {MPI_UNSIGNED_SHORT, 2},
                 {MPI_FLOAT_INT, 8},
                 {MPI_DOUBLE_INT, 12},
                 {MPI_LONG_INT, 12},
                 {MPI_SHORT_INT, 6},
                 {MPI_LONG_DOUBLE_INT, 20},
                 {MPI_COMPLEX32, 32},
                 {derived, 4}};
    MPI_Op op;
    MPI_Op_create(note_type, 1, &op);
    for (unsigned i = 0; i < sizeof cases / sizeof *cases; i++) {
        long double in[2] = {0}, inout[2] = {0};
        int bytes;
        MPI_Type_size(cases[i].type, &bytes);
        CHECK_EQUAL(bytes, cases[i].bytes);
        MPI_Reduce_local(in, inout, 1, cases[i].type, op);
        CHECK(type_seen == cases[i].type);
    }
    MPI_Op_free(&op);
    CHECK(op == MPI_OP_NULL);
    MPI_Type_free(&derived);
}

JOB_TEST(a_handle_is_an_int_and_back)
{
    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    CHECK(MPI_Comm_fromint(MPI_Comm_toint(comm)) == comm);
    CHECK(MPI_Comm_toint(comm) != MPI_Comm_toint(WORLD));
    CHECK_EQUAL(MPI_Type_toint(MPI_INT), (intptr_t)MPI_INT);
    CHECK(MPI_Request_fromint(MPI_Request_toint(MPI_REQUEST_NULL)) == MPI_REQUEST_NULL);
#ifndef MPI_ABI_VERSION
    CHECK_EQUAL(MPI_Comm_c2f(comm), MPI_Comm_toint(comm));
#endif
    MPI_Comm_free(&comm);
}

JOB_TEST(results_are_numbered_as_the_abi_says)
{
    int result;
    MPI_Comm_compare(WORLD, WORLD, &result);
    CHECK_EQUAL(result, MPI_IDENT);
    MPI_Comm_compare(WORLD, MPI_COMM_SELF, &result);
    CHECK_EQUAL(result, MPI_UNEQUAL);
    MPI_Query_thread(&result);
    CHECK_EQUAL(result, MPI_THREAD_FUNNELED);

    MPI_Group world, none;
    int ranks[2];
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 0, NULL, &none);
    CHECK(none == MPI_GROUP_EMPTY);
    MPI_Group_translate_ranks(world, 2, (int[]){MPI_PROC_NULL, 0}, none, ranks);
    CHECK(ranks[0] == MPI_PROC_NULL && ranks[1] == MPI_UNDEFINED);
    MPI_Group_free(&world);
}

int job_thread_level(void)
{
    return MPI_THREAD_FUNNELED;
}

static int attribute(int key)
{
    int *value, found;
    MPI_Comm_get_attr(WORLD, key, &value, &found);
    CHECK(found);
    return *value;
}

JOB_TEST(attributes_are_too)
{
    CHECK_EQUAL(attribute(MPI_HOST), MPI_PROC_NULL);
    CHECK_EQUAL(attribute(MPI_IO), MPI_ANY_SOURCE);
    CHECK_EQUAL(attribute(MPI_LASTUSEDCODE), MPI_ERR_LASTCODE);
    CHECK_EQUAL(attribute(MPI_TAG_UB), INT32_MAX);
}

JOB_TEST(the_default_block_of_a_distribution)
{
    MPI_Datatype type;
    int bytes;
    MPI_Type_create_darray(2, 1, 1, (int[]){100}, (int[]){MPI_DISTRIBUTE_CYCLIC},
                           (int[]){MPI_DISTRIBUTE_DFLT_DARG}, (int[]){2}, MPI_ORDER_FORTRAN,
                           MPI_BYTE, &type);
    MPI_Type_size(type, &bytes);
    CHECK_EQUAL(bytes, 50);
    MPI_Type_free(&type);
}

JOB_TEST(the_automatic_buffer_is_given_back)
{
    void *buffer;
    int bytes;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Buffer_detach(&buffer, &bytes);
    CHECK(buffer == MPI_BUFFER_AUTOMATIC);
}

JOB_TEST(only_the_standard_abi_has_a_version)
{
    int major, minor;
    MPI_Abi_get_version(&major, &minor);
#ifdef MPI_ABI_VERSION
    CHECK(major == 1 && minor == 0);
#else
    CHECK(major == -1 && minor == -1);
#endif
}
