#include "transport/tcp/wire.h"

#include "support/random.h"
#include "support/unit.h"
#include "wire_fuzz.h"

#include <string.h>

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

UNIT_TEST(seeded_hellos_and_stripes_keep_their_limits)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        struct sl_hello hello = {.magic = SL_WIRE_MAGIC, .to = 1};
        hello.version = (uint32_t)random_below(&seed, 1000);
        hello.from = random_below(&seed, 8) - 2;
        hello.stripe = (uint32_t)random_below(&seed, 2 * SL_MOST_STRIPES);
        hello.job[sizeof hello.job - 1] = (unsigned char)random_below(&seed, 256);
        assert_int_equal(LLVMFuzzerTestOneInput((const uint8_t *)&hello, sizeof hello), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_go_round_the_stripes_that_are_open),
        cmocka_unit_test(a_proof_serves_for_one_secret_side_and_conversation),
        cmocka_unit_test(seeded_hellos_and_stripes_keep_their_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
