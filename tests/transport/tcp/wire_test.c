#include "transport/tcp/wire.h"

#include "support/random.h"
#include "support/unit.h"
#include "wire_fuzz.h"

#include <string.h>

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

UNIT_TEST(units_go_round_the_stripes_that_are_open)
{
    const int order[] = {1, 2, 5, 1};
    for (size_t unit = 0; unit < SL_COUNT_OF(order); unit++)
        assert_int_equal(sl_stripe_at(0x26, (unit + 1) * SL_STRIPE_UNIT_BYTES - 1), order[unit]);
}

UNIT_TEST(a_proof_serves_for_one_secret_side_and_conversation)
{
    struct {
        unsigned char secret[SL_SECRET_BYTES];
        struct sl_hello hello;
        struct sl_challenge challenge;
    } inputs = {0};
    unsigned char proof[SL_PROOF_BYTES], other[SL_PROOF_BYTES];
    sl_prove(inputs.secret, SL_DIALER, &inputs.hello, &inputs.challenge, proof);
    sl_prove(inputs.secret, SL_LISTENER, &inputs.hello, &inputs.challenge, other);
    assert_memory_not_equal(proof, other, sizeof proof);
    for (unsigned char *byte = inputs.secret; byte < inputs.challenge.proof; byte++) {
        *byte = 1;
        sl_prove(inputs.secret, SL_DIALER, &inputs.hello, &inputs.challenge, other);
        assert_memory_not_equal(proof, other, sizeof proof);
        *byte = 0;
    }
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
        cmocka_unit_test(units_go_round_the_stripes_that_are_open),
        cmocka_unit_test(a_proof_serves_for_one_secret_side_and_conversation),
        cmocka_unit_test(seeded_streams_decode_alike_in_any_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
