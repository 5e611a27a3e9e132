/* Datatypes and operations as a program sees them. Each rank sends to the next, in a ring. */
#include "support/job.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

static int previous(void)
{
    return (rank + size - 1) % size;
}

static MPI_Status pass_on(const void *from, int from_count, MPI_Datatype from_type, void *to,
                          int to_count, MPI_Datatype to_type)
{
    MPI_Status status;
    MPI_Sendrecv(from, from_count, from_type, (rank + 1) % size, 0, to, to_count, to_type,
                 previous(), 0, WORLD, &status);
    return status;
}

static MPI_Datatype committed(MPI_Datatype type)
{
    MPI_Type_commit(&type);
    return type;
}

struct item {
    double position, local;
    int id;
};

static MPI_Datatype position_and_id(void)
{
    MPI_Datatype type;
    MPI_Aint offsets[] = {offsetof(struct item, position), offsetof(struct item, id)};
    MPI_Type_create_struct(2, (int[]){1, 1}, offsets, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &type);
    return committed(type);
}

JOB_TEST(members_of_structures_arrive_and_the_rest_is_untouched)
{
    MPI_Datatype type = position_and_id();
    for (int count = 1; count <= 200000; count *= 7) {
        struct item *sent = calloc(count, sizeof *sent), *got = calloc(count, sizeof *got);
        CHECK(sent && got);
        for (int i = 0; i < count; i++)
            sent[i] = (struct item){i, -1, rank + i};
        pass_on(sent, count, type, got, count, type);
        for (int i = 0; i < count; i++)
            CHECK(got[i].position == i && got[i].local == 0 && got[i].id == previous() + i);
        free(sent);
        free(got);
    }
    MPI_Type_free(&type);
    CHECK(type == MPI_DATATYPE_NULL);
}

