/* Whatever the GOAL parser accepts is replayed, and ends or names a rank that is stuck. */
#include "sim/scenario/trial.h"
#include "sim/trace/building.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void replay(struct sim_trace *trace)
{
    for (size_t i = 0; i < trace->ops.count; i++)
        if (trace->ops.items[i].kind == SIM_SEND)
            trace->ops.items[i].bytes %= 1000;
    struct sim_scenario scenario = sim_scenario_default();
    scenario.topology = "switch:2";
    scenario.replay.trace = trace;
    scenario.replay.seating.ranks_per_node = (trace->rank_count + 1) / 2;
    scenario.replay.eager_bytes = 8;
    struct sim_trial trial;
    if (sim_trial_run(&trial, &scenario, (struct sim_venue){0}) != SL_OK &&
        !strstr(sl_failure_text(), "never end"))
        abort();
    sim_trial_destroy(&trial);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Half of the inputs are the inside of two ranks, which chance would seldom reach. */
    char *text = sl_alloc_zeroed(size + 1, 1);
    memcpy(text, data, size);
    char *whole = sl_format("num_ranks 2 rank 0 {%s} rank 1 {%s}", text, text);
    struct sim_trace *trace = sl_alloc_zeroed(1, sizeof *trace);
    struct sim_builder builder = sim_builder_open(trace, "fuzzed");
    sl_status status = size % 2 ? sim_goal_parse(&builder, whole, strlen(whole))
                                : sim_goal_parse(&builder, text, size);
    sim_builder_close(&builder);
    if (status == SL_OK)
        replay(trace);
    sim_trace_free(trace);
    free(whole);
    free(text);
    return 0;
}
