#include "sim/scenario/trial.h"

#include "base/memory.h"
#include "sim/ethernet/links.h"
#include "sim/routing/routing.h"

#include <math.h>
#include <stdlib.h>

enum { WARM_TICKS = 1000, MEASURED_TICKS = 2000, MEASURED_NODE_TICKS = 1000000 };

/* A packet time, unless so many of those would be gone before a packet had crossed a few links. */
static double tick_ps(const struct sim_setup *setup)
{
    const struct sim_topology *topology = setup->topology;
    double slowest_gbps = INFINITY, longest_ps = 0;
    for (int port = 0; port < topology->port_count; port++) {
        if (topology->links[port].to_device >= 0) {
            slowest_gbps = fmin(slowest_gbps, topology->links[port].gbps);
            longest_ps = fmax(longest_ps, topology->links[port].latency_ps);
        }
    }
    return fmax(sim_ps_per_byte(slowest_gbps) * setup->switches.packet_bytes,
                (longest_ps + (double)setup->switches.delay_ps) / 20);
}

/* A small network runs for longer, so that its figures are as steady. */
static void set_times(const struct sim_scenario *scenario, struct sim_setup *setup)
{
    double tick = tick_ps(setup);
    int ticks = SL_MAX(MEASURED_TICKS, MEASURED_NODE_TICKS / setup->topology->node_count);
    setup->warm_ps = scenario->warm_ps >= 0 ? scenario->warm_ps : (int64_t)(WARM_TICKS * tick);
    setup->end_ps =
        setup->warm_ps + (scenario->duration_ps >= 0 ? scenario->duration_ps
                                                     : (int64_t)fmin(ticks * tick, SIM_LONGEST_PS));
    setup->interval_count = scenario->interval_count;
    if (setup->interval_count)
        setup->interval_ps = SL_MAX(1, setup->end_ps / setup->interval_count);
}

static bool has_trace(const struct sim_scenario *scenario)
{
    return scenario->replay.traces || scenario->replay.trace;
}

static bool has_flows(const struct sim_scenario *scenario)
{
    return scenario->flows.flows || scenario->script.count;
}

static sl_status make_workload(const struct sim_scenario *scenario, struct sim_setup *setup)
{
    if (has_trace(scenario))
        return sim_replay_make(&scenario->replay, setup);
    set_times(scenario, setup);
    struct sim_synthetic synthetic = scenario->synthetic;
    if (has_flows(scenario))
        return sim_flows_make(&scenario->flows, scenario->script, synthetic.pattern, synthetic.load,
                              setup);
    synthetic.change_ps = setup->warm_ps;
    return sim_synthetic_make(&synthetic, setup);
}

sl_status sim_agree(const struct sim_peers *peers, sl_status status)
{
    int64_t failures = status != SL_OK;
    if (peers)
        peers->sum(peers, &failures, 1);
    if (status == SL_OK && failures)
        return sl_fail(SL_ERR_OTHER,
                       "%d of the %d processes cannot set up the run; do all see the same files?",
                       (int)failures, peers->count);
    return status;
}

sl_status sim_trial_prepare(struct sim_trial *trial, const struct sim_scenario *scenario,
                            struct sim_venue venue)
{
    *trial = (struct sim_trial){.scenario = *scenario,
                                .setup = {.switches = {.delay_ps = scenario->delay_ps,
                                                       .packet_bytes = scenario->packet_bytes,
                                                       .buffer_bytes = scenario->buffer_bytes,
                                                       .queueing = scenario->queueing,
                                                       .stores_packets = scenario->stores_packets},
                                          .seed = (uint64_t)scenario->seed,
                                          .peers = venue.peers,
                                          .show_progress = venue.show_progress}};
    sl_status status = sim_scenario_wire(scenario, &trial->topology, &trial->setup.routing);
    trial->setup.topology = trial->topology;
    if (status == SL_OK)
        status = make_workload(scenario, &trial->setup);
    if (status == SL_OK)
        status = sim_links_make(scenario->links, &trial->setup, &trial->links);
    if (status == SL_OK && has_trace(scenario) && trial->links && trial->links->drops)
        status = sl_fail(SL_ERR_ARG, "a trace's messages are not sent again; try --links pfc");
    return sim_agree(venue.peers, status);
}

sl_status sim_trial_run(struct sim_trial *trial, const struct sim_scenario *scenario,
                        struct sim_venue venue)
{
    sl_status status = sim_trial_prepare(trial, scenario, venue);
    return status == SL_OK ? sim_run(&trial->setup, &trial->result) : status;
}

sl_status sim_trial_run_script(struct sim_trial *trial, struct sim_venue venue,
                               struct sim_flow_script script, char *options)
{
    *trial = (struct sim_trial){0};
    struct sim_scenario scenario = sim_scenario_default();
    scenario.script = script;
    sl_status status = sim_scenario_read(&scenario, options);
    if (status == SL_OK)
        status = sim_trial_run(trial, &scenario, venue);
    trial->options = options;
    return status;
}

void sim_trial_destroy(struct sim_trial *trial)
{
    struct sim_workload *workload = trial->setup.workload;
    if (workload && workload->destroy)
        workload->destroy(workload);
    sim_result_destroy(&trial->result);
    sim_links_free(trial->links);
    sim_routing_free(trial->setup.routing);
    sim_topology_free(trial->topology);
    free(trial->options);
}
