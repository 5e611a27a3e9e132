/* MPI_Type_get_envelope and MPI_Type_get_contents, and the predefined types that have no name. */
#include "support/job.h"

#include <math.h>

enum { MOST = 16, END = -12345 };

/* A list of numbers that ends with END. */
#define LIST(...) ((const MPI_Count[]){__VA_ARGS__, END})
#define NONE ((const MPI_Count[]){END})

static MPI_Count length_of(const MPI_Count *list)
{
    MPI_Count length = 0;
    while (list[length] != END)
        length++;
    return length;
}

/* The type's older types, if it has any, are `older` and then MPI_DOUBLE. */
static void check_decodes(MPI_Datatype type, int combiner, const MPI_Count *integers,
                          const MPI_Count *addresses, const MPI_Count *counts, int type_count,
                          MPI_Datatype older)
{
    MPI_Count lengths[4], got_counts[MOST];
    MPI_Aint got_addresses[MOST];
    MPI_Datatype got_types[2];
    int got_combiner, got_integers[MOST];
    MPI_Type_get_envelope_c(type, &lengths[0], &lengths[1], &lengths[2], &lengths[3],
                            &got_combiner);
    CHECK_EQUAL(got_combiner, combiner);
    CHECK(lengths[0] == length_of(integers) && lengths[1] == length_of(addresses));
    CHECK(lengths[2] == length_of(counts) && lengths[3] == type_count);
    if (lengths[2] > 0) {
        MPI_Type_get_contents_c(type, MOST, MOST, MOST, 2, got_integers, got_addresses, got_counts,
                                got_types);
        for (int i = 0; i < lengths[2]; i++)
            CHECK_EQUAL(got_counts[i], counts[i]);
    } else {
        int small[3];
        MPI_Type_get_envelope(type, &small[0], &small[1], &small[2], &got_combiner);
        CHECK(small[0] == lengths[0] && small[1] == lengths[1] && small[2] == type_count);
        MPI_Type_get_contents(type, small[0], small[1], small[2], got_integers, got_addresses,
                              got_types);
    }
    for (int i = 0; i < lengths[0]; i++)
        CHECK_EQUAL(got_integers[i], integers[i]);
    for (int i = 0; i < lengths[1]; i++)
        CHECK_EQUAL(got_addresses[i], addresses[i]);
    for (int i = 0; i < type_count; i++)
        CHECK(got_types[i] == (i == 0 ? older : MPI_DOUBLE));
}

static MPI_Datatype made;

/* `made` is made of MPI_INT. It is freed. */
static void check_made(int combiner, const MPI_Count *integers, const MPI_Count *addresses,
                       const MPI_Count *counts)
{
    check_decodes(made, combiner, integers, addresses, counts,
                  combiner == MPI_COMBINER_STRUCT ? 2 : 1, MPI_INT);
    MPI_Type_free(&made);
}

