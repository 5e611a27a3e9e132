/* `sluice sim sweep`. */
#include "base/order.h"
#include "sim/base/array.h"
#include "sim/command/command.h"
#include "sim/page/page.h"

#include <string.h>

enum { FORMAT_VERSION = 1 };

struct sweep {
    const char *routing_list, *load_list;
    SIM_ARRAY(char *) routings;
    SIM_ARRAY(double) loads;
};

/* These hide the options of a run that have the same names. */
static const struct sim_option OPTIONS[] = {
    {"routing", "NAMES", SIM_TEXT, offsetof(struct sweep, routing_list),
     .help = "as min,valiant,ugal [the topology's plainest]"},
    {"load", "FRACTIONS", SIM_TEXT, offsetof(struct sweep, load_list),
     .help = "as 0.1,0.25,0.5 [0.1 to 1, by tenths]"},
    {0}};

static void print_help(void)
{
    puts("Usage: sluice sim sweep --topology NAME:SIZES [OPTION...]\n\n"
         "Runs each routing at each load. It also takes the options that `sluice sim run` has for\n"
         "the network and for synthetic traffic and flows.\n");
    sim_options_print(OPTIONS, stdout);
    sim_options_print(sim_output_options, stdout);
    puts("\nExample: sluice sim sweep --topology dragonfly:p=2,a=4,h=2 --routing min,ugal "
         "--report sweep.html");
}

/* A routing's own parameters have commas too, as in "a:x=1,y=2,b". */
static void list_routings(struct sweep *sweep, const char *list)
{
    do {
        size_t length = strcspn(list, ",");
        while (list[length] && list[length + 1 + strcspn(list + length + 1, ",:=")] == '=')
            length += 1 + strcspn(list + length + 1, ",");
        SIM_APPEND(sweep->routings) = sl_format("%.*s", (int)length, list);
        list += length;
    } while (*list++);
}

static sl_status list_loads(struct sweep *sweep, const char *list)
{
    char *copy = sl_copy_text(list);
    sl_status status = SL_OK;
    for (char *rest = copy; rest && status == SL_OK;)
        status = sim_quantity_read(SIM_NUMBER, "each value of --load", strsep(&rest, ","), 1e-6, 1,
                                   &SIM_APPEND(sweep->loads));
    free(copy);
    if (status == SL_OK)
        SIM_SORT(sweep->loads, sl_compare_doubles);
    return status;
}

static void copy_members(json_t *to, const json_t *from, const char *const *keys)
{
    for (; *keys; keys++)
        if (json_object_get(from, *keys))
            json_object_set(to, *keys, json_object_get(from, *keys));
}

static sl_status add_point(json_t *figures, json_t *points, const struct sim_scenario *scenario,
                           struct sim_venue venue)
{
    static const char *const SHARED[] = {"topology", "nodes", "switches", "traffic", "seed", NULL};
    static const char *const OWN[] = {"routing",
                                      "offered_load",
                                      "accepted_load",
                                      "mean_latency_ns",
                                      "p99_latency_ns",
                                      "mean_hops",
                                      "mean_completion_ns",
                                      "p99_completion_ns",
                                      NULL};
    struct sim_trial trial;
    sl_status status = sim_trial_run(&trial, scenario, venue);
    if (status == SL_OK) {
        json_t *all = sim_trial_figures(&trial), *point = json_object();
        copy_members(figures, all, SHARED);
        copy_members(point, all, OWN);
        json_array_append_new(points, point);
        json_decref(all);
    } else if (trial.topology) {
        sl_fail(status, "under %.40s at a load of %g, %s",
                sim_scenario_routing(scenario, trial.topology), scenario->synthetic.load,
                sl_failure_text());
    }
    sim_trial_destroy(&trial);
    return status;
}

static size_t routing_count(const struct sweep *sweep)
{
    return SL_MAX(sweep->routings.count, 1);
}