JOB_TEST(a_matrix_is_transposed_by_types_that_were_freed_meanwhile)
{
    enum { SIDE = 300 };
    static double sent[SIDE][SIDE], got[SIDE][SIDE];
    for (int i = 0; i < SIDE * SIDE; i++)
        sent[i / SIDE][i % SIDE] = rank + i;
    MPI_Datatype column, columns;
    MPI_Type_vector(SIDE, 1, SIDE, MPI_DOUBLE, &column);
    MPI_Type_create_resized(column, 0, sizeof(double), &columns);
    MPI_Type_commit(&columns);
    MPI_Request request;
    MPI_Irecv(got, SIDE, columns, previous(), 0, WORLD, &request);
    MPI_Type_free(&column);
    MPI_Type_free(&columns);
    MPI_Send(sent, SIDE * SIDE, MPI_DOUBLE, (rank + 1) % size, 0, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    for (int i = 0; i < SIDE * SIDE; i++)
        CHECK_EQUAL(got[i % SIDE][i / SIDE], previous() + i);
}

static MPI_Datatype at_addresses(int *first, int *second)
{
    MPI_Aint addresses[2];
    MPI_Datatype type;
    MPI_Get_address(first, &addresses[0]);
    MPI_Get_address(second, &addresses[1]);
    MPI_Type_create_hindexed_block(2, 1, addresses, MPI_INT, &type);
    return committed(type);
}

JOB_TEST(absolute_addresses_count_from_the_bottom)
{
    static int far_sent, far_got;
    int near_sent = rank + 10, near_got = 0;
    far_sent = rank + 20;
    MPI_Datatype from = at_addresses(&near_sent, &far_sent), to = at_addresses(&far_got, &near_got);
    pass_on(MPI_BOTTOM, 1, from, MPI_BOTTOM, 1, to);
    CHECK_EQUAL(far_got, previous() + 10);
    CHECK_EQUAL(near_got, previous() + 20);
    MPI_Type_free(&from);
    MPI_Type_free(&to);
}

JOB_TEST(a_darray_lands_in_a_subarray)
{
    int sent[4][4], got[3][5] = {0}, count;
    for (int i = 0; i < 16; i++)
        sent[i / 4][i % 4] = i;
    MPI_Datatype from, to;
    MPI_Type_create_darray(
        4, 3, 2, (int[]){4, 4}, (int[]){MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC},
        (int[]){MPI_DISTRIBUTE_DFLT_DARG, 1}, (int[]){2, 2}, MPI_ORDER_C, MPI_INT, &from);
    MPI_Type_create_subarray(2, (int[]){5, 3}, (int[]){3, 2}, (int[]){2, 1}, MPI_ORDER_FORTRAN,
                             MPI_INT, &to);
    MPI_Status status = pass_on(sent, 1, committed(from), got, 1, committed(to));
    CHECK(memcmp(got, (int[3][5]){{0}, {0, 0, 9, 11, 13}, {0, 0, 15}}, sizeof got) == 0);
    MPI_Get_count(&status, to, &count);
    CHECK_EQUAL(count, MPI_UNDEFINED);
    MPI_Get_elements(&status, to, &count);
    CHECK_EQUAL(count, 4);
    MPI_Status_set_elements(&status, to, 12);
    MPI_Get_count(&status, to, &count);
    CHECK_EQUAL(count, 2);
    MPI_Type_free(&from);
    MPI_Type_free(&to);
}

JOB_TEST(packed_data_matches_typed_data)
{
    MPI_Datatype type = position_and_id();
    struct item sent[] = {{1.5, 0, rank}, {2.5, 0, 7}}, got[2] = {0};
    char packed[24];
    int bytes, position = 0;
    MPI_Pack_size(2, type, WORLD, &bytes);
    CHECK_EQUAL(bytes, sizeof packed);
    MPI_Pack(&sent[0], 1, type, packed, bytes, &position, WORLD);
    MPI_Pack(&sent[1], 1, type, packed, bytes, &position, WORLD);
    pass_on(packed, position, MPI_PACKED, got, 2, type);
    CHECK(got[0].position == 1.5 && got[0].id == previous() && got[1].id == 7);

    position = 12;
    MPI_Unpack(packed, bytes, &position, got, 1, type, WORLD);
    CHECK(got[0].position == 2.5 && position == bytes);

    job_return_errors();
    position = 13;
    CHECK_ERROR(MPI_Pack(sent, 1, type, packed, bytes, &position, WORLD), MPI_ERR_TRUNCATE,
                "11 bytes left");
    CHECK_ERROR(MPI_Unpack(packed, bytes, &position, got, 1, type, WORLD), MPI_ERR_TRUNCATE,
                "11 bytes left");
    CHECK_EQUAL(position, 13);
    position = -1;
    CHECK_ERROR(MPI_Pack(sent, 1, type, packed, bytes, &position, WORLD), MPI_ERR_ARG,
                "position is -1");
    MPI_Type_free(&type);
}

JOB_TEST(an_empty_type_carries_nothing)
{
    MPI_Datatype empty;
    int untouched = 7, count;
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    MPI_Status status = pass_on(&rank, 5, empty, &untouched, 5, empty);
    MPI_Get_count(&status, empty, &count);
    CHECK_EQUAL(count, 0);
    MPI_Get_elements(&status, empty, &count);
    CHECK_EQUAL(count, 0);
    MPI_Reduce_local(&rank, &untouched, 5, empty, MPI_SUM);
    CHECK_EQUAL(untouched, 7);
    MPI_Type_free(&empty);
}

JOB_TEST(sizes_past_an_int_need_the_large_calls)
{
    MPI_Datatype type;
    MPI_Count large, lb, extent;
    int small;
    MPI_Type_vector_c((MPI_Count)1 << 32, 1, -2, MPI_SHORT, &type);
    MPI_Type_size(type, &small);
    CHECK_EQUAL(small, MPI_UNDEFINED);
    MPI_Type_size_x(type, &large);
    CHECK_EQUAL(large, 1LL << 33);
    MPI_Type_get_true_extent_x(type, &lb, &extent);
    CHECK_EQUAL(lb, 4 - (1LL << 34));
    CHECK_EQUAL(extent, (1LL << 34) - 2);
    MPI_Type_free(&type);
}

JOB_TEST(bad_arguments_are_named)
{
    MPI_Datatype type = MPI_INT;
    const int two[] = {2, 2}, five[] = {5}, block[] = {MPI_DISTRIBUTE_BLOCK};
    job_return_errors();
    CHECK_ERROR(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT, "-1");
    CHECK_ERROR(MPI_Type_contiguous(1, MPI_DATATYPE_NULL, &type), MPI_ERR_TYPE,
                "MPI_DATATYPE_NULL");
    CHECK_ERROR(MPI_Type_indexed(2, (int[]){1, -3}, two, MPI_INT, &type), MPI_ERR_COUNT,
                "[1] is -3");
    CHECK_ERROR(MPI_Type_contiguous_c((MPI_Count)1 << 62, MPI_INT, &type), MPI_ERR_ARG, "64 bits");
    CHECK_ERROR(MPI_Type_create_subarray(1, five, two, (int[]){4}, MPI_ORDER_C, MPI_INT, &type),
                MPI_ERR_ARG, "array_of_starts[0] is 4, but must be at most 3");
    CHECK_ERROR(MPI_Type_create_darray(2, 0, 1, five, block, two, two, MPI_ORDER_C, MPI_INT, &type),
                MPI_ERR_ARG, "array_of_dargs[0] is 2, but must be at least 3");
    CHECK_ERROR(
        MPI_Type_create_darray(3, 0, 1, five, block, five, two, MPI_ORDER_C, MPI_INT, &type),
        MPI_ERR_ARG, "not the product");
    CHECK_ERROR(
        MPI_Type_create_darray(2, 2, 1, five, block, five, two, MPI_ORDER_C, MPI_INT, &type),
        MPI_ERR_RANK, "rank is 2");
    CHECK_ERROR(MPI_Type_create_subarray(0, five, two, two, MPI_ORDER_C, MPI_INT, &type),
                MPI_ERR_ARG, "ndims is 0");
    CHECK_ERROR(MPI_Type_free(&type), MPI_ERR_TYPE, "MPI_INT is predefined");
    CHECK(type == MPI_INT);

    MPI_Type_contiguous(2, MPI_INT, &type);
    CHECK_ERROR(MPI_Send(two, 1, type, rank, 0, WORLD), MPI_ERR_TYPE, "commit");
    MPI_Type_free(&type);
}

static void subtract(void *in, void *inout, int *count, MPI_Datatype *type)
{
    CHECK(*type == MPI_INT);
    for (int i = 0; i < *count; i++)
        ((int *)inout)[i] = ((int *)in)[i] - ((int *)inout)[i];
}

JOB_TEST(local_reductions_take_both_kinds_of_operation)
{
    int in[] = {10, 20}, inout[] = {1, 2}, commutative;
    MPI_Op op;
    MPI_Op_create(subtract, 0, &op);
    MPI_Op_commutative(op, &commutative);
    CHECK(!commutative);
    MPI_Reduce_local(in, inout, 2, MPI_INT, op);
    MPI_Reduce_local(in, inout, 2, MPI_INT, MPI_PROD);
    CHECK(inout[0] == 90 && inout[1] == 360);
    MPI_Op_free(&op);
    CHECK(op == MPI_OP_NULL);
    job_return_errors();
    CHECK_ERROR(MPI_Reduce_local(in, inout, 2, MPI_FLOAT, MPI_BOR), MPI_ERR_OP,
                "MPI_BOR does not apply to MPI_FLOAT");
}
