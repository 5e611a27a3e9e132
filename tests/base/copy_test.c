#include "base/copy.h"

#include "support/random.h"
#include "support/unit.h"

enum { MOST_BYTES = 40000, MARGIN = 2 * SL_CACHE_LINE, UNTOUCHED = 0xee };

static unsigned char from[MOST_BYTES + MARGIN], to[MOST_BYTES + 2 * MARGIN], want[sizeof to];

static void check_copy(bool bypasses, uint64_t *seed, size_t bytes)
{
    int from_offset = random_below(seed, MARGIN), to_offset = random_below(seed, MARGIN);
    memset(to, UNTOUCHED, sizeof to);
    memset(want, UNTOUCHED, sizeof want);
    memcpy(want + to_offset, from + from_offset, bytes);
    if (bypasses)
        sl_copy_past_caches((char *)to + to_offset, (char *)from + from_offset, bytes);
    else
        sl_copy(to + to_offset, from + from_offset, bytes);
    assert_int_equal(memcmp(to, want, sizeof to), 0);
}

UNIT_TEST(every_length_and_alignment_copies_exactly)
{
    uint64_t seed = 1;
    for (size_t bytes = 0; bytes < MOST_BYTES; bytes += bytes < 300 ? 1 : 37)
        check_copy(false, &seed, bytes);
}

UNIT_TEST(so_does_a_copy_past_the_caches)
{
    uint64_t seed = 2;
    for (size_t bytes = SL_CACHE_LINE; bytes < MOST_BYTES; bytes += bytes < 300 ? 1 : 37)
        check_copy(true, &seed, bytes);
}

int main(void)
{
    uint64_t seed = 0;
    for (size_t i = 0; i < sizeof from; i++)
        from[i] = (unsigned char)random_next(&seed);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_and_alignment_copies_exactly),
        cmocka_unit_test(so_does_a_copy_past_the_caches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
