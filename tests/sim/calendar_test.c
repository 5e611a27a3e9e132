#include "sim/engine/agenda.h"
#include "support/random.h"
#include "support/unit.h"

#include <stdbool.h>

enum { EVENTS = 60000, MOST_DEVICES = 200 };

struct model {
    struct sim_calendar calendar;
    struct sim_event_block *spare_blocks;
    struct sim_event opened[EVENTS];
    size_t opened_count;
    struct sim_agenda agenda;
    int devices[MOST_DEVICES];
    uint64_t seed;
    int device_count;
    uint32_t added, taken;
    int64_t rounds[EVENTS]; /* By value. */
};

/* Near, around the end of the ring, and far beyond it; few keys, so that many are equal. */
static void add_some(struct model *model, int count)
{
    static const int REACHES[] = {1, 3, 2 * SIM_RING_ROUNDS, 100 * SIM_RING_ROUNDS};
    for (; count > 0 && model->added < EVENTS; count--) {
        int reach = REACHES[random_below(&model->seed, SL_COUNT_OF(REACHES))];
        int64_t round = model->calendar.round + 1 + random_below(&model->seed, reach);
        uint64_t key = (random_next(&model->seed) & UINT64_C(0xc003000000000003)) >>
                       random_below(&model->seed, 2);
        model->rounds[model->added] = round;
        sim_calendar_add(&model->calendar, round,
                         (struct sim_event){key, random_below(&model->seed, model->device_count),
                                            model->added++});
    }
}

static void take(void *context, const struct sim_event *events, size_t count)
{
    struct model *model = context;
    for (size_t i = 0; i < count; i++)
        model->opened[model->opened_count++] = events[i];
}

static void check_turn(struct model *model, struct sim_turn turn, const struct sim_event *due)
{
    for (size_t i = 0; i < turn.event_count; i++, model->taken++) {
        assert_int_equal(due[i].device, turn.device);
        assert_int_equal(model->rounds[due[i].value], model->calendar.round);
        model->rounds[due[i].value] = -1;
        assert_true(i == 0 || due[i - 1].key < due[i].key ||
                    (due[i - 1].key == due[i].key && due[i - 1].value < due[i].value));
    }
    assert_true(due[turn.event_count].key == SIM_END_KEY);
}

static void check_next_round(struct model *model)
{
    model->opened_count = 0;
    sim_calendar_open(&model->calendar, take, model);
    assert_true(model->opened_count > 0);
    sim_agenda_fill(&model->agenda, model->opened, model->opened_count, 0, model->devices,
                    model->device_count);
    bool is_seen[MOST_DEVICES] = {false};
    const struct sim_event *due = model->agenda.due;
    for (size_t i = 0; i < model->agenda.turn_count; i++) {
        struct sim_turn turn = model->agenda.turns[i];
        assert_false(is_seen[turn.device]);
        is_seen[turn.device] = true;
        check_turn(model, turn, due);
        due += turn.event_count + 1;
    }
}

UNIT_TEST(every_event_comes_once_in_its_round_and_in_order)
{
    static struct model model;
    for (int devices = 2; devices <= MOST_DEVICES; devices *= 10) {
        model = (struct model){.seed = (uint64_t)devices, .device_count = devices};
        for (int i = 0; i < devices; i++)
            model.devices[i] = i;
        sim_calendar_init(&model.calendar, &model.spare_blocks);
        sim_agenda_init(&model.agenda, devices);
        add_some(&model, 5000);
        assert_int_equal(sim_calendar_count(&model.calendar, 0, 0), 5000);
        while (model.calendar.next_round != SIM_NEVER) {
            assert_true(model.calendar.next_round > model.calendar.round);
            check_next_round(&model);
            add_some(&model, random_below(&model.seed, 100) ? 3 : 2000);
        }
        assert_int_equal(model.taken, EVENTS);
        sim_agenda_destroy(&model.agenda);
        sim_calendar_destroy(&model.calendar);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_event_comes_once_in_its_round_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
