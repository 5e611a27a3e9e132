#include "sim/scenario/scenario.h"

#include "base/memory.h"
#include "sim/routing/routing.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define AT(member) offsetof(struct sim_scenario, member)

const struct sim_option sim_network_options[] = {
    {"topology", "NAME:SIZES", SIM_TEXT, AT(topology),
     .help = "as mesh:8x8, dragonfly:p=4,a=8,h=4, pgft:m=8x4,w=1x4"},
    {"node-types", "LISTS", SIM_TEXT, AT(node_types),
     .help = "nodes that are not for computing, as 7-63/8"},
    {"routing", "NAME", SIM_TEXT, AT(routing), .help = "as dmodk, ecmp, dor, min, valiant, ugal"},
    {"rate", "GBPS", SIM_RATE, AT(cabling.gbps), 1e-3, 8000, "100Gb/s", "of a link"},
    {"seed", "N", SIM_WHOLE, AT(seed), 0, INT_MAX, "1", "of all random choices"},
    {0}};

const struct sim_option sim_timing_options[] = {
    {"latency", "TIME", SIM_TIME, AT(cabling.latency_ps), SIM_NS, SIM_MS, "50ns", "of a link"},
    {"global-latency", "TIME", SIM_TIME, AT(cabling.global_latency_ps), SIM_NS, SIM_MS, "300ns",
     "of a link between a dragonfly's groups"},
    {"delay", "TIME", SIM_TIME, AT(delay_ps), 0, SIM_MS, "100ns", "through a switch"},
    {"packet", "BYTES", SIM_BYTES, AT(packet_bytes), 1, SL_MIB, "256",
     "the length of a packet; long ones are quick to simulate"},
    {0}};

const struct sim_option sim_packet_options[] = {
    {"traffic", "PATTERN", SIM_TEXT, AT(synthetic.pattern), .preset = "uniform",
     .help = "as shift:4, transpose, adv:1, incast"},
    {"load", "FRACTION", SIM_NUMBER, AT(synthetic.load), 1e-6, 1, "0.1",
     "that each node offers, of its link"},
    {"then", "PATTERN", SIM_TEXT, AT(synthetic.later_pattern),
     .help = "the traffic once the warm-up is over"},
    {"buffer", "BYTES", SIM_BYTES, AT(buffer_bytes), 1, 32 * SL_MIB,
     .help = "of each virtual channel of an input [two round trips]"},
    {"queues", "output|input", SIM_CHOICE, AT(queueing), .preset = "output",
     .help = "where packets wait in a switch"},
    {"switching", "cut-through|store", SIM_CHOICE, AT(stores_packets), .preset = "cut-through",
     .help = "whether a switch waits for a whole packet"},
    {"links", "NAME", SIM_TEXT, AT(links), .preset = "credit",
     .help = "or Ethernet's: lossy, pfc, targeted-pfc"},
    {"flows", "NAME", SIM_TEXT, AT(flows.flows),
     .help = "send the traffic as flows: endless, burst, pareto"},
    {"congestion", "NAME", SIM_TEXT, AT(flows.congestion),
     .help = "the flows' controller, as swift, rlcc, none [dctcp]"},
    {"marking", "NAME", SIM_TEXT, AT(flows.marking),
     .help = "as ecn:min=64K, mvpm, qcn [what the controller needs]"},
    {"priorities", "NAME", SIM_TEXT, AT(flows.priorities),
     .help = "of flows: source, remaining, sent, deadline [equal]"},
    {"outputs", "NAME", SIM_TEXT, AT(flows.outputs),
     .help = "how priorities share a link: drr, drr-awc [strict]"},
    {"warm-up", "TIME", SIM_TIME, AT(warm_ps), 0, SIM_LONGEST_PS,
     .help = "before figures are taken [1,000 packet times]"},
    {"duration", "TIME", SIM_TIME, AT(duration_ps), SIM_NS, SIM_LONGEST_PS,
     .help = "for which they are taken [2,000 packet times or more]"},
    {"timeline", "N", SIM_WHOLE, AT(interval_count), 1, 10000,
     .help = "also give figures for N intervals of the whole run"},
    {0}};

/* For holding the engine to queueing theory. No command has them. */
static const struct sim_option THEORY_OPTIONS[] = {
    {"arrivals", "poisson|slotted|paced", SIM_CHOICE, .offset = AT(synthetic.arrivals)},
    {"lengths", "fixed|exponential", SIM_CHOICE, .offset = AT(synthetic.lengths)},
    {0}};

struct sim_scenario sim_scenario_default(void)
{
    struct sim_scenario scenario = {
        .cabling.most_ports = SIM_MOST_ENGINE_PORTS, .warm_ps = -1, .duration_ps = -1};
    sim_options_preset((struct sim_option_group[]){{sim_network_options, &scenario},
                                                   {sim_timing_options, &scenario},
                                                   {sim_packet_options, &scenario},
                                                   {sim_replay_options, &scenario.replay},
                                                   {0}});
    return scenario;
}

sl_status sim_scenario_read(struct sim_scenario *scenario, char *options)
{
    char **words = sl_alloc_zeroed(strlen(options) + 1, sizeof *words), *rest = NULL;
    int count = 0;
    for (char *word = strtok_r(options, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        words[count++] = word;
    sl_status status = sim_options_read(
        (struct sim_option_group[]){{sim_network_options, scenario},
                                    {sim_timing_options, scenario},
                                    {sim_packet_options, scenario},
                                    {THEORY_OPTIONS, scenario},
                                    {sim_seating_options, &scenario->replay.seating},
                                    {sim_replay_options, &scenario->replay},
                                    {0}},
        count, words);
    free(words);
    return status;
}

const char *sim_scenario_routing(const struct sim_scenario *scenario,
                                 const struct sim_topology *topology)
{
    return scenario->routing ? scenario->routing : sim_routing_default(topology);
}

sl_status sim_scenario_wire(const struct sim_scenario *scenario, struct sim_topology **topology,
                            struct sim_routing **routing)
{
    if (!scenario->topology)
        return sl_fail(SL_ERR_ARG, "name a network, as in --topology mesh:8x8");
    struct sim_topology *made = NULL;
    sl_status status = sim_topology_make(scenario->topology, &scenario->cabling, &made);
    if (status == SL_OK && scenario->node_types)
        status = sim_topology_set_types(made, scenario->node_types);
    if (status == SL_OK)
        status = sim_routing_make(sim_scenario_routing(scenario, made), made,
                                  (uint64_t)scenario->seed, routing);
    if (status == SL_OK)
        *topology = made;
    else
        sim_topology_free(made);
    return status;
}
