/* external32: its bytes as the standard gives them, ranges of elements, and rescaled types. */
#include "mpi/datatype/external.h"
#include "mpi/datatype/recipe.h"
#include "mpi/datatype/type_calls.h"
#include "support/random.h"
#include "support/unit.h"

#include <complex.h>
#include <math.h>
#include <string.h>

#define TYPE(id) (&sl_predefined_datatypes[SL_TYPE_##id])

static void check_bytes(const struct sl_datatype *type, const void *value, const char *want,
                        sl_count bytes)
{
    char packed[33], back[32] = {0}, again[32];
    sl_count position = 1, size;
    assert_int_equal(sl_pack_external_size("external32", 1, type, &size), SL_OK);
    assert_int_equal(size, bytes);
    assert_int_equal(sl_pack_external("external32", value, 1, type, packed, 33, &position), SL_OK);
    assert_int_equal(position, 1 + bytes);
    assert_memory_equal(packed + 1, want, bytes);

    position = 1;
    assert_int_equal(sl_unpack_external("external32", packed, 33, &position, back, 1, type), SL_OK);
    assert_int_equal(sl_external_pack(type, back, 0, type->basic_count, again), SL_OK);
    assert_memory_equal(again, want, bytes);
}

#define CHECK_BYTES(id, c_type, value, want) \
    check_bytes(TYPE(id), &(c_type){value}, want, sizeof(want) - 1)

UNIT_TEST(numbers_have_the_bytes_that_the_standard_gives)
{
    CHECK_BYTES(CHAR, char, 'a', "a");
    CHECK_BYTES(SHORT, short, -2, "\xff\xfe");
    CHECK_BYTES(WCHAR, wchar_t, 0xfffd, "\xff\xfd");
    CHECK_BYTES(INT, int, 0x01020304, "\1\2\3\4");
    CHECK_BYTES(LONG, long, INT32_MIN, "\x80\0\0\0");
    CHECK_BYTES(UNSIGNED_LONG, unsigned long, UINT32_MAX, "\xff\xff\xff\xff");
    CHECK_BYTES(AINT, int64_t, 0x0102030405060708, "\1\2\3\4\5\6\7\10");
    CHECK_BYTES(INTEGER16, __int128, (__int128)1 << 64 | 2, "\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0\2");
    CHECK_BYTES(LOGICAL, int32_t, 0x100, "\0\0\0\1");
    CHECK_BYTES(DOUBLE, double, -1.5, "\xbf\xf8\0\0\0\0\0\0");
    CHECK_BYTES(C_FLOAT_COMPLEX, float complex, 1 + 2 * I, "\x3f\x80\0\0\x40\0\0\0");
    CHECK_BYTES(LONG_DOUBLE, long double, -1 - 0x1p-63L, "\xbf\xff\0\0\0\0\0\0\0\2\0\0\0\0\0\0");
    CHECK_BYTES(C_LONG_DOUBLE_COMPLEX, long double complex, INFINITY,
                "\x7f\xff\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0");
    check_bytes(TYPE(LONG_INT), (long[]){-1, 2}, "\xff\xff\xff\xff\0\0\0\2", 8);
    check_bytes(TYPE(SHORT_INT), (int[]){1, 2}, "\0\1\0\0\0\2", 6);
}

UNIT_TEST(what_would_be_lost_is_refused)
{
    char packed[8];
    sl_count position = 0;
    assert_int_equal(sl_external_pack(TYPE(LONG), &(long){1L << 31}, 0, 1, packed),
                     SL_ERR_CONVERSION);
    assert_non_null(strstr(sl_failure_text(), "MPI_LONG 0x80000000"));
    assert_int_equal(sl_external_pack(TYPE(UNSIGNED_LONG), &(long){-1}, 0, 1, packed),
                     SL_ERR_CONVERSION);
    assert_int_equal(sl_external_pack(TYPE(WCHAR), &(wchar_t){0x10000}, 0, 1, packed),
                     SL_ERR_CONVERSION);
    assert_int_equal(sl_pack_external("external32", packed, 1, TYPE(INT), packed, 3, &position),
                     SL_ERR_TRUNCATE);
    assert_int_equal(sl_pack_external("native", packed, 1, TYPE(INT), packed, 8, &position),
                     SL_ERR_UNSUPPORTED_DATAREP);
    assert_int_equal(position, 0);
}

