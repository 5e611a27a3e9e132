#include "launch/fuzz_target.h"
#include "mpi/datatype/type_map.h"
#include "mpi/rma/map.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

static bool holds(const void *limit, sl_count offset, sl_count bytes)
{
    return offset >= 0 && bytes <= *(const sl_count *)limit - offset;
}

/* Piece by piece, in the least room. */
static void pack_by_maps(const struct sl_datatype *type, sl_count count, char *memory, char *packed)
{
    sl_count lowest, span;
    sl_datatype_span(type, count, &lowest, &span);
    unsigned char code[SL_LEAST_MAP_ROOM];
    for (sl_count done = 0, total = count * type->size; done < total;) {
        struct sl_map map = {.code = code, .offset = -lowest, .bytes = total - done};
        map.code_bytes = sl_map_write(type, done, &map.bytes, SL_BYTE, code, sizeof code);
        assert_true(map.bytes > 0 && sl_map_check(&map, holds, &span));
        sl_map_move(&map, memory, packed + done, SL_PACK);
        done += map.bytes;
    }
}

UNIT_TEST(maps_pack_as_their_types_do)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 300; trial++) {
        struct mapped_type mapped = random_type(&seed, 4);
        sl_count count = 1 + random_below(&seed, 30), bytes = count * mapped.size, lowest, span;
        sl_datatype_span(mapped.type, count, &lowest, &span);
        char *memory = malloc((size_t)span + 1), *wanted = malloc((size_t)bytes + 1),
             *got = malloc((size_t)bytes + 1);
        for (sl_count i = 0; i < span; i++)
            memory[i] = (char)(i + i / 253);
        sl_datatype_pack(mapped.type, sl_displace(memory, -lowest), 0, wanted, bytes);
        pack_by_maps(mapped.type, count, memory, got);
        assert_memory_equal(got, wanted, (size_t)bytes);
        free(memory);
        free(wanted);
        free(got);
        free_mapped_type(&mapped);
    }
}

UNIT_TEST(a_vector_has_a_short_map_that_is_checked_to_the_byte)
{
    struct sl_datatype *vector;
    unsigned char code[SL_LEAST_MAP_ROOM];
    assert_int_equal(sl_type_vector(5000, 8, 100, SL_BYTE, &vector), SL_OK);
    struct sl_map map = {.code = code, .bytes = vector->size};
    map.code_bytes = sl_map_write(vector, 0, &map.bytes, SL_BYTE, code, sizeof code);
    assert_int_equal(map.bytes, vector->size);
    assert_int_equal(map.code_bytes, 6);
    assert_true(sl_map_check(&map, holds, &vector->extent));
    assert_false(sl_map_check(&map, holds, &(sl_count){vector->extent - 1}));
    map.bytes++;
    assert_false(sl_map_check(&map, holds, &vector->extent));
    sl_type_free(&vector);
}

UNIT_TEST(no_code_reaches_outside)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < 50000; trial++) {
        uint8_t data[14];
        size_t length = 2 + (size_t)random_below(&seed, sizeof data - 1);
        for (size_t i = 0; i < length; i++)
            data[i] = (uint8_t)random_below(&seed, random_below(&seed, 4) ? 8 : 256);
        assert_int_equal(LLVMFuzzerTestOneInput(data, length), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_pack_as_their_types_do),
        cmocka_unit_test(a_vector_has_a_short_map_that_is_checked_to_the_byte),
        cmocka_unit_test(no_code_reaches_outside)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
