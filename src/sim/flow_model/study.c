#include "sim/flow_model/study.h"

#include "report/json_text.h"
#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/flow_model/exchange.h"
#include "sim/topology/site/hostlist.h"
#include "sim/trace/pairs.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define AT(member) offsetof(struct sim_study, member)

const struct sim_option sim_study_options[] = {
    {"traffic", "PATTERN", SIM_TEXT, AT(traffic),
     .help = "as stencil:8x8x8, alltoall:64, shift:4, io [uniform]"},
    {"bytes", "BYTES", SIM_BYTES, AT(bytes), 1, 1024 * SL_MIB, "16K",
     "that each pair of the pattern sends"},
    {"trace", "PATHS", SIM_TEXT, AT(scenario.replay.traces),
     .help = "or OTF2 folders or GOAL files"},
    {"nodes", "LIST", SIM_TEXT, AT(node_list),
     .help = "of the job, as n[01-16,20] or random:64 [the first ones]"},
    {"ppn", "N", SIM_WHOLE, AT(ranks_per_node), 1, 65536, "1", "ranks on each node"},
    {"hostfile", "FILE", SIM_TEXT, AT(hostfile), .help = "or the node of each rank"},
    {"names", "LIST", SIM_TEXT, AT(names), .help = "of all the network's nodes, as n[001-512]"},
    {0}};

struct sim_study sim_study_default(struct sim_venue venue)
{
    struct sim_study study = {.scenario = sim_scenario_default(), .venue = venue};
    sim_options_preset((struct sim_option_group[]){{sim_study_options, &study}, {0}});
    return study;
}

/* The nodes that the job has, in the order in which a launcher would fill them. */
struct allocation {
    const struct sim_study *study;
    int *nodes, count;
    bool *is_taken; /* By node. */
};

static bool is_usable(const struct sim_study *study, int node)
{
    return !study->needs_hosts || study->hosts.names[node];
}

static sl_status check_usable(const struct sim_study *study, int node)
{
    return is_usable(study, node)
               ? SL_OK
               : sl_fail(SL_ERR_ARG, "node %d has no host's name of its own", node);
}

static sl_status allot(const char *name, void *context)
{
    struct allocation *allocation = context;
    int node = 0;
    if (sim_hosts_find(&allocation->study->hosts, name, &node) != SL_OK)
        return SL_ERR_ARG;
    if (allocation->is_taken[node])
        return sl_fail(SL_ERR_ARG, "--nodes has %.60s twice; --ppn gives a node more ranks", name);
    allocation->is_taken[allocation->nodes[allocation->count++] = node] = true;
    return check_usable(allocation->study, node);
}

/* Keeps a random few, in their order, as a busy machine's scheduler would give them. */
static sl_status thin_out(struct allocation *allocation, const char *count_text)
{
    int wanted = 0, kept = 0;
    if (sim_quantity_read(SIM_WHOLE, "--nodes random", count_text, 1, allocation->count, &wanted) !=
        SL_OK)
        return SL_ERR_ARG;
    uint64_t random = sim_hash((uint64_t)allocation->study->scenario.seed, 3);
    for (int i = 0; i < allocation->count; i++)
        if (sim_random_below(&random, allocation->count - i) < wanted - kept)
            allocation->nodes[kept++] = allocation->nodes[i];
    allocation->count = kept;
    return SL_OK;
}

static sl_status allocate(struct allocation *allocation)
{
    const struct sim_study *study = allocation->study;
    const char *list = study->node_list;
    if (list && strncasecmp(list, "random:", strlen("random:")) != 0)
        return sim_hostlist_visit(list, study->topology->node_count, allot, allocation);
    /* A pattern of nodes has a rank on those that do not compute, too. */
    bool takes_all_types = !study->trace && study->demand.axis_count == 0;
    for (int node = 0; node < study->topology->node_count; node++)
        if (is_usable(study, node) && (takes_all_types || !study->topology->node_types[node]))
            allocation->nodes[allocation->count++] = node;
    if (study->needs_hosts && json_object_size(study->hosts.nodes) == 0)
        return sl_fail(SL_ERR_ARG, "no adapter's description begins with the name of its host; "
                                   "give ibnetdiscover a --node-name-map, or use --names");
    return list ? thin_out(allocation, list + strlen("random:")) : SL_OK;
}