static const int distributions[] = {MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
static const int dargs[] = {MPI_DISTRIBUTE_DFLT_DARG, 3}, grid[] = {2, 3};

JOB_TEST(each_constructor_decodes_to_its_arguments)
{
    const int lengths[] = {3, 0}, places[] = {5, -7}, sizes[] = {10, 20}, starts[] = {1, 2};
    const MPI_Aint offsets[] = {-8, 64};
    MPI_Type_dup(MPI_INT, &made);
    check_made(MPI_COMBINER_DUP, NONE, NONE, NONE);
    MPI_Type_contiguous(4, MPI_INT, &made);
    check_made(MPI_COMBINER_CONTIGUOUS, LIST(4), NONE, NONE);
    MPI_Type_vector(4, 2, -3, MPI_INT, &made);
    check_made(MPI_COMBINER_VECTOR, LIST(4, 2, -3), NONE, NONE);
    MPI_Type_create_hvector(0, 2, 40, MPI_INT, &made);
    check_made(MPI_COMBINER_HVECTOR, LIST(0, 2), LIST(40), NONE);
    MPI_Type_indexed(2, lengths, places, MPI_INT, &made);
    check_made(MPI_COMBINER_INDEXED, LIST(2, 3, 0, 5, -7), NONE, NONE);
    MPI_Type_indexed(0, NULL, NULL, MPI_INT, &made);
    check_made(MPI_COMBINER_INDEXED, LIST(0), NONE, NONE);
    MPI_Type_create_hindexed(2, lengths, offsets, MPI_INT, &made);
    check_made(MPI_COMBINER_HINDEXED, LIST(2, 3, 0), LIST(-8, 64), NONE);
    MPI_Type_create_indexed_block(2, 9, places, MPI_INT, &made);
    check_made(MPI_COMBINER_INDEXED_BLOCK, LIST(2, 9, 5, -7), NONE, NONE);
    MPI_Type_create_hindexed_block(2, 9, offsets, MPI_INT, &made);
    check_made(MPI_COMBINER_HINDEXED_BLOCK, LIST(2, 9), LIST(-8, 64), NONE);
    MPI_Type_create_struct(2, lengths, offsets, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &made);
    check_made(MPI_COMBINER_STRUCT, LIST(2, 3, 0), LIST(-8, 64), NONE);
    MPI_Type_create_resized(MPI_INT, -4, -12, &made);
    check_made(MPI_COMBINER_RESIZED, NONE, LIST(-4, -12), NONE);
    MPI_Type_create_subarray(2, sizes, grid, starts, MPI_ORDER_FORTRAN, MPI_INT, &made);
    check_made(MPI_COMBINER_SUBARRAY, LIST(2, 10, 20, 2, 3, 1, 2, MPI_ORDER_FORTRAN), NONE, NONE);
    MPI_Type_create_darray(6, 4, 2, sizes, distributions, dargs, grid, MPI_ORDER_C, MPI_INT, &made);
    check_made(
        MPI_COMBINER_DARRAY,
        LIST(6, 4, 2, 10, 20, distributions[0], distributions[1], dargs[0], 3, 2, 3, MPI_ORDER_C),
        NONE, NONE);
}

JOB_TEST(a_large_count_constructor_decodes_to_large_counts)
{
    const MPI_Count big = 1LL << 33, lengths[] = {big, 1}, places[] = {5, -8};
    MPI_Type_contiguous_c(big, MPI_INT, &made);
    check_made(MPI_COMBINER_CONTIGUOUS, NONE, NONE, LIST(big));
    MPI_Type_create_hvector_c(3, 2, big, MPI_INT, &made);
    check_made(MPI_COMBINER_HVECTOR, NONE, NONE, LIST(3, 2, big));
    MPI_Type_create_struct_c(2, lengths, places, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &made);
    check_made(MPI_COMBINER_STRUCT, NONE, NONE, LIST(2, big, 1, 5, -8));
    MPI_Type_create_resized_c(MPI_INT, 1, 2, &made);
    check_made(MPI_COMBINER_RESIZED, NONE, NONE, LIST(1, 2));
    MPI_Type_create_subarray_c(1, lengths, places, lengths + 1, MPI_ORDER_C, MPI_INT, &made);
    check_made(MPI_COMBINER_SUBARRAY, LIST(1, MPI_ORDER_C), NONE, LIST(big, 5, 1));
    MPI_Type_create_darray_c(2, 1, 1, lengths, distributions, dargs, grid, MPI_ORDER_C, MPI_INT,
                             &made);
    check_made(MPI_COMBINER_DARRAY, LIST(2, 1, 1, distributions[0], dargs[0], 2, MPI_ORDER_C), NONE,
               LIST(big));
}

JOB_TEST(a_decoded_type_is_the_programs_to_free)
{
    MPI_Datatype inner, older;
    MPI_Type_contiguous(7, MPI_INT, &inner);
    MPI_Type_dup(inner, &made);
    MPI_Type_free(&inner);
    for (int i = 0; i < 2; i++) {
        MPI_Type_get_contents(made, 0, 0, 1, NULL, NULL, &older);
        if (i == 1)
            MPI_Type_free(&made);
        check_decodes(older, MPI_COMBINER_CONTIGUOUS, LIST(7), NONE, NONE, 1, MPI_INT);
        MPI_Type_free(&older);
    }
}

JOB_TEST(decoding_refuses_what_would_not_fit)
{
    int n[4];
    MPI_Datatype older;
    job_return_errors();
    MPI_Type_get_envelope(MPI_DOUBLE_INT, &n[0], &n[1], &n[2], &n[3]);
    CHECK(n[0] == 0 && n[1] == 0 && n[2] == 0 && n[3] == MPI_COMBINER_NAMED);
    CHECK_ERROR(MPI_Type_get_contents(MPI_INT, 4, 0, 1, n, NULL, &older), MPI_ERR_TYPE, "MPI_INT");
    MPI_Type_vector(1, 1, 1, MPI_INT, &made);
    CHECK_ERROR(MPI_Type_get_contents(made, 2, 0, 1, n, NULL, &older), MPI_ERR_ARG,
                "max_integers is 2, but the datatype has 3");
    CHECK_ERROR(MPI_Type_get_contents(made, 3, 0, 1, n, NULL, NULL), MPI_ERR_ARG,
                "array_of_datatypes is NULL");
    MPI_Type_free(&made);
    MPI_Type_contiguous_c(1, MPI_INT, &made);
    CHECK_ERROR(MPI_Type_get_envelope(made, &n[0], &n[1], &n[2], &n[3]), MPI_ERR_TYPE, "_c form");
    MPI_Type_free(&made);
}

static int size_of(MPI_Datatype type)
{
    int bytes;
    MPI_Type_size(type, &bytes);
    return bytes;
}

JOB_TEST(fortran_kinds_are_predefined_types_of_the_right_size)
{
    static const int integers[][2] = {{2, 1}, {3, 2}, {9, 4}, {10, 8}, {19, 16}, {38, 16}};
    static const int reals[][3] = {{6, 37, 4},  {7, MPI_UNDEFINED, 8}, {MPI_UNDEFINED, 38, 8},
                                   {16, 1, 16}, {1, 308, 16},          {33, 4931, 16}};
    MPI_Datatype again;
    for (int i = 0; i < 6; i++) {
        const int *real = reals[i];
        MPI_Type_create_f90_integer(integers[i][0], &made);
        CHECK_EQUAL(size_of(made), integers[i][1]);
        check_decodes(made, MPI_COMBINER_F90_INTEGER, LIST(integers[i][0]), NONE, NONE, 0, made);
        MPI_Type_create_f90_complex(real[0], real[1], &made);
        CHECK_EQUAL(size_of(made), 2 * real[2]);
        check_decodes(made, MPI_COMBINER_F90_COMPLEX, LIST(real[0], real[1]), NONE, NONE, 0, made);
        MPI_Type_create_f90_real(real[0], real[1], &made);
        MPI_Type_create_f90_real(real[0], real[1], &again);
        CHECK(made == again && size_of(made) == real[2]);
    }
    long double sum = 0.5L;
    MPI_Type_create_f90_real(18, MPI_UNDEFINED, &made);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, made, MPI_SUM, WORLD);
    CHECK(sum == 0.5L * size);

    job_return_errors();
    CHECK_ERROR(MPI_Type_free(&made), MPI_ERR_TYPE, "predefined");
    CHECK_ERROR(MPI_Type_create_f90_integer(39, &made), MPI_ERR_ARG, "r is 39");
    CHECK_ERROR(MPI_Type_create_f90_real(34, 1, &made), MPI_ERR_ARG, "p is 34");
    CHECK_ERROR(MPI_Type_create_f90_real(MPI_UNDEFINED, MPI_UNDEFINED, &made), MPI_ERR_ARG, "both");
}