struct record {
    char letter;
    long numbers[3];
    struct {
        double value;
        int index;
    } pair;
};
enum { RECORDS = 700, RECORD_BASICS = 6, RECORD_BYTES = 1 + 3 * 4 + 8 + 4 };

static struct sl_datatype *record_type(void)
{
    struct sl_datatype *type;
    sl_type_create_struct(
        4, (sl_count[]){1, 0, 3, 1},
        (sl_count[]){0, 0, offsetof(struct record, numbers), offsetof(struct record, pair)},
        (struct sl_datatype *[]){TYPE(CHAR), TYPE(FLOAT), TYPE(LONG), TYPE(DOUBLE_INT)}, &type);
    return type;
}

static char *put(char *place, uint64_t value, int bytes)
{
    while (bytes-- > 0)
        *place++ = (char)(value >> 8 * bytes);
    return place;
}

UNIT_TEST(any_range_of_basic_elements_converts_alone)
{
    static struct record records[RECORDS], back[RECORDS];
    static char want[RECORDS * RECORD_BYTES], got[sizeof want];
    static const int starts[RECORD_BASICS] = {0, 1, 5, 9, 13, 21};
    uint64_t seed = 1;
    char *place = want;
    for (struct record *r = records; r < records + RECORDS; r++) {
        place = put(place, r->letter = (char)random_below(&seed, 128), 1);
        for (int i = 0; i < 3; i++)
            place = put(place, r->numbers[i] = (int32_t)random_next(&seed), 4);
        uint64_t bits = random_next(&seed);
        memcpy(&r->pair.value, &bits, sizeof bits);
        place = put(put(place, bits, 8), r->pair.index = (int)random_next(&seed), 4);
    }

    struct sl_datatype *record = record_type(), *type;
    sl_type_contiguous(7, record, &type);
    for (sl_count first = 0, count; first < RECORDS * RECORD_BASICS; first += count) {
        count = first == 0 ? 3001 : random_below(&seed, 20);
        count = SL_MIN(count, RECORDS * RECORD_BASICS - first);
        sl_count at = first / RECORD_BASICS * RECORD_BYTES + starts[first % RECORD_BASICS];
        assert_int_equal(sl_external_pack(type, records, first, count, got + at), SL_OK);
        assert_int_equal(sl_external_unpack(type, back, first, count, want + at), SL_OK);
    }
    assert_memory_equal(got, want, sizeof want);
    assert_memory_equal(back, records, sizeof records);
    sl_datatype_release(type);
    sl_datatype_release(record);
}

static sl_status external_size(struct sl_datatype *basic, void *unused SL_UNUSED, sl_count *bytes)
{
    *bytes = basic->external_size;
    return SL_OK;
}

/* Frees the type. */
static void check_rescaled(struct sl_datatype *type, sl_count true_lb, sl_count extent)
{
    struct sl_datatype *rescaled;
    assert_int_equal(sl_datatype_rescale(type, external_size, NULL, &rescaled), SL_OK);
    assert_int_equal(rescaled->size, type->external_size);
    assert_int_equal(rescaled->basic_count, type->basic_count);
    assert_int_equal(rescaled->true_lb, true_lb);
    assert_int_equal(rescaled->extent, extent);
    sl_datatype_release(rescaled);
    sl_datatype_release(type);
}

UNIT_TEST(rescaling_changes_what_counts_elements_and_keeps_what_counts_bytes)
{
    struct sl_datatype *type;
    sl_type_vector(3, 1, 5, TYPE(LONG), &type);
    check_rescaled(type, 0, 44);
    sl_type_create_hvector(3, 1, 40, TYPE(LONG), &type);
    check_rescaled(type, 0, 84);
    sl_type_create_resized(TYPE(LONG), -8, 32, &type);
    check_rescaled(type, 0, 32);
    sl_type_create_subarray(2, (sl_count[]){4, 10}, (sl_count[]){2, 3}, (sl_count[]){1, 2},
                            SL_ORDER_C, TYPE(LONG), &type);
    check_rescaled(type, 48, 160);
    check_rescaled(record_type(), 0, offsetof(struct record, pair) + 12);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_have_the_bytes_that_the_standard_gives),
        cmocka_unit_test(what_would_be_lost_is_refused),
        cmocka_unit_test(any_range_of_basic_elements_converts_alone),
        cmocka_unit_test(rescaling_changes_what_counts_elements_and_keeps_what_counts_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