static sl_status seat_ranks(struct sim_study *study)
{
    int ranks = study->demand.end_count, node_count = study->topology->node_count;
    struct allocation allocation = {.study = study,
                                    .nodes = SIM_ZEROED(int, node_count),
                                    .is_taken = SIM_ZEROED(bool, node_count)};
    sl_status status = allocate(&allocation);
    if (status == SL_OK && (ranks - 1) / study->ranks_per_node >= allocation.count)
        status = sl_fail(SL_ERR_ARG, "the job has %d ranks, and %d nodes for them with --ppn %d",
                         ranks, allocation.count, study->ranks_per_node);
    for (int rank = 0; rank < ranks && status == SL_OK; rank++)
        study->nodes[rank] = allocation.nodes[rank / study->ranks_per_node];
    free(allocation.nodes);
    free(allocation.is_taken);
    return status;
}

static sl_status seat_by_file(struct sim_study *study)
{
    if (study->node_list || study->ranks_per_node > 1)
        return sl_fail(SL_ERR_ARG, "--hostfile takes the place of --nodes and --ppn");
    sl_status status =
        sim_hosts_read(&study->hosts, study->hostfile, study->demand.end_count, study->nodes);
    for (int rank = 0; rank < study->demand.end_count && status == SL_OK; rank++)
        status = check_usable(study, study->nodes[rank]);
    return status;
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
    if (traces && study->traffic)
        return sl_fail(SL_ERR_ARG, "give --trace or --traffic, not both");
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
    study->nodes = SIM_ZEROED(int, study->demand.end_count);
    status = study->hostfile ? seat_by_file(study) : seat_ranks(study);
    if (status == SL_OK && traces)
        take_pairs_of_trace(study);
    return status;
}

sl_status sim_study_open(struct sim_study *study)
{
    sl_status status = sim_scenario_wire(&study->scenario, &study->topology, &study->routing);
    if (status == SL_OK &&
        (study->needs_hosts || study->node_list || study->names || study->hostfile))
        status = sim_hosts_make(&study->hosts, study->topology, study->names);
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
    sim_hosts_destroy(&study->hosts);
    sim_routing_free(study->routing);
    sim_topology_free(study->topology);
}

struct sim_flow_loads sim_study_model(const struct sim_study *study, const int *nodes)
{
    struct sim_demand seated = sim_demand_seat(&study->demand, nodes, study->topology->node_count);
    struct sim_flow_loads loads = sim_flow_model(study->routing, &seated);
    sim_demand_destroy(&seated);
    return loads;
}

static const char *routing_name(const struct sim_study *study)
{
    return study->scenario.routing ? study->scenario.routing : sim_routing_default(study->topology);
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
    struct sim_demand seated = sim_demand_seat(&study->demand, nodes, study->topology->node_count);
    setup->workload = sim_exchange_make(&seated);
    sim_demand_destroy(&seated);
    return SL_OK;
}

/* A replayed job may end after its last packet, or before. */
static double time_of(const struct sim_workload *workload, const struct sim_result *result)
{
    if (!workload->report)
        return (double)result->end_ps;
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
    sl_status status =
        sim_routing_make(routing_name(study), setup.topology, setup.seed, &setup.routing);
    if (status == SL_OK)
        status = make_workload(study, nodes, &setup);
    status = sim_agree(setup.peers, status);
    if (status == SL_OK)
        status = sim_run(&setup, &own);
    if (status == SL_OK)
        *time_ps = time_of(setup.workload, &own);
    if (result)
        *result = own;
    else
        sim_result_destroy(&own);
    if (setup.workload)
        setup.workload->destroy(setup.workload);
    sim_routing_free(setup.routing);
    return status;
}

static json_t *text_of(const char *text)
{
    return sl_json_text(text, strlen(text));
}

json_t *sim_study_figures(const struct sim_study *study)
{
    const struct sim_topology *topology = study->topology;
    return json_pack("{s:o, s:i, s:i, s:o, s:i, s:o, s:i}", "topology",
                     text_of(study->scenario.topology), "nodes", topology->node_count, "switches",
                     topology->device_count - topology->node_count, "routing",
                     text_of(routing_name(study)), "seed", study->scenario.seed, "traffic",
                     text_of(study->traffic), "ranks", study->demand.end_count);
}

json_t *sim_link_figures(const struct sim_topology *topology, int port)
{
    char from[SIM_NAME_BYTES], to[SIM_NAME_BYTES];
    int device = sim_port_device(topology, port);
    return json_pack("{s:o, s:i, s:o}", "from", text_of(sim_device_name(topology, device, from)),
                     "port", port - topology->first_port[device] + 1, "to",
                     text_of(sim_device_name(topology, topology->links[port].to_device, to)));
}
