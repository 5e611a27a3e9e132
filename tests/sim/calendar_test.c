#include "sim/engine/calendar.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdbool.h>

enum { EVENTS = 60000, MOST_DEVICES = 200 };

struct model {
    struct sim_calendar calendar;
    uint64_t seed;
    int device_count;
    uint32_t added, taken;
    int64_t windows[EVENTS]; /* By value. */
};

/* Near, around the end of the ring, and far beyond it; few keys, so that many are equal. */
static void add_some(struct model *model, int count)
{
    static const int REACHES[] = {1, 3, 2 * SIM_RING_WINDOWS, 100 * SIM_RING_WINDOWS};
    for (; count > 0 && model->added < EVENTS; count--) {
        int reach = REACHES[random_below(&model->seed, SL_COUNT_OF(REACHES))];
        int64_t window = model->calendar.window + 1 + random_below(&model->seed, reach);
        uint64_t key = (random_next(&model->seed) & UINT64_C(0xc003000000000003)) >>
                       random_below(&model->seed, 2);
        model->windows[model->added] = window;
        sim_calendar_add(&model->calendar, window,
                         (struct sim_event){key, random_below(&model->seed, model->device_count),
                                            model->added++});
    }
}

static void check_window(struct model *model)
{
    bool is_seen[MOST_DEVICES] = {false};
    const struct sim_event *due = model->calendar.due;
    for (size_t i = 0; i < model->calendar.due_count; i++, model->taken++) {
        assert_int_equal(model->windows[due[i].value], model->calendar.window);
        model->windows[due[i].value] = -1;
        if (i > 0 && due[i].device == due[i - 1].device)
            assert_true(due[i - 1].key < due[i].key ||
                        (due[i - 1].key == due[i].key && due[i - 1].value < due[i].value));
        else
            assert_false(is_seen[due[i].device]);
        is_seen[due[i].device] = true;
    }
}

UNIT_TEST(every_event_comes_once_in_its_window_and_in_order)
{
    static struct model model;
    for (int devices = 2; devices <= MOST_DEVICES; devices *= 10) {
        model = (struct model){.seed = (uint64_t)devices, .device_count = devices};
        sim_calendar_init(&model.calendar, devices);
        add_some(&model, 5000);
        assert_int_equal(sim_calendar_count(&model.calendar, 0, 0), 5000);
        for (int64_t window; (window = sim_calendar_next(&model.calendar)) != SIM_NEVER;) {
            assert_true(window > model.calendar.window);
            sim_calendar_open(&model.calendar, window);
            assert_true(model.calendar.due_count > 0);
            check_window(&model);
            add_some(&model, random_below(&model.seed, 100) ? 3 : 2000);
        }
        assert_int_equal(model.taken, EVENTS);
        sim_calendar_destroy(&model.calendar);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_event_comes_once_in_its_window_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
