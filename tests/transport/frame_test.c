#include "transport/frame.h"

#include "frame_reader_fuzz.h"
#include "support/random.h"
#include "support/unit.h"

static enum sl_frame_state read_frame(struct sl_frame frame)
{
    struct sl_frame_reader reader = {0};
    const char *next = (const char *)&frame;
    return sl_read_frame(&reader, &next, next + sizeof frame);
}

UNIT_TEST(a_frame_past_a_limit_is_corrupt)
{
    assert_int_equal(read_frame((struct sl_frame){.body_bytes = 1}), SL_FRAME_WHOLE);
    assert_int_equal(read_frame((struct sl_frame){.head_bytes = SL_PADDED_HEAD_BYTES}),
                     SL_FRAME_PARTIAL);
    const struct sl_frame corrupt[] = {{.handler = SL_HANDLER_LIMIT},
                                       {.head_bytes = SL_PADDED_HEAD_BYTES + 1},
                                       {.body_bytes = UINT64_MAX},
                                       {.stripes = 3},
                                       {.zeros[4] = 1}};
    for (size_t i = 0; i < SL_COUNT_OF(corrupt); i++)
        assert_int_equal(read_frame(corrupt[i]), SL_FRAME_CORRUPT);
}

UNIT_TEST(seeded_streams_decode_alike_in_any_pieces)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        uint8_t data[200] = {0};
        for (int marks = random_below(&seed, 12); marks > 0; marks--)
            data[random_below(&seed, sizeof data)] = (uint8_t)random_below(&seed, 40);
        assert_int_equal(LLVMFuzzerTestOneInput(data, (size_t)random_below(&seed, sizeof data)), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_past_a_limit_is_corrupt),
        cmocka_unit_test(seeded_streams_decode_alike_in_any_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
