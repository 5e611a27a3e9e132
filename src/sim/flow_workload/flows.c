/* Putting the workload together, and the receiving end of a flow. */
#include "base/memory.h"
#include "sim/ethernet/marking.h"
#include "sim/ethernet/outputs.h"
#include "sim/flow_workload/state.h"

#include <limits.h>
#include <stdlib.h>

static void start(struct sim_workload *workload, struct sim_network *network, int node)
{
    struct sim_flows *flows = (struct sim_flows *)workload;
    for (int i = flows->first_of_source[node]; i >= 0; i = flows->connections[i].next_of_source) {
        sim_set_timer(network, flows->connections[i].flow.start_ps,
                      (uint32_t)i * SIM_ALARMS + SIM_START_ALARM);
        flows->awaited_count++;
    }
}

static void on_timer(struct sim_workload *workload, struct sim_network *network, SL_UNUSED int node,
                     uint32_t token)
{
    sim_sender_on_timer((struct sim_flows *)workload, network, token);
}

static void on_sent(struct sim_workload *workload, struct sim_network *network, SL_UNUSED int node,
                    const struct sim_packet *packet)
{
    if (packet->kind == SIM_DATA)
        sim_sender_on_sent((struct sim_flows *)workload, network, packet);
}

static void receive(struct sim_flows *flows, struct sim_network *network,
                    const struct sim_packet *packet)
{
    uint32_t *expected = &flows->connections[packet->flow].expected_number;
    bool is_overtaken = (int32_t)(packet->tag - *expected) < 0;
    if (!is_overtaken)
        *expected = packet->tag + 1;
    if (sim_flows_are_counted(flows, sim_now(network))) {
        struct sim_flow_counts *counts = &flows->counts[packet->flow];
        counts->received++;
        counts->reordered += is_overtaken;
        counts->latency_ns += (sim_now(network) - packet->born_ps) / SIM_NS;
    }
    sim_send(network,
             &(struct sim_packet){.born_ps = sim_now(network),
                                  .source = packet->destination,
                                  .destination = packet->source,
                                  .bytes = SL_MIN(SIM_CONTROL_BYTES, sim_packet_limit(network)),
                                  .flow = packet->flow,
                                  .is_overhead = true,
                                  .kind = SIM_ACK,
                                  .marks = packet->marks,
                                  .tag = packet->tag,
                                  .words[SIM_PATH_LOAD] = packet->words[SIM_PATH_LOAD]});
}

static void on_delivery(struct sim_workload *workload, struct sim_network *network,
                        SL_UNUSED int node, const struct sim_packet *packet)
{
    (packet->kind == SIM_DATA ? receive : sim_sender_on_news)((struct sim_flows *)workload, network,
                                                              packet);
}

static double progress(const struct sim_workload *workload)
{
    const struct sim_flows *flows = (const struct sim_flows *)workload;
    return (double)flows->done_count / SL_MAX(flows->awaited_count, 1);
}

static sl_status finish(struct sim_workload *workload, struct sim_network *network)
{
    struct sim_flows *flows = (struct sim_flows *)workload;
    sim_sum(network, &flows->counts->finished_ps,
            (size_t)flows->count * sizeof *flows->counts / sizeof(int64_t));
    for (int i = 0; i < flows->count && flows->setup->end_ps == SIM_NEVER; i++) {
        const struct sim_flow *flow = &flows->connections[i].flow;
        if (!flows->counts[i].finished_ps)
            return sl_fail(
                SL_ERR_OTHER,
                "the network is in deadlock: a flow from node %d to node %d stays paused",
                flow->source, flow->destination);
    }
    sim_end_figures(network, sim_flows_counted_until_ps(flows));
    return SL_OK;
}

static bool is_sender(const struct sim_workload *workload, int node)
{
    const struct sim_flows *flows = (const struct sim_flows *)workload;
    return flows->offers_load[node] || flows->first_of_source[node] >= 0;
}

static void destroy(struct sim_workload *workload)
{
    struct sim_flows *flows = (struct sim_flows *)workload;
    for (int i = 0; i < flows->count; i++)
        sim_sender_free(flows->connections[i].sender);
    sim_outputs_free(flows->arbiter);
    free(flows->marker);
    free(flows->connections);
    free(flows->counts);
    free(flows->first_of_source);
    free(flows->offers_load);
    free(flows);
}

