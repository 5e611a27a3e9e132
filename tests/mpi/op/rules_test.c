/* Operations on derived types, and users' operations. */
#include "mpi/datatype/type_calls.h"
#include "mpi/op/op.h"
#include "support/unit.h"

#include <string.h>

#define TYPE(id) (&sl_predefined_datatypes[SL_TYPE_##id])
#define OP(id) (&sl_predefined_ops[SL_OP_##id])

UNIT_TEST(a_predefined_operation_follows_a_derived_type)
{
    struct sl_datatype *shifted, *backwards;
    assert_int_equal(sl_type_create_indexed_block(1, 2, (sl_count[]){1}, TYPE(INT), &shifted),
                     SL_OK);
    assert_int_equal(sl_type_create_hvector(2, 1, -12, shifted, &backwards), SL_OK);
    int in[12], inout[12];
    for (int i = 0; i < 12; i++) {
        in[i] = i;
        inout[i] = 100;
    }
    assert_int_equal(sl_reduce_local(in + 3, inout + 3, 2, backwards, OP(SUM)), SL_OK);
    const int wanted[] = {100, 101, 102, 100, 104, 105, 106, 107, 100, 109, 110, 100};
    assert_memory_equal(inout, wanted, sizeof wanted);
    sl_datatype_release(shifted);
    sl_datatype_release(backwards);
}

UNIT_TEST(pairs_may_be_packed_tighter_than_in_c)
{
    struct __attribute__((packed)) {
        double value;
        int index;
    } in[] = {{1, 10}, {4, 11}}, inout[] = {{2, 20}, {3, 21}}, wanted[] = {{2, 20}, {4, 11}};
    struct sl_datatype *tight;
    assert_int_equal(sl_type_create_resized(TYPE(DOUBLE_INT), 0, sizeof *in, &tight), SL_OK);
    assert_int_equal(sl_reduce_local(in, inout, 2, tight, OP(MAXLOC)), SL_OK);
    assert_memory_equal(inout, wanted, sizeof wanted);
    sl_datatype_release(tight);
}

UNIT_TEST(a_refusal_names_the_operation_and_the_type)
{
    struct sl_datatype *mixed;
    assert_int_equal(sl_type_create_struct(2, (sl_count[]){1, 1}, (sl_count[]){0, 4},
                                           (struct sl_datatype *[]){TYPE(INT), TYPE(FLOAT)},
                                           &mixed),
                     SL_OK);
    assert_int_equal(sl_op_check(OP(SUM), mixed), SL_ERR_OP);
    assert_string_equal(sl_failure_text(),
                        "MPI_SUM does not apply to a struct type made of several predefined types");
    assert_int_equal(sl_op_check(OP(BAND), TYPE(DOUBLE)), SL_ERR_OP);
    assert_string_equal(sl_failure_text(), "MPI_BAND does not apply to MPI_DOUBLE");
    assert_int_equal(sl_op_check(OP(REPLACE), TYPE(INT)), SL_ERR_OP);
    assert_non_null(strstr(sl_failure_text(), "MPI_REPLACE is for one-sided calls"));
    sl_datatype_release(mixed);
}

typedef int combiner(int left, int right);

static int append_digit(int left, int right)
{
    return 10 * left + right;
}

static void invoke_on_ints(void (*function)(void), const void *in, void *inout, sl_count count,
                           struct sl_datatype *type)
{
    for (sl_count i = 0; i < count; i++) {
        int *right = (int *)sl_displace(inout, i * type->extent);
        *right = ((combiner *)function)(*(int *)sl_displace(in, i * type->extent), *right);
    }
}

UNIT_TEST(a_users_operation_keeps_its_order_and_outlives_its_handle)
{
    struct sl_op *handle, *predefined = OP(SUM);
    struct sl_user_function function = {invoke_on_ints, (void (*)(void))append_digit};
    assert_int_equal(sl_op_create(function, false, &handle), SL_OK);
    struct sl_op *op = handle;
    sl_op_retain(op);
    assert_int_equal(sl_op_free(&handle), SL_OK);
    assert_null(handle);
    assert_int_equal(sl_op_free(&predefined), SL_ERR_OP);

    struct sl_datatype *spaced;
    assert_int_equal(sl_type_create_resized(TYPE(INT), 0, 2 * sizeof(int), &spaced), SL_OK);
    int left[] = {1, 8, 2}, right[] = {3, 9, 4}, out[] = {0, -1, 0};
    assert_int_equal(sl_op_check(op, spaced), SL_OK);
    sl_op_apply(op, spaced, left, right, out, 2);
    assert_memory_equal(out, ((int[]){13, -1, 24}), sizeof out);
    assert_memory_equal(right, ((int[]){3, 9, 4}), sizeof right);

    uint32_t index = op->object.index;
    sl_op_release(op);
    assert_null(sl_table_find(&sl_ops, index));
    sl_datatype_release(spaced);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_predefined_operation_follows_a_derived_type),
        cmocka_unit_test(pairs_may_be_packed_tighter_than_in_c),
        cmocka_unit_test(a_refusal_names_the_operation_and_the_type),
        cmocka_unit_test(a_users_operation_keeps_its_order_and_outlives_its_handle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
