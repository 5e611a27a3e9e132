/* `sluice sim place`. */
#include "sim/command/command.h"
#include "sim/place/search.h"
#include "sim/topology/site/hosts.h"

#include <math.h>

enum { FORMAT_VERSION = 1 };

struct settings {
    int sample_count;
    const char *output;
    bool is_json;
};

#define AT(member) offsetof(struct settings, member)

static const struct sim_option OPTIONS[] = {
    {"samples", "N", SIM_WHOLE, AT(sample_count), 2, 1000, .help = "placements to simulate [24]"},
    {"output", "FILE", SIM_TEXT, AT(output), .help = "write the best as a hostfile"},
    {"json", NULL, SIM_FLAG, AT(is_json), .help = "print the figures as JSON"},
    {0}};

static void print_help(void)
{
    puts("Usage: sluice sim place --topology NAME:SIZES [OPTION...]\n\n"
         "Searches for the order of a job's ranks on its nodes in which it ends soonest.\n");
    sim_options_print(sim_network_options, stdout);
    sim_options_print(sim_timing_options, stdout);
    sim_options_print(sim_study_options, stdout);
    sim_options_print(sim_seating_options, stdout);
    sim_options_print(OPTIONS, stdout);
    puts("\nExample: sluice sim place --topology slurm:topology.conf,taper=2 --trace run1 \\\n"
         "             --nodes \"$SLURM_JOB_NODELIST\" --ppn 8 --output hosts");
}

static json_t *family_figures(const struct sim_search *search)
{
    json_t *families = json_array();
    for (int family = 0; family < SIM_FAMILY_COUNT; family++) {
        int drawn = 0, simulated = 0;
        double best_ps = INFINITY;
        for (int i = 0; i < search->count; i++) {
            const struct sim_candidate *candidate = &search->candidates[i];
            drawn += candidate->family == family;
            if (candidate->family == family && candidate->is_simulated) {
                simulated++;
                best_ps = fmin(best_ps, candidate->time_ps);
            }
        }
        if (drawn > 0)
            json_array_append_new(families, json_pack("{s:i, s:i, s:o?, s:s}", "candidates", drawn,
                                                      "simulated", simulated, "best_time_ns",
                                                      json_real(best_ps / SIM_NS), "family",
                                                      sim_family_name(family)));
    }
    return families;
}

static void print_search(const struct sim_search *search, bool is_json)
{
    const struct sim_candidate *best = sim_search_best(search);
    double given_ps = search->candidates[0].time_ps;
    json_t *figures = sim_study_figures(search->study);
    json_object_set_new(figures, "given_time_ns", json_real(given_ps / SIM_NS));
    json_object_set_new(figures, "best_time_ns", json_real(best->time_ps / SIM_NS));
    json_object_set_new(figures, "saved_fraction",
                        json_real((given_ps - best->time_ps) / fmax(given_ps, 1)));
    json_object_set_new(figures, "best_family", json_string(sim_family_name(best->family)));
    json_object_set_new(figures, "families", family_figures(search));
    sim_outputs_print(&(struct sim_outputs){.is_json = is_json}, "place", FORMAT_VERSION, figures);
    json_decref(figures);
}

static sl_status write_hostfile(const struct sim_study *study, const char *path, const int *nodes)
{
    struct sim_hosts hosts;
    sl_status status =
        sim_hosts_make(&hosts, study->topology, study->scenario.replay.seating.names);
    if (status == SL_OK)
        status = sim_hosts_write(&hosts, path, nodes, study->demand.end_count);
    sim_hosts_destroy(&hosts);
    return status;
}

static sl_status place(const struct sim_study *study, const struct settings *settings)
{
    bool writes = settings->output && study->venue.peers->rank == 0;
    sl_status status = sim_check_output(settings->output, study->venue);
    if (status != SL_OK)
        return status;
    struct sim_search search = sim_search_begin(study, settings->sample_count);
    status = sim_search_run(&search, settings->sample_count);
    if (status == SL_OK && writes)
        status = write_hostfile(study, settings->output, sim_search_best(&search)->nodes);
    if (status == SL_OK)
        print_search(&search, settings->is_json);
    sim_search_destroy(&search);
    return status;
}

static sl_status run(int count, char **words, struct sim_venue venue)
{
    struct sim_study study = sim_study_default(venue);
    struct settings settings = {.sample_count = SIM_DEFAULT_SAMPLES};
    struct sim_option_group groups[] = {{sim_network_options, &study.scenario},
                                        {sim_study_options, &study},
                                        {sim_timing_options, &study.scenario},
                                        {sim_seating_options, &study.scenario.replay.seating},
                                        {OPTIONS, &settings},
                                        {0}};
    study.scenario.replay.seating.needs_names = true;
    sl_status status = sim_options_read(groups, count, words);
    if (status == SL_OK)
        status = sim_refuse_needless(&study.scenario, count, words);
    if (status == SL_OK && !study.traffic && !study.scenario.replay.traces)
        status = sl_fail(SL_ERR_ARG, "name a job, with --trace or as in --traffic stencil:8x8");
    if (status == SL_OK)
        status = sim_study_open(&study);
    if (status == SL_OK)
        status = place(&study, &settings);
    sim_study_destroy(&study);
    return status;
}

const struct sim_command sim_place_command = {"Find a better placement of a job's ranks",
                                              print_help, run};