static sl_status read_congestion(struct sim_flows *flows)
{
    struct sim_spec spec;
    sim_spec_open(&spec, flows->options.congestion);
    if (!flows->controller)
        flows->controller = sim_controller_find(spec.name);
    if (flows->controller) {
        sim_spec_read(&spec, "window", SIM_BYTES, 1, INT_MAX, &flows->first_window_bytes);
        sim_spec_word(&spec, "paced", (const char *const[]){"no", "yes", NULL},
                      &flows->paces_windows);
    }
    sl_status status = flows->controller ? sim_spec_check(&spec) : SL_ERR_ARG;
    sim_spec_close(&spec);
    return status;
}

static sl_status read_priorities(struct sim_flows *flows)
{
    static const char *const RANKINGS[] = {[SIM_EQUAL] = "equal",
                                           [SIM_BY_SOURCE] = "source",
                                           [SIM_BY_REMAINING] = "remaining",
                                           [SIM_BY_SENT] = "sent",
                                           [SIM_BY_DEADLINE] = "deadline"};
    struct sim_spec spec;
    sim_spec_open(&spec, flows->options.priorities ? flows->options.priorities : "equal");
    const char *const *ranking = SIM_FIND_ROW("kind of priorities", spec.name, RANKINGS);
    flows->ranking = ranking ? (int)(ranking - RANKINGS) : SIM_EQUAL;
    flows->level_count = flows->ranking == SIM_EQUAL ? 1 : SIM_MOST_PRIORITIES - 1;
    if (flows->ranking != SIM_EQUAL)
        sim_spec_read(&spec, "levels", SIM_WHOLE, 1, SIM_MOST_PRIORITIES - 1, &flows->level_count);
    sl_status status = ranking ? sim_spec_check(&spec) : SL_ERR_ARG;
    sim_spec_close(&spec);
    return status;
}

static sl_status equip_switches(struct sim_flows *flows, struct sim_setup *setup)
{
    const struct sim_flow_options *options = &flows->options;
    setup->switches.priority_count = 1 + flows->level_count;
    sl_status status =
        sim_outputs_make(options->outputs ? options->outputs : "strict", setup, &flows->arbiter);
    if (status == SL_OK)
        status = sim_marking_make(options->marking ? options->marking : flows->controller->marking,
                                  setup->topology, &flows->marker);
    setup->switches.arbiter = flows->arbiter;
    setup->switches.marker = flows->marker;
    return status;
}

static bool all_have_lengths(const struct sim_flows *flows)
{
    for (int i = 0; i < flows->count; i++)
        if (!flows->connections[i].flow.bytes)
            return false;
    return true;
}

sl_status sim_flows_make(const struct sim_flow_options *options, struct sim_flow_script script,
                         const char *pattern, double load, struct sim_setup *setup)
{
    int nodes = setup->topology->node_count;
    struct sim_flows *flows = sl_alloc(sizeof *flows);
    *flows = (struct sim_flows){.workload = {.start = start,
                                             .on_timer = on_timer,
                                             .on_sent = on_sent,
                                             .on_delivery = on_delivery,
                                             .is_sender = is_sender,
                                             .progress = progress,
                                             .finish = finish,
                                             .report = sim_flows_report,
                                             .destroy = destroy},
                                .setup = setup,
                                .options = *options,
                                .until_ps = setup->end_ps,
                                .controller = script.controller,
                                .first_of_source = sl_resize(NULL, (size_t)nodes, sizeof(int)),
                                .offers_load = sl_alloc_zeroed((size_t)nodes, sizeof(bool))};
    setup->workload = &flows->workload;
    if (!options->congestion)
        flows->options.congestion = "dctcp";
    for (int node = 0; node < nodes; node++)
        flows->first_of_source[node] = -1;
    for (int i = 0; i < script.count; i++)
        sim_flows_add(flows, script.flows[i]);

    sl_status status = read_congestion(flows);
    if (status == SL_OK)
        status = read_priorities(flows);
    if (status == SL_OK)
        status = equip_switches(flows, setup);
    if (status == SL_OK && !script.count)
        status = sim_flows_plan(flows, pattern, load, setup);
    if (status == SL_OK && flows->ranking == SIM_BY_DEADLINE && flows->patience == 0)
        status = sl_fail(SL_ERR_ARG,
                         "these flows have no deadlines; an example is --flows pareto:deadline=4");
    flows->counts = sl_alloc_zeroed((size_t)flows->count + 1, sizeof *flows->counts);
    if (all_have_lengths(flows)) {
        setup->drain_ps = flows->until_ps;
        setup->end_ps = SIM_NEVER;
    }
    return status;
}
