/* Datatypes at their edges: huge, deep, overflowing, and next to memory that may not be touched. */
#include "mpi/datatype/type_calls.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define INT (&sl_predefined_datatypes[SL_TYPE_INT])
#define POWER(exponent) ((sl_count)1 << (exponent))

static void assert_refused(sl_status status, sl_status wanted, const char *text)
{
    assert_int_equal(status, wanted);
    assert_non_null(strstr(sl_failure_text(), text));
}

UNIT_TEST(every_predefined_type_is_whole)
{
    for (uint32_t index = 0; index < SL_PREDEFINED_TYPES; index++) {
        const struct sl_datatype *type = sl_table_find(&sl_datatypes, index);
        assert_non_null(type);
        assert_int_equal(type->object.index, index);
        assert_int_equal(type->basic, index);
        assert_memory_equal(type->name, "MPI", 3);
        assert_true(type->committed);
        assert_int_equal(type->extent % type->alignment, 0);
        assert_int_equal(type->dense, type->size == type->extent);
    }
}

#define ASSERT_PAIR(id, value_type)                                               \
    do {                                                                          \
        typedef struct {                                                          \
            value_type value;                                                     \
            int index;                                                            \
        } pair;                                                                   \
        const struct sl_datatype *type = &sl_predefined_datatypes[SL_TYPE_##id];  \
        assert_int_equal(type->extent, sizeof(pair));                             \
        assert_int_equal(type->true_extent, offsetof(pair, index) + sizeof(int)); \
    } while (0)

UNIT_TEST(pairs_lie_as_the_compiler_has_them)
{
    ASSERT_PAIR(SHORT_INT, short);
    ASSERT_PAIR(2INT, int);
    ASSERT_PAIR(LONG_INT, long);
    ASSERT_PAIR(FLOAT_INT, float);
    ASSERT_PAIR(DOUBLE_INT, double);
    ASSERT_PAIR(LONG_DOUBLE_INT, long double);
}

UNIT_TEST(a_huge_vector_is_one_loop_and_seeks_at_once)
{
    struct sl_datatype *row, *spaced, *all;
    assert_int_equal(sl_type_vector(POWER(30), 1, 2, INT, &row), SL_OK);
    assert_int_equal(sl_type_create_resized(row, 0, POWER(33), &spaced), SL_OK);
    assert_int_equal(sl_type_contiguous(POWER(20), spaced, &all), SL_OK);
    assert_int_equal(all->size, POWER(52));
    assert_int_equal(all->layout.one.count, POWER(50));
    assert_null(all->layout.one.list);

    int last[] = {1, 2, 3, 4}, packed[2];
    const char *buffer = sl_displace(last, (sl_count)sizeof last - all->extent);
    sl_datatype_pack(all, buffer, all->size - (sl_count)sizeof packed, packed, sizeof packed);
    assert_memory_equal(packed, ((int[]){1, 3}), sizeof packed);
    sl_datatype_release(row);
    sl_datatype_release(spaced);
    sl_datatype_release(all);
}

UNIT_TEST(an_evenly_indexed_type_is_one_loop)
{
    struct sl_datatype *type;
    assert_int_equal(sl_type_create_indexed_block(4, 2, (sl_count[]){10, 7, 4, 1}, INT, &type),
                     SL_OK);
    assert_null(type->layout.one.list);
    assert_int_equal(type->layout.one.stride, -12);
    sl_datatype_release(type);
}

/* Replaces *type with a struct of it at 0 and `second` at `place`. */
static sl_status wrap(struct sl_datatype **type, struct sl_datatype *second, sl_count place)
{
    struct sl_datatype *old = *type;
    sl_status status = sl_type_create_struct(2, (sl_count[]){1, 1}, (sl_count[]){0, place},
                                             (struct sl_datatype *[]){old, second}, type);
    if (status == SL_OK)
        sl_datatype_release(old);
    return status;
}

UNIT_TEST(a_type_used_twice_at_every_level_is_shared)
{
    struct sl_datatype *type = INT;
    for (int level = 0; level < 55; level++)
        assert_int_equal(wrap(&type, type, type->extent + 4 + 4L * level), SL_OK);
    assert_int_equal(type->size, POWER(57));

    int last = 42, packed = 0;
    sl_datatype_pack(type, sl_displace(&last, 4 - type->extent), type->size - 4, &packed, 4);
    assert_int_equal(packed, 42);
    sl_datatype_release(type);
}

UNIT_TEST(nesting_works_to_its_limit_and_is_refused_beyond)
{
    static int cells[2 * SL_TYPE_DEPTH_LIMIT + 1], packed[SL_TYPE_DEPTH_LIMIT + 1];
    struct sl_datatype *type = INT;
    for (int level = 1; level <= SL_TYPE_DEPTH_LIMIT; level++) {
        cells[2L * level] = level;
        assert_int_equal(wrap(&type, INT, 8L * level), SL_OK);
    }
    assert_refused(wrap(&type, INT, 0), SL_ERR_TYPE, "nested more than 1024 deep");
    sl_datatype_pack(type, cells, 0, packed, sizeof packed);
    for (int level = 0; level <= SL_TYPE_DEPTH_LIMIT; level++)
        assert_int_equal(packed[level], level);
    sl_datatype_release(type);
}

UNIT_TEST(what_does_not_fit_in_64_bits_is_refused)
{
    struct sl_datatype *type = NULL;
    const sl_count ends[] = {-POWER(62), POWER(62)}, sizes[] = {POWER(31), POWER(31)},
                   none[] = {0, 0};
    assert_refused(sl_type_contiguous(POWER(61), INT, &type), SL_ERR_ARG, "64 bits");
    assert_refused(sl_type_vector(POWER(32), POWER(32), 0, INT, &type), SL_ERR_ARG, "64 bits");
    assert_refused(sl_type_vector(2, 1, POWER(61), INT, &type), SL_ERR_ARG, "64 bits");
    assert_refused(sl_type_create_hindexed_block(2, 1, ends, INT, &type), SL_ERR_ARG, "64 bits");
    assert_refused(sl_type_create_resized(INT, 1, INT64_MAX, &type), SL_ERR_ARG, "64 bits");
    assert_refused(sl_type_create_subarray(2, sizes, none, none, SL_ORDER_C, INT, &type),
                   SL_ERR_ARG, "64 bits");
    assert_null(type);

    sl_count lowest, bytes;
    assert_refused(sl_pack_size(POWER(61), INT, NULL, &bytes), SL_ERR_COUNT, "64 bits");
    assert_refused(sl_status_set_elements(&(struct sl_outcome){0}, INT, POWER(61)), SL_ERR_COUNT,
                   "64 bits");
    sl_datatype_span(INT, POWER(62), &lowest, &bytes);
    assert_int_equal(bytes, INT64_MAX);
}

static sl_count extreme(uint64_t *seed)
{
    static const sl_count values[] = {0,         1,          1,         2,          3,
                                      9,         -1,         -2,        POWER(31),  POWER(60),
                                      POWER(62), -POWER(62), INT64_MAX, -INT64_MAX, INT64_MIN};
    return values[random_below(seed, SL_COUNT_OF(values))];
}

static sl_status make_extreme(uint64_t *seed, struct sl_datatype *old, struct sl_datatype **made)
{
    sl_count n[6];
    for (size_t i = 0; i < SL_COUNT_OF(n); i++)
        n[i] = extreme(seed);
    switch (random_below(seed, 7)) {
    case 0:
        return sl_type_vector(n[0], n[1], n[2], old, made);
    case 1:
        return sl_type_create_hvector(n[0], n[1], n[2], old, made);
    case 2:
        return sl_type_indexed(2, n, n + 2, old, made);
    case 3:
        return sl_type_create_struct(2, n, n + 2, (struct sl_datatype *[]){old, INT}, made);
    case 4:
        return sl_type_create_resized(old, n[0], n[1], made);
    case 5:
        return sl_type_create_subarray(1, n, n + 1, n + 2, SL_ORDER_C, old, made);
    default:
        return sl_type_create_darray(3, random_below(seed, 3), 1, n,
                                     &(enum sl_distribution){random_below(seed, 3)},
                                     &(int){n[1] > 9 ? SL_DISTRIBUTE_DFLT_DARG : (int)n[1]},
                                     &(int){3}, SL_ORDER_C, old, made);
    }
}

/* Under UBSan, this also shows that no sum on the way overflows. */
UNIT_TEST(extreme_arguments_give_a_sound_type_or_an_error)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        struct sl_datatype *type = random_below(&seed, 2) ? INT : SL_BYTE, *made;
        for (int attempt = 0; attempt < 12; attempt++) {
            if (make_extreme(&seed, type, &made) != SL_OK)
                continue;
            sl_datatype_release(type);
            type = made;
            assert_true(type->size >= 0 && type->true_extent >= 0);
            assert_true(type->layout.one.count * type->layout.one.body_bytes == type->size);
        }
        sl_datatype_release(type);
    }
}

