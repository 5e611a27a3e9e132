/* The frame decoder, on good frames, on each kind of bad one, and on seeded damage. */
#include "frame_fuzz.h"
#include "support/random.h"
#include "support/unit.h"
#include "transport/fabric/frame.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL = sizeof(struct sl_frame_label), LOAN = sizeof(struct sl_frame_loan), V = 1 };

struct sample {
    struct sl_frame_label label;
    size_t length;
};

static const struct sample good[] = {
    {{V, SL_FRAME_FIRST, .body_bytes = 0}, LABEL},
    {{V, SL_FRAME_FIRST, .handler = 31, .head_bytes = 32, .sender = 3, .body_bytes = 5},
     LABEL + 37},
    {{V, SL_FRAME_FIRST, .body_bytes = UINT64_C(1) << 40}, SL_FRAME_BYTES},
    {{V, SL_FRAME_MORE, .number = 9}, LABEL + 1},
    {{V, SL_FRAME_LOAN, .head_bytes = 8, .body_bytes = 1}, LABEL + 8 + LOAN},
    {{V, SL_FRAME_RETURN, .number = 9}, LABEL}};

static const struct sample bad[] = {
    {{V + 1, SL_FRAME_FIRST, .body_bytes = 0}, LABEL},
    {{V, SL_FRAME_RETURN + 1, .body_bytes = 0}, LABEL},
    {{V, SL_FRAME_FIRST, .body_bytes = 0}, LABEL - 1},
    {{V, SL_FRAME_FIRST, .body_bytes = SL_MIB}, SL_FRAME_BYTES + 1},
    {{V, SL_FRAME_FIRST, .sender = FUZZED_RANKS}, LABEL},
    {{V, SL_FRAME_FIRST, .sender = UINT32_MAX}, LABEL},
    {{V, SL_FRAME_FIRST, .handler = SL_HANDLER_LIMIT}, LABEL},
    {{V, SL_FRAME_FIRST, .head_bytes = SL_HEAD_BYTES + 8}, LABEL + SL_HEAD_BYTES + 8},
    {{V, SL_FRAME_FIRST, .head_bytes = 16}, LABEL + 15},
    {{V, SL_FRAME_FIRST, .body_bytes = 4}, LABEL + 5},
    {{V, SL_FRAME_FIRST, .body_bytes = UINT64_MAX}, LABEL},
    {{V, SL_FRAME_MORE, .body_bytes = 0}, LABEL},
    {{V, SL_FRAME_MORE, .head_bytes = 8}, LABEL + 9},
    {{V, SL_FRAME_LOAN, .body_bytes = 0}, LABEL + LOAN},
    {{V, SL_FRAME_LOAN, .body_bytes = 1}, LABEL + LOAN - 1},
    {{V, SL_FRAME_RETURN, .body_bytes = 0}, LABEL + 1}};

/* Exactly as long as the frame, so that a sanitizer sees a read beyond it. */
static char *encode(const struct sample *sample)
{
    char *bytes = calloc(1, sample->length);
    assert_non_null(bytes);
    memcpy(bytes, &sample->label, SL_MIN(sample->length, LABEL));
    return bytes;
}

UNIT_TEST(good_frames_are_decoded)
{
    for (size_t i = 0; i < SL_COUNT_OF(good); i++) {
        char *bytes = encode(&good[i]);
        struct sl_fabric_frame frame;
        assert_true(sl_frame_decode(bytes, good[i].length, FUZZED_RANKS, &frame));
        assert_memory_equal(&frame.label, &good[i].label, LABEL);
        assert_int_equal(frame.payload_bytes, good[i].length - LABEL - good[i].label.head_bytes);
        free(bytes);
    }
}

UNIT_TEST(bad_frames_are_refused)
{
    for (size_t i = 0; i < SL_COUNT_OF(bad); i++) {
        char *bytes = encode(&bad[i]);
        assert_false(
            sl_frame_decode(bytes, bad[i].length, FUZZED_RANKS, &(struct sl_fabric_frame){0}));
        free(bytes);
    }
}

UNIT_TEST(damaged_frames_break_no_invariant)
{
    uint64_t seed = 1;
    for (int round = 0; round < 200000; round++) {
        struct sample sample = good[random_below(&seed, SL_COUNT_OF(good))];
        for (int hits = random_below(&seed, 4); hits > 0; hits--)
            ((unsigned char *)&sample.label)[random_below(&seed, LABEL)] ^=
                1 << random_below(&seed, 8);
        if (random_below(&seed, 2))
            sample.length = 1 + (size_t)random_below(&seed, 3 * LABEL);
        char *bytes = encode(&sample);
        LLVMFuzzerTestOneInput((const uint8_t *)bytes, sample.length);
        free(bytes);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(good_frames_are_decoded),
                                       cmocka_unit_test(bad_frames_are_refused),
                                       cmocka_unit_test(damaged_frames_break_no_invariant)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
