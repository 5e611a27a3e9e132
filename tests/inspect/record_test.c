#include "inspect/explain.h"
#include "inspect/fields.h"
#include "inspect/folder.h"
#include "launch/fuzz_target.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MANY_RANKS = 4096, DAMAGES = 160 };

static struct sl_logbook logbook;

static struct sl_logbook *waiting_rank(int rank, int size, int peer)
{
    memset(&logbook, 0, offsetof(struct sl_logbook, by_peer));
    logbook.rank = rank;
    logbook.size = size;
    logbook.reading.state = 'S';
    logbook.now.waits.count = peer >= 0;
    logbook.now.waits.notes[0] = (struct sl_wait_note){.kind = SL_NEED_LOCK, .peer = peer};
    return &logbook;
}

static void assert_folded(struct sl_record_draft *draft, const char *expected)
{
    json_t *record = sl_record_draft_finish(draft, NULL);
    char text[SL_KIB] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    sl_explain_ranks(out, record);
    fclose(out);
    json_decref(record);
    assert_string_equal(text, expected);
}

UNIT_TEST(like_ranks_are_folded_by_peer_and_then_by_distance)
{
    struct sl_record_draft draft = {.is_live = true, .rank_of_interest = SL_NO_RANK};
    for (int rank = MANY_RANKS - 3; rank >= 0; rank--) {
        int peer = rank == 0 ? -1 : rank < 100 ? rank % 2 * 2000 : rank == 200 ? 7 : rank + 64;
        sl_record_draft_take(&draft, waiting_rank(rank, MANY_RANKS, peer % MANY_RANKS));
    }
    assert_folded(&draft,
                  "  rank 0: outside MPI\n"
                  "  ranks 1, 3, 5, 7, 9, 11, 13, 15, ... (51 in all): waiting in the library, for "
                  "the lock of rank 2000\n"
                  "  ranks 2, 4, 6, 8, 10, 12, 14, 16, ... (50 in all): waiting in the library, "
                  "for the lock of rank 0\n"
                  "  ranks 100-199, 201-1935, 1937-4031, 4033-4038, 4040-4093: waiting in the "
                  "library, for the lock of the rank 64 ahead\n"
                  "  ranks 200, 4039: waiting in the library, for the lock of rank 7\n"
                  "  ranks 4094-4095: not heard from: out of reach, or not yet in MPI_Init\n");
}

static void add_failure(struct sl_record_draft *draft, int rank, enum sl_cause cause, int64_t at_ms)
{
    waiting_rank(rank, MANY_RANKS, -1)->failure =
        (struct sl_logged_failure){at_ms * 1000000, (int32_t)cause, 99, .text = "cut: \xc3"};
    sl_record_draft_take(draft, &logbook);
}

UNIT_TEST(the_first_failure_is_no_loss_of_a_rank_that_has_failed)
{
    struct sl_record_draft draft = {0};
    for (int rank = 0; rank < 98; rank++)
        add_failure(&draft, rank, SL_CAUSE_LOST_PEER, 1);
    add_failure(&draft, 98, SL_CAUSE_ABORT, 3);
    add_failure(&draft, 99, SL_CAUSE_ERROR, 2);
    json_t *record = sl_record_draft_finish(&draft, NULL),
           *failure = json_object_get(record, "failure");
    assert_int_equal(sl_number_field(failure, "rank"), 99);
    assert_string_equal(sl_text_field(failure, "text"), "cut: ?");
    assert_non_null(json_object_get(sl_record_rank(record, 99), "events"));
    assert_null(json_object_get(sl_record_rank(record, 97), "events"));
    json_decref(record);
}

/* Each rank waits for its peer, or if that is negative in MPI_Finalize. Lower ranks hear first. */
static json_int_t rank_named_for_deadlock(int size, const int *peers)
{
    struct sl_record_draft draft = {0};
    for (int rank = 0; rank < size; rank++) {
        waiting_rank(rank, size, peers[rank]);
        logbook.frozen = logbook.now;
        logbook.failure =
            (struct sl_logged_failure){rank * 1000000LL, SL_CAUSE_DEADLOCK, .peer = peers[rank]};
        sl_record_draft_take(&draft, &logbook);
    }
    json_t *record = sl_record_draft_finish(&draft, NULL);
    json_int_t named = sl_number_field(json_object_get(record, "failure"), "rank");
    json_decref(record);
    return named;
}

UNIT_TEST(a_deadlock_is_not_laid_to_a_bystander)
{
    assert_in_range(rank_named_for_deadlock(5, (int[]){-1, 2, 3, 4, 3}), 3, 4);
    assert_int_equal(rank_named_for_deadlock(4, (int[]){-1, 2, 3, 0}), 3);
    assert_int_equal(rank_named_for_deadlock(2, (int[]){1, 0}), 0);
    assert_int_equal(rank_named_for_deadlock(2, (int[]){-1, -1}), 0);
}

UNIT_TEST(a_record_is_never_overwritten)
{
    char folder[] = "/tmp/sluice-test-XXXXXX", path[PATH_MAX];
    assert_non_null(mkdtemp(folder));
    json_t *first = json_pack("[i]", 1), *second = json_pack("[i]", 2);
    assert_int_equal(sl_folder_add(folder, 7, first, path), SL_OK);
    assert_int_equal(sl_folder_add(folder, 7, second, path), SL_ERR_FILE_EXISTS);
    json_t *found = json_load_file(path, 0, NULL);
    assert_true(json_equal(found, first));
    assert_true(unlink(path) == 0 && rmdir(folder) == 0);
    json_decref(first);
    json_decref(second);
    json_decref(found);
}

/* Replaces a value at a random depth. */
static void damage(json_t *parent, json_t *value, uint64_t *seed)
{
    for (;;) {
        int count = (int)(json_object_size(parent) + json_array_size(parent));
        size_t index = (size_t)random_below(seed, count);
        void *field = json_object_iter(parent);
        for (size_t i = 0; field && i < index; i++)
            field = json_object_iter_next(parent, field);
        json_t *child = field ? json_object_iter_value(field) : json_array_get(parent, index);
        if (json_object_size(child) + json_array_size(child) == 0 || random_below(seed, 8) == 0) {
            field ? json_object_iter_set(parent, field, value)
                  : json_array_set(parent, index, value);
            return;
        }
        parent = child;
    }
}

UNIT_TEST(damaged_records_are_refused_or_explained)
{
    json_t *sample = json_load_file(SAMPLE, 0, NULL);
    json_t *values =
        json_pack("[n i I I s [] {} f]", 1, INT64_MAX, INT64_MIN, "\033[2J\xc2\x9b{peer}", 1e300);
    assert_true(sample && values);
    for (uint64_t round = 0, seed = 1; round < DAMAGES; round++) {
        json_t *record = json_deep_copy(sample);
        json_t *part = round % 3 ? json_object_get(record, "ranks") : record;
        damage(part, json_array_get(values, round % json_array_size(values)), &seed);
        char *text = json_dumps(record, 0);
        assert_int_equal(LLVMFuzzerTestOneInput((uint8_t *)text, strlen(text)), 0);
        free(text);
        json_decref(record);
    }
    json_decref(values);
    json_decref(sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(like_ranks_are_folded_by_peer_and_then_by_distance),
        cmocka_unit_test(the_first_failure_is_no_loss_of_a_rank_that_has_failed),
        cmocka_unit_test(a_deadlock_is_not_laid_to_a_bystander),
        cmocka_unit_test(a_record_is_never_overwritten),
        cmocka_unit_test(damaged_records_are_refused_or_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
