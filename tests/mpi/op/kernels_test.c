/* Every operation on every type against a plain reference, and every width against the baseline. */
#include "mpi/op/kernels.h"

#include "base/memory.h"
#include "mpi/op/reference.h"
#include "support/random.h"
#include "support/unit.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FILLER = 0x5a, LONGEST_BYTES = 448 };

enum destination { APART, ONTO_LEFT, ONTO_RIGHT, DESTINATIONS };

/* Ends where its memory ends, so that a sanitizer sees an overrun. */
struct buffer {
    char *memory, *elements;
};

static struct buffer new_buffer(uint64_t *seed, sl_count bytes)
{
    size_t misalignment = (size_t)random_below(seed, 33);
    char *memory = sl_alloc(misalignment + (size_t)bytes);
    return (struct buffer){memory, memset(memory + misalignment, FILLER, (size_t)bytes)};
}

static void check_apply(uint64_t *seed, enum sl_predefined_op op, enum sl_predefined_type index,
                        sl_count count, enum destination destination)
{
    struct sl_datatype *type = &sl_predefined_datatypes[index];
    sl_count lowest, bytes;
    sl_datatype_span(type, count, &lowest, &bytes);
    struct buffer left = new_buffer(seed, bytes), right = new_buffer(seed, bytes);
    struct buffer apart = new_buffer(seed, bytes), wanted = new_buffer(seed, bytes);
    for (sl_count at = 0; at < bytes; at += type->extent) {
        random_element(seed, index, left.elements + at);
        random_element(seed, index, right.elements + at);
        reference_apply(op, index, left.elements + at, right.elements + at, wanted.elements + at);
    }
    char *out = (char *[]){apart.elements, left.elements, right.elements}[destination];
    sl_op_apply(&sl_predefined_ops[op], type, left.elements, right.elements, out, count);
    if (memcmp(out, wanted.elements, (size_t)bytes) != 0)
        fail_msg("%s is wrong on %d of %s", sl_predefined_ops[op].name, (int)count, type->name);
    free(left.memory);
    free(right.memory);
    free(apart.memory);
    free(wanted.memory);
}

UNIT_TEST(each_operation_takes_its_types_and_agrees_with_the_reference)
{
    uint64_t seed = 1;
    for (int op = 0; op < SL_PREDEFINED_OPS; op++) {
        for (int type = 0; type < SL_PREDEFINED_TYPES; type++) {
            bool allowed = reference_allows(op, type);
            assert_int_equal(sl_op_check(&sl_predefined_ops[op], &sl_predefined_datatypes[type]),
                             allowed ? SL_OK : SL_ERR_OP);
            for (int count = 0; allowed && count < 200; count += 1 + count)
                check_apply(&seed, op, type, count, random_below(&seed, DESTINATIONS));
        }
    }
}

#if defined(__x86_64__)
/* Any bits will do, but for a pair of NaNs, so the numbers on the left have no top exponent. */
static void check_widths_agree(uint64_t *seed, enum sl_number number, enum sl_predefined_op op)
{
    char left[LONGEST_BYTES], right[LONGEST_BYTES], narrow[LONGEST_BYTES], wide[LONGEST_BYTES];
    bool complex = number == SL_FLOAT_COMPLEX || number == SL_DOUBLE_COMPLEX;
    for (size_t i = 0; i < LONGEST_BYTES; i++) {
        left[i] = (char)(i / 8 % 3 == 0 ? 0 : random_next(seed) & 0xbf);
        right[i] = (char)(i / 8 % 5 == 0 ? 0 : random_next(seed) & (complex ? 0xbf : 0xff));
    }
    for (sl_count bytes = 16; bytes <= LONGEST_BYTES; bytes += 16) {
        sl_baseline_kernels[number][op](left, right, narrow, bytes);
        sl_avx2_kernels[number][op](left, right, wide, bytes);
        assert_memory_equal(narrow, wide, bytes);
    }
}

UNIT_TEST(the_baseline_and_avx2_give_the_same_bits)
{
    if (!__builtin_cpu_supports("avx2"))
        skip();
    uint64_t seed = 2;
    for (int number = 0; number < SL_VECTOR_NUMBERS; number++) {
        for (int op = 0; op < SL_PREDEFINED_OPS; op++) {
            assert_int_equal(!sl_avx2_kernels[number][op], !sl_baseline_kernels[number][op]);
            if (sl_baseline_kernels[number][op])
                check_widths_agree(&seed, number, op);
        }
    }
}
#endif

static void check_nans_win_quietly(sl_kernel *on_floats, sl_kernel *on_doubles)
{
    enum { COUNT = 39 };
    float floats[3][COUNT];
    double doubles[3][COUNT];
    for (int i = 0; i < COUNT; i++) {
        doubles[0][i] = floats[0][i] = i % 2 == 0 ? NAN : 1;
        doubles[1][i] = floats[1][i] = i % 3 == 0 ? NAN : 2;
    }
    feclearexcept(FE_ALL_EXCEPT);
    on_floats(floats[0], floats[1], floats[2], sizeof floats[2]);
    on_doubles(doubles[0], doubles[1], doubles[2], sizeof doubles[2]);
    assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
    for (int i = 0; i < COUNT; i++) {
        assert_int_equal(isnan(floats[2][i]) != 0, i % 2 == 0 || i % 3 == 0);
        assert_int_equal(isnan(doubles[2][i]) != 0, i % 2 == 0 || i % 3 == 0);
    }
}

UNIT_TEST(a_nan_comes_through_and_raises_no_exception)
{
    for (int op = SL_OP_SUM; op <= SL_OP_MAX; op++) {
        check_nans_win_quietly(sl_baseline_kernels[SL_FLOAT][op],
                               sl_baseline_kernels[SL_DOUBLE][op]);
#if defined(__x86_64__)
        if (__builtin_cpu_supports("avx2"))
            check_nans_win_quietly(sl_avx2_kernels[SL_FLOAT][op], sl_avx2_kernels[SL_DOUBLE][op]);
#endif
    }
}

UNIT_TEST(a_location_finds_the_first_nan_from_either_side)
{
    for (int op = SL_OP_MINLOC; op <= SL_OP_MAXLOC; op++) {
        struct {
            double value;
            int index;
        } left[] = {{NAN, 5}, {1, 2}, {NAN, 7}}, right[] = {{1, 2}, {NAN, 5}, {NAN, 5}}, out[3];
        feclearexcept(FE_ALL_EXCEPT);
        sl_baseline_kernels[SL_DOUBLE_INT][op](left, right, out,
                                               3 * (sizeof(double) + sizeof(int)));
        assert_int_equal(fetestexcept(FE_ALL_EXCEPT), 0);
        for (int i = 0; i < 3; i++)
            assert_true(isnan(out[i].value) && out[i].index == 5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operation_takes_its_types_and_agrees_with_the_reference),
#if defined(__x86_64__)
        cmocka_unit_test(the_baseline_and_avx2_give_the_same_bits),
#endif
        cmocka_unit_test(a_nan_comes_through_and_raises_no_exception),
        cmocka_unit_test(a_location_finds_the_first_nan_from_either_side),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