JOB_TEST(a_class_and_a_size_name_a_type)
{
    MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 16, &made);
    CHECK(made == MPI_INTEGER16);
    MPI_Type_match_size(MPI_TYPECLASS_REAL, 2, &made);
    CHECK(made == MPI_REAL2);
    MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &made);
    CHECK(made == MPI_COMPLEX16);
    job_return_errors();
    CHECK_ERROR(MPI_Type_match_size(MPI_TYPECLASS_REAL, 1, &made), MPI_ERR_ARG, "no real type");
    CHECK_ERROR(MPI_Type_match_size(-7, 4, &made), MPI_ERR_ARG, "typeclass is -7");
}

JOB_TEST(any_number_and_integer_make_a_pair_to_locate_with)
{
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &made);
    CHECK(made == MPI_DOUBLE_INT);
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_FLOAT, &made);
    CHECK(made == MPI_DATATYPE_NULL);
    MPI_Type_get_value_index(MPI_BYTE, MPI_INT, &made);
    CHECK(made == MPI_DATATYPE_NULL);

    const uint64_t far = UINT64_C(1) << 63;
    struct {
        float value;
        uint64_t index;
    } mine[] = {{(float)rank, far + rank}, {1, far - rank}, {rank == 0 ? NAN : 1, rank}}, best[3];
    MPI_Type_get_value_index(MPI_FLOAT, MPI_UINT64_T, &made);
    MPI_Allreduce(mine, best, 3, made, MPI_MAXLOC, WORLD);
    CHECK(best[0].value == (float)(size - 1) && best[0].index == far + size - 1);
    CHECK(best[1].index == far - size + 1 && isnan(best[2].value) && best[2].index == 0);
    MPI_Allreduce(mine, best, 3, made, MPI_MINLOC, WORLD);
    CHECK(best[0].index == far && best[1].index == far - size + 1 && isnan(best[2].value));

    MPI_Datatype halves[2];
    MPI_Type_get_value_index(MPI_LONG, MPI_LONG, &made);
    MPI_Type_get_contents(made, 0, 0, 2, NULL, NULL, halves);
    CHECK(halves[0] == MPI_LONG && halves[1] == MPI_LONG);
    job_return_errors();
    CHECK_ERROR(MPI_Reduce_local(mine, best, 1, made, MPI_SUM), MPI_ERR_OP, "a pair of a value");
}