static void choose_point(const struct sweep *sweep, size_t routing, size_t load,
                         struct sim_scenario *scenario)
{
    if (sweep->routings.count)
        scenario->routing = sweep->routings.items[routing];
    scenario->synthetic.load = sweep->loads.items[load];
}

/* A mistake in the last routing must not cost the runs of the others. The highest load has the most
 * flows. */
static sl_status check_routings(const struct sweep *sweep, struct sim_scenario scenario,
                                struct sim_venue venue)
{
    sl_status status = SL_OK;
    for (size_t i = 0; i < routing_count(sweep) && status == SL_OK; i++) {
        struct sim_trial trial;
        choose_point(sweep, i, sweep->loads.count - 1, &scenario);
        status = sim_trial_prepare(&trial, &scenario, venue);
        if (status == SL_OK && (status = sim_setup_check(&trial.setup)) != SL_OK)
            sl_fail(status, "under %.40s, %s", sim_scenario_routing(&scenario, trial.topology),
                    sl_failure_text());
        sim_trial_destroy(&trial);
    }
    return status;
}

static sl_status show_points(json_t *figures, const struct sim_outputs *outputs,
                             struct sim_venue venue)
{
    sim_outputs_print(outputs, "sweep", FORMAT_VERSION, figures);
    return sim_outputs_has_page(outputs, venue) ? sim_sweep_page_write(outputs->page, figures)
                                                : SL_OK;
}

/* Stops at a point that fails, and still shows those before it. */
static sl_status run_all(const struct sweep *sweep, struct sim_scenario scenario,
                         const struct sim_outputs *outputs, struct sim_venue venue)
{
    json_t *figures = json_object(), *points = json_array();
    sl_status status = SL_OK;
    size_t count = routing_count(sweep) * sweep->loads.count;
    for (size_t i = 0; i < count && status == SL_OK; i++) {
        sim_begin_step(venue, 0, 1, (int)i, (int)count);
        choose_point(sweep, i / sweep->loads.count, i % sweep->loads.count, &scenario);
        status = add_point(figures, points, &scenario, venue);
    }
    json_object_set_new(figures, "points", points);
    sl_status shown = json_array_size(points) ? show_points(figures, outputs, venue) : SL_OK;
    json_decref(figures);
    return shown == SL_OK ? status : shown;
}

static sl_status run(int count, char **words, struct sim_venue venue)
{
    struct sim_scenario scenario = sim_scenario_default();
    struct sweep sweep = {.load_list = "0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9,1"};
    struct sim_outputs outputs = {0};
    struct sim_option_group groups[] = {{OPTIONS, &sweep},
                                        {sim_network_options, &scenario},
                                        {sim_timing_options, &scenario},
                                        {sim_packet_options, &scenario},
                                        {sim_output_options, &outputs},
                                        {0}};
    sl_status status = sim_options_read(groups, count, words);
    if (status == SL_OK && !sim_has_load(&scenario))
        status = sl_fail(SL_ERR_ARG, "these flows have no load to sweep; try --flows pareto");
    if (status == SL_OK && scenario.interval_count)
        status = sl_fail(SL_ERR_ARG, "--timeline has no effect on a sweep");
    if (status == SL_OK)
        status = sim_refuse_needless(&scenario, count, words);
    if (status == SL_OK)
        status = list_loads(&sweep, sweep.load_list);
    if (sweep.routing_list)
        list_routings(&sweep, sweep.routing_list);
    if (status == SL_OK)
        status = check_routings(&sweep, scenario, venue);
    if (status == SL_OK)
        status = sim_check_output(outputs.page, venue);
    if (status == SL_OK)
        status = run_all(&sweep, scenario, &outputs, venue);
    for (size_t i = 0; i < sweep.routings.count; i++)
        free(sweep.routings.items[i]);
    free(sweep.routings.items);
    free(sweep.loads.items);
    return status;
}

const struct sim_command sim_sweep_command = {"Compare routings over a range of loads", print_help,
                                              run};
