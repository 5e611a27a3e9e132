/* An option that would have no effect is a mistake. */
#include "sim/command/command.h"

#include <string.h>
#include <strings.h>

enum work { STEADY = 1, ENDLESS = 2, BURST = 4, PARETO = 8, TRACE = 16 };
enum { FLOWS = ENDLESS | BURST | PARETO, TIMED = STEADY | ENDLESS | PARETO };

/* The options that only some kinds of work have a use for. */
static const struct use {
    const char *option;
    int works;
} USES[] = {
    {"traffic", STEADY | FLOWS},
    {"bytes", STEADY},
    {"load", STEADY | PARETO},
    {"then", STEADY},
    {"flows", FLOWS},
    {"congestion", FLOWS},
    {"marking", FLOWS},
    {"outputs", FLOWS},
    {"priorities", FLOWS},
    {"warm-up", TIMED},
    {"duration", TIMED},
    {"timeline", TIMED},
};

/* In words that have been read as options, no value begins with two dashes. */
static int times_given(const char *option, int count, char **words)
{
    size_t length = strlen(option);
    int times = 0;
    for (int i = 0; i < count; i++)
        times += strncmp(words[i], "--", 2) == 0 && strcspn(words[i] + 2, "=") == length &&
                 strncasecmp(words[i] + 2, option, length) == 0;
    return times;
}

static bool is_named(const char *text, const char *name)
{
    struct sim_spec spec;
    sim_spec_open(&spec, text);
    bool matches = strcasecmp(spec.name, name) == 0;
    sim_spec_close(&spec);
    return matches;
}

/* A kind of flows that there is not fails later, with a list of the right ones. */
static enum work work_of(const struct sim_scenario *scenario)
{
    const char *flows = scenario->flows.flows;
    if (scenario->replay.traces)
        return TRACE;
    if (!flows)
        return STEADY;
    return is_named(flows, "endless") ? ENDLESS : is_named(flows, "burst") ? BURST : PARETO;
}

static sl_status refuse(const char *option, const struct sim_scenario *scenario)
{
    if (work_of(scenario) == STEADY)
        return sl_fail(SL_ERR_ARG, "--%s needs flows; add --flows endless or --flows pareto",
                       option);
    if (work_of(scenario) == TRACE)
        return sl_fail(SL_ERR_ARG, "--%s has no effect with --trace", option);
    return sl_fail(SL_ERR_ARG, "--%s has no effect with --flows %.40s", option,
                   scenario->flows.flows);
}

sl_status sim_refuse_needless(const struct sim_scenario *scenario, int count, char **words)
{
    for (const struct use *use = USES; use < USES + SL_COUNT_OF(USES); use++)
        if (times_given(use->option, count, words) && !(use->works & work_of(scenario)))
            return refuse(use->option, scenario);
    if (times_given("trace", count, words) > 1)
        return sl_fail(SL_ERR_ARG, "give --trace once, with commas between the jobs");
    if (times_given("global-latency", count, words) && scenario->topology &&
        !is_named(scenario->topology, "dragonfly"))
        return sl_fail(SL_ERR_ARG, "--global-latency needs a dragonfly; try --latency");
    return SL_OK;
}

sl_status sim_refuse_without_trace(const struct sim_scenario *scenario,
                                   const struct sim_option *table, int count, char **words)
{
    for (; table->name && work_of(scenario) != TRACE; table++)
        if (times_given(table->name, count, words))
            return sl_fail(SL_ERR_ARG, "--%s needs a --trace", table->name);
    return SL_OK;
}

sl_status sim_refuse_in_command(const char *command, const char *const *options, int count,
                                char **words)
{
    for (; *options; options++)
        if (times_given(*options, count, words))
            return sl_fail(SL_ERR_ARG, "--%s has no effect on %s", *options, command);
    return SL_OK;
}

bool sim_has_load(const struct sim_scenario *scenario)
{
    return work_of(scenario) & (STEADY | PARETO);
}
