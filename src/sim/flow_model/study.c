#include "sim/flow_model/study.h"

#include "report/json_text.h"
#include "sim/base/array.h"
#include "sim/flow_model/exchange.h"
#include "sim/trace/pairs.h"

#include <stdlib.h>
#include <string.h>

#define AT(member) offsetof(struct sim_study, member)

const struct sim_option sim_study_options[] = {
    {"traffic", "PATTERN", SIM_TEXT, AT(traffic),
     .help = "as stencil:8x8x8, alltoall:64, shift:4, io [uniform]"},
    {"bytes", "BYTES", SIM_BYTES, AT(bytes), 1, 1024 * SL_MIB, "16K",
     "that each pair of the pattern sends"},
    {"trace", "PATHS", SIM_TEXT, AT(scenario.replay.traces),
     .help = "or OTF2 folders or GOAL files"},
    {0}};

struct sim_study sim_study_default(struct sim_venue venue)
{
    struct sim_study study = {.scenario = sim_scenario_default(), .venue = venue};
    sim_options_preset((struct sim_option_group[]){{sim_study_options, &study}, {0}});
    return study;
}

static sl_status seat_ranks(struct sim_study *study)
{
    const struct sim_trace *trace = study->trace;
    struct sim_job pattern = {.rank_count = study->demand.end_count};
    struct sim_seating seating = study->scenario.replay.seating;
    /* A pattern of nodes has a rank on those that do not compute, too. */
    seating.takes_all_types = !trace && study->demand.axis_count == 0;
    study->nodes = SIM_ZEROED(int, study->demand.end_count);
    return sim_seat_ranks(&seating, study->topology, (uint64_t)study->scenario.seed,
                          trace ? trace->jobs.items : &pattern, trace ? trace->jobs.count : 1,
                          study->nodes);
}

/* A collective's algorithm depends on which ranks share a node, so they are seated first. */
static void take_pairs_of_trace(struct sim_study *study)
{
    size_t count = 0;
    struct sim_rank_pair *pairs = sim_trace_pairs(study->trace, study->nodes, &count);
    for (size_t i = 0; i < count; i++)
        *SIM_PUSH(study->demand.transfers, study->demand.transfer_count) =
            (struct sim_transfer){pairs[i].from, pairs[i].to, pairs[i].bytes};
    free(pairs);
}

static sl_status open_job(struct sim_study *study)
{
    const char *traces = study->scenario.replay.traces;
    if (!study->traffic)
        study->traffic = traces ? traces : "uniform";
    sl_status status =
        traces ? sim_trace_read(traces, &study->trace)
               : sim_demand_make(study->traffic, study->topology, (uint64_t)study->scenario.seed,
                                 study->bytes, &study->demand);
    if (status != SL_OK)
        return status;
    if (traces)
        study->demand.end_count = study->trace->rank_count;
    status = seat_ranks(study);
    if (status == SL_OK && traces)
        take_pairs_of_trace(study);
    return status;
}

sl_status sim_study_open(struct sim_study *study)
{
    sl_status status = sim_scenario_wire(&study->scenario, &study->topology, &study->routing);
    if (status == SL_OK)
        status = open_job(study);
    return sim_agree(study->venue.peers, status);
}

void sim_study_destroy(struct sim_study *study)
{
    free(study->nodes);
    if (study->trace)
        sim_trace_free(study->trace);
    sim_demand_destroy(&study->demand);
    sim_routing_free(study->routing);
    sim_topology_free(study->topology);
}

struct sim_flow_loads sim_study_model(const struct sim_study *study, const int *nodes)
{
    return sim_flow_model(study->routing, &study->demand, nodes, study->venue.show_progress);
}

static sl_status make_workload(const struct sim_study *study, const int *nodes,
                               struct sim_setup *setup)
{
    if (study->trace) {
        struct sim_replay_choices choices = study->scenario.replay;
        choices.trace = study->trace;
        choices.nodes = nodes;
        return sim_replay_make(&choices, setup);
    }
    setup->workload = sim_exchange_make(&study->demand, nodes, study->topology->node_count);
    return SL_OK;
}

/* The run's own end is that of a window, and a replayed job need not end with its last packet. */
static double time_of(const struct sim_workload *workload)
{
    json_t *figures = json_object();
    workload->report(workload, figures);
    double time_ps = json_number_value(json_object_get(figures, "run_time_ns")) * SIM_NS;
    json_decref(figures);
    return time_ps;
}

sl_status sim_study_simulate(const struct sim_study *study, const int *nodes, double *time_ps,
                             struct sim_result *result)
{
    const struct sim_scenario *scenario = &study->scenario;
    struct sim_setup setup = {
        .topology = study->topology,
        .switches = {.delay_ps = scenario->delay_ps, .packet_bytes = scenario->packet_bytes},
        .seed = (uint64_t)scenario->seed,
        .end_ps = SIM_NEVER,
        .peers = study->venue.peers,
        .show_progress = study->venue.show_progress};
    struct sim_result own = {0};
    sl_status status = sim_routing_make(sim_scenario_routing(scenario, setup.topology),
                                        setup.topology, setup.seed, &setup.routing);
    if (status == SL_OK)
        status = make_workload(study, nodes, &setup);
    status = sim_agree(setup.peers, status);
    if (status == SL_OK)
        status = sim_run(&setup, &own);
    if (status == SL_OK)
        *time_ps = time_of(setup.workload);
    if (result)
        *result = own;
    else
        sim_result_destroy(&own);
    if (setup.workload)
        setup.workload->destroy(setup.workload);
    sim_routing_free(setup.routing);
    return status;
}

json_t *sim_study_figures(const struct sim_study *study)
{
    json_t *figures = sim_network_figures(&study->scenario, study->topology);
    json_object_set_new(figures, "traffic", sl_json_text(study->traffic, strlen(study->traffic)));
    json_object_set_new(figures, "ranks", json_integer(study->demand.end_count));
    return figures;
}
