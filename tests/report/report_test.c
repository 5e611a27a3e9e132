/* With a file's name as its argument, this writes the made-up job's page there instead. */
#include "launch/fuzz_target.h"
#include "report/document.h"
#include "report/findings.h"
#include "report/json_text.h"
#include "report/made_up_job.h"
#include "report/page.h"
#include "report/ports_cases.h"
#include "report/wording.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>

static uint64_t sum_of(const uint64_t *values, int count)
{
    uint64_t sum = 0;
    for (int i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

UNIT_TEST(a_timeline_loses_nothing_in_a_year)
{
    uint64_t seed = 1, total = 0;
    struct sl_timeline timeline = sl_timeline_new(2);
    int64_t from_ns = 0;
    while (from_ns < INT64_C(365) * 86400 * SL_NS_PER_S) {
        int64_t to_ns = from_ns + (from_ns / 1000 + 1) * random_below(&seed, 30);
        uint64_t amount = random_next(&seed) >> (12 + random_below(&seed, 52));
        sl_timeline_add(&timeline, 1, from_ns, to_ns, amount);
        total += amount;
        from_ns = to_ns;
    }
    assert_int_equal(timeline.interval_ns, sl_interval_for(from_ns));
    assert_int_equal(sum_of(sl_timeline_row(&timeline, 0), SL_INTERVALS), 0);
    assert_int_equal(sum_of(sl_timeline_row(&timeline, 1), SL_INTERVALS), total);
    sl_timeline_free(&timeline);
}

UNIT_TEST(an_amount_lands_where_its_time_lies)
{
    struct sl_timeline timeline = sl_timeline_new(1);
    const int64_t half_ns = SL_FIRST_INTERVAL_NS / 2;
    sl_timeline_add(&timeline, 0, 3 * half_ns, 7 * half_ns, 4000);
    assert_int_equal(timeline.cells[1], 1000);
    assert_in_range(timeline.cells[2], 1999, 2000);
    sl_timeline_reach(&timeline, SL_INTERVALS * SL_FIRST_INTERVAL_NS + 1);
    assert_int_equal(timeline.cells[0], 1000);
    assert_int_equal(timeline.cells[1], 3000);
    sl_timeline_free(&timeline);
}

UNIT_TEST(figures_and_ranks_are_put_in_words)
{
    assert_string_equal(sl_size_words(1023).text, "1023 B");
    assert_string_equal(sl_size_words(1.5 * SL_MIB).text, "1.5 MiB");
    assert_string_equal(sl_time_words(0).text, "0 s");
    assert_string_equal(sl_time_words(INT64_C(150) * SL_NS_PER_S).text, "2.5 min");
    assert_string_equal(sl_rank_words((int[]){3}, 1).text, "rank 3");
    assert_string_equal(sl_rank_words((int[]){1, 2, 3, 5, 9}, 5).text, "ranks 1-3, 5 and 9");
    assert_string_equal(sl_rank_words((int[]){0, 2, 4, 6, 8, 9}, 6).text,
                        "ranks 0, 2, 4, 6 and 2 more");
}

UNIT_TEST(a_name_loses_only_its_broken_letters)
{
    json_t *text = sl_json_text("l\xc3\xb6s\xff\xed\xa0\x80-\xe6\xb5\x81\xe4\xbd\x93", 14);
    assert_string_equal(json_string_value(text), "l\xc3\xb6s????"
                                                 "-\xe6\xb5\x81??");
    json_decref(text);
}

static uint64_t report_made_up_job(struct sl_report *report, int silent_rank)
{
    uint64_t sent_bytes = 0;
    for (int rank = MADE_UP_RANKS - 1; rank >= 0; rank--) {
        if (rank == silent_rank)
            continue;
        size_t length;
        void *digest = made_up_digest(rank, &length, &sent_bytes);
        assert_int_equal(sl_report_add(report, digest, length), SL_OK);
        if (rank == 0)
            assert_int_equal(sl_report_add(report, digest, length), SL_ERR_OTHER);
        free(digest);
    }
    sl_report_finish(report);
    return sent_bytes;
}

UNIT_TEST(a_large_job_keeps_its_totals_and_its_hot_rank)
{
    static const char *const EXPECTED[] = {
        "Nothing is known of what rank 7 sent.",
        ("Ranks 1000-1007 stalled 30% of the run sending to rank 2500, mostly from 34.8 min to "
         "53.9 min. That rank was in MPI for only 3"),
        "Rank 2500 is a hot receiver: it received 97",
        "Port <i>mlx5_0</i>:1 of host node125 counted",
        "The ranks spent 35% of the run in MPI, and 32% in MPI_Waitall alone."};
    struct sl_report report = {0};
    uint64_t sent_bytes = report_made_up_job(&report, 7);
    assert_int_equal(sl_report_sum(&report).sent_bytes, sent_bytes);
    assert_int_equal(sum_of(report.map_bytes, SL_MAP_SIDE * SL_MAP_SIDE), sent_bytes);
    static const enum sl_series OF_BYTES[] = {SL_RANKS_SENT, SL_RANKS_RECEIVED, SL_HOSTS_MOVED,
                                              SL_FRAMES_BYTES};
    for (size_t i = 0; i < SL_COUNT_OF(OF_BYTES); i++) {
        const struct sl_timeline *series = &report.series[OF_BYTES[i]];
        assert_int_equal(sum_of(series->cells, series->row_count * SL_INTERVALS), sent_bytes);
    }
    static struct sl_findings findings;
    sl_findings_of(&report, "the run", &findings);
    for (size_t i = 0; i < SL_COUNT_OF(EXPECTED); i++) {
        findings.each[i].text[strlen(EXPECTED[i])] = '\0';
        assert_string_equal(findings.each[i].text, EXPECTED[i]);
    }
    assert_int_equal(findings.count, SL_COUNT_OF(EXPECTED));
    sl_report_free(&report);
}

UNIT_TEST(damaged_digests_do_no_harm)
{
    const size_t skipped = sizeof((struct sl_digest_head){0}).release;
    uint64_t seed = 2;
    for (int round = 0; round < 40; round++) {
        size_t length;
        uint8_t *bytes = made_up_digest(MADE_UP_FIRST_FLOODER, &length, &(uint64_t){0});
        assert_int_equal(sl_digest_unpack(bytes, length - 1, &(struct sl_digest){0}), SL_ERR_OTHER);
        for (int i = 0; i < 3; i++)
            bytes[random_below(&seed, (int)length >> random_below(&seed, 8))] ^=
                (uint8_t)random_next(&seed);
        LLVMFuzzerTestOneInput(bytes + skipped, length - skipped);
        free(bytes);
    }
}

static int write_made_up_page(const char *path)
{
    struct sl_report report = {0};
    report_made_up_job(&report, -1);
    json_t *document = sl_report_document(&report, 0);
    sl_status status = sl_page_write(path, sl_traffic_js, document);
    json_decref(document);
    sl_report_free(&report);
    return status != SL_OK;
}

static int write_page_of(const char *path, const char *data_path)
{
    json_t *document = json_load_file(data_path, 0, NULL);
    bool is_written = document && sl_page_write(path, sl_traffic_js, document) == SL_OK;
    json_decref(document);
    return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_timeline_loses_nothing_in_a_year),
        cmocka_unit_test(an_amount_lands_where_its_time_lies),
        cmocka_unit_test(figures_and_ranks_are_put_in_words),
        cmocka_unit_test(a_name_loses_only_its_broken_letters),
        cmocka_unit_test(a_large_job_keeps_its_totals_and_its_hot_rank),
        cmocka_unit_test(damaged_digests_do_no_harm),
        cmocka_unit_test(ports_are_read_from_a_made_up_tree),
    };
    if (argc > 2)
        return write_page_of(argv[1], argv[2]);
    return argc > 1 ? write_made_up_page(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
