#include "policy/drr.h"

#include "base/compiler.h"
#include "support/unit.h"

static struct sl_drr drr;
static struct sl_drr_queue queues[2];

static void begin(bool adaptive, int32_t first_weight, int32_t second_weight)
{
    drr = (struct sl_drr){.adaptive = adaptive};
    queues[0] = (struct sl_drr_queue){.weight = first_weight};
    queues[1] = (struct sl_drr_queue){.weight = second_weight};
    sl_drr_wake(&drr, &queues[0]);
    sl_drr_wake(&drr, &queues[1]);
}

/* Thousandths of the bytes that the first of two saturated queues gets. */
static int64_t first_share(int32_t first_bytes, int32_t second_bytes, bool counts_frames)
{
    int64_t sent[2] = {0, 0};
    for (int i = 0; i < 50000; i++) {
        struct sl_drr_queue *queue = sl_drr_next(&drr);
        int32_t bytes = queue == queues ? first_bytes : second_bytes;
        sl_drr_charge(queue, counts_frames ? 1 : bytes, bytes);
        sent[queue - queues] += bytes;
    }
    return (sent[0] * 1000 + 500) / (sent[0] + sent[1]);
}

static void counting_bytes_gives_shares_by_weight(void **state SL_UNUSED)
{
    begin(false, 1500, 1500);
    assert_in_range(first_share(64, 1500, false), 499, 501);
    begin(false, 300, 100);
    assert_in_range(first_share(64, 1500, false), 749, 751);
}

static void counting_frames_starves_short_packets(void **state SL_UNUSED)
{
    begin(false, 1, 1);
    assert_in_range(first_share(64, 1500, true), 40, 41);
}

static void adaptive_weights_restore_the_shares(void **state SL_UNUSED)
{
    begin(true, 1500, 1500);
    assert_in_range(first_share(64, 1500, true), 480, 520);
    assert_in_range(first_share(1500, 64, true), 480, 520);
}

static void a_sparse_queue_goes_first_but_gains_nothing(void **state SL_UNUSED)
{
    begin(false, 1000, 1000);
    int64_t sent[2] = {0, 0};
    int waits = 0;
    while (sent[0] < 100000) {
        sl_drr_wake(&drr, &queues[0]);
        struct sl_drr_queue *queue = sl_drr_next(&drr);
        int32_t bytes = queue == queues ? 10 : 1000;
        sl_drr_charge(queue, bytes, bytes);
        sent[queue - queues] += bytes;
        if (queue == queues)
            sl_drr_rest(&drr, queue);
        else
            waits++;
    }
    assert_in_range(waits, 99, 100);
    sl_drr_rest(&drr, &queues[1]);
    assert_null(sl_drr_next(&drr));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counting_bytes_gives_shares_by_weight),
        cmocka_unit_test(counting_frames_starves_short_packets),
        cmocka_unit_test(adaptive_weights_restore_the_shares),
        cmocka_unit_test(a_sparse_queue_goes_first_but_gains_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