enum { FENCED_RUNS = 9, LONGEST_RUN = 300 };

/* Moves runs that each have a forbidden page on one side, and checks that they arrive. */
static void move_fenced_runs(char *first, sl_count stride, sl_count bytes, bool listed)
{
    sl_count places[FENCED_RUNS];
    for (int i = 0; i < FENCED_RUNS; i++)
        places[i] = (listed ? i * 2 % FENCED_RUNS : i) * stride;
    struct sl_datatype *type;
    assert_int_equal(sl_type_create_hindexed_block(FENCED_RUNS, bytes, places, SL_BYTE, &type),
                     SL_OK);

    char packed[FENCED_RUNS * LONGEST_RUN], again[sizeof packed];
    for (sl_count i = 0; i < type->size; i++)
        packed[i] = (char)(i * 7 + bytes);
    sl_datatype_unpack(type, first, 0, packed, type->size);
    for (int i = 0; i < FENCED_RUNS; i++)
        assert_memory_equal(first + places[i], packed + i * bytes, bytes);
    sl_datatype_pack(type, first, 0, again, type->size);
    assert_memory_equal(again, packed, type->size);
    sl_datatype_release(type);
}

UNIT_TEST(no_byte_beside_a_run_is_read_or_written)
{
    sl_count page = sysconf(_SC_PAGESIZE);
    size_t mapped = (2 * FENCED_RUNS + 1) * (size_t)page;
    char *pages = mmap(NULL, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    for (int i = 0; i < FENCED_RUNS; i++)
        assert_int_equal(mprotect(pages + (2 * i + 1) * page, page, PROT_READ | PROT_WRITE), 0);
    for (sl_count bytes = 1; bytes <= LONGEST_RUN; bytes++) {
        for (int listed = 0; listed < 2; listed++) {
            move_fenced_runs(pages + page, 2 * page, bytes, listed);
            move_fenced_runs(pages + 2 * page - bytes, 2 * page, bytes, listed);
        }
    }
    munmap(pages, mapped);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_predefined_type_is_whole),
        cmocka_unit_test(pairs_lie_as_the_compiler_has_them),
        cmocka_unit_test(a_huge_vector_is_one_loop_and_seeks_at_once),
        cmocka_unit_test(an_evenly_indexed_type_is_one_loop),
        cmocka_unit_test(a_type_used_twice_at_every_level_is_shared),
        cmocka_unit_test(nesting_works_to_its_limit_and_is_refused_beyond),
        cmocka_unit_test(what_does_not_fit_in_64_bits_is_refused),
        cmocka_unit_test(extreme_arguments_give_a_sound_type_or_an_error),
        cmocka_unit_test(no_byte_beside_a_run_is_read_or_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
