#include "sim/flow_model/demand.h"

#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/workload/pattern.h"

#include <stdlib.h>
#include <strings.h>

/* A pattern of nodes with more pairs than this is sampled. */
enum { MOST_EXACT_PAIRS = 1 << 22, LEAST_SAMPLES = 8 };

static void add(struct sim_demand *demand, int from, int to, double bytes)
{
    if (from != to && bytes > 0)
        *SIM_PUSH(demand->transfers, demand->transfer_count) =
            (struct sim_transfer){from, to, bytes};
}

static sl_status check_size(const struct sim_spec *spec, double transfers)
{
    if (transfers <= SIM_MOST_TRANSFERS)
        return SL_OK;
    return sl_fail(SL_ERR_ARG, "%.80s is too large: it has %.10g pairs, and the limit is %d",
                   spec->text, transfers, SIM_MOST_TRANSFERS);
}

/* Along each axis a rank sends to its two neighbours, or to all. */
static void add_lines(struct sim_demand *demand, bool is_to_all, bool wraps, double bytes)
{
    for (int rank = 0; rank < demand->end_count; rank++) {
        for (int axis = demand->axis_count - 1, stride = 1; axis >= 0;
             stride *= demand->sizes[axis--]) {
            int size = demand->sizes[axis], here = rank / stride % size;
            for (int i = 1; i < (is_to_all ? size : 3); i++) {
                int there = here + (is_to_all ? i : 3 - 2 * i);
                if (is_to_all || wraps || (there >= 0 && there < size))
                    add(demand, rank, rank + ((there + size) % size - here) * stride, bytes);
            }
        }
    }
}

static sl_status make_grid(struct sim_spec *spec, bool is_to_all, double bytes,
                           struct sim_demand *demand)
{
    int wraps = true;
    demand->axis_count = sim_spec_sizes(spec, "ranks", demand->sizes, SIM_MOST_AXES);
    if (!is_to_all)
        sim_spec_word(spec, "wrap", (const char *const[]){"no", "yes", NULL}, &wraps);
    if (sim_spec_check(spec) != SL_OK)
        return spec->status;
    if (demand->axis_count == 0)
        return sl_fail(SL_ERR_ARG, "%s takes a grid of ranks, as in %s:8x8", spec->name,
                       spec->name);
    double ranks = 1, partners = 0;
    for (int axis = 0; axis < demand->axis_count; axis++) {
        ranks *= demand->sizes[axis];
        partners += is_to_all ? demand->sizes[axis] - 1 : 2;
    }
    if (check_size(spec, ranks * partners) != SL_OK)
        return SL_ERR_ARG;
    demand->end_count = (int)ranks;
    add_lines(demand, is_to_all, wraps, bytes);
    return SL_OK;
}

/* Samples are evenly spaced, and carry the bytes of the pairs between them. Each node starts
 * elsewhere, so that all receive alike, and far from its neighbours, so that a group of them
 * reaches all others. */
static sl_status make_of_nodes(const struct sim_spec *spec, const struct sim_topology *topology,
                               uint64_t seed, double bytes, struct sim_demand *demand)
{
    if (sim_pattern_check_name(spec->name) != SL_OK)
        return sl_fail(SL_ERR_ARG, "%s; or stencil:SIZES or alltoall:SIZES", sl_failure_text());
    struct sim_pattern pattern;
    if (sim_pattern_make(spec->text, topology, seed, &pattern) != SL_OK)
        return SL_ERR_ARG;
    int count = demand->end_count = topology->node_count, span = pattern.span;
    int samples = SL_MIN(span, SL_MAX(LEAST_SAMPLES, MOST_EXACT_PAIRS / count));
    int64_t stride = samples < span ? sim_stride_through(span) : 1;
    sl_status status = check_size(spec, (double)count * (samples + 1));
    for (int node = 0; node < count && status == SL_OK; node++) {
        if (!sim_pattern_sends(&pattern, node))
            continue;
        int64_t start = (node * stride + span / (2 * samples)) % span;
        for (int64_t i = 0; i < samples; i++)
            add(demand, node, pattern.first[node] + (int)((start + i * span / samples) % span),
                bytes * span / samples * (1 - pattern.hot_share));
        add(demand, node, pattern.hot_node, bytes * span * pattern.hot_share);
    }
    sim_pattern_destroy(&pattern);
    return status;
}

sl_status sim_demand_make(const char *text, const struct sim_topology *topology, uint64_t seed,
                          double bytes, struct sim_demand *demand)
{
    *demand = (struct sim_demand){0};
    struct sim_spec spec;
    sim_spec_open(&spec, text);
    bool is_to_all = strcasecmp(spec.name, "alltoall") == 0;
    sl_status status = is_to_all || strcasecmp(spec.name, "stencil") == 0
                           ? make_grid(&spec, is_to_all, bytes, demand)
                           : make_of_nodes(&spec, topology, seed, bytes, demand);
    sim_spec_close(&spec);
    return status;
}

/* For each node, the first one that has the same switch. */
static int *find_delegates(const struct sim_topology *topology)
{
    int *delegates = SIM_ZEROED(int, topology->device_count);
    for (int node = topology->node_count - 1; node >= 0; node--)
        delegates[topology->links[topology->first_port[node]].to_device] = node;
    for (int node = 0; node < topology->node_count; node++)
        delegates[node] = delegates[topology->links[topology->first_port[node]].to_device];
    return delegates;
}

struct sim_demand sim_demand_between_switches(const struct sim_demand *ranks, const int *nodes,
                                              const struct sim_topology *topology)
{
    struct sim_demand pairs = {.end_count = topology->node_count};
    int *delegates = find_delegates(topology);
    /* A list of transfers for each destination, and a source's latest pair. All count from 1. */
    int *lists = SIM_ZEROED(int, pairs.end_count), *latest = SIM_ZEROED(int, pairs.end_count);
    int *next = SIM_ZEROED(int, ranks->transfer_count + 1);
    for (int i = 1; i <= ranks->transfer_count; i++) {
        int *list = &lists[delegates[nodes[ranks->transfers[i - 1].to]]];
        next[i] = *list;
        *list = i;
    }
    for (int to = 0; to < pairs.end_count; to++) {
        for (int i = lists[to], earlier = pairs.transfer_count; i > 0; i = next[i]) {
            struct sim_transfer transfer = ranks->transfers[i - 1];
            int from = delegates[nodes[transfer.from]];
            if (latest[from] > earlier) {
                pairs.transfers[latest[from] - 1].bytes += transfer.bytes;
            } else if (from != to && transfer.bytes > 0) {
                add(&pairs, from, to, transfer.bytes);
                latest[from] = pairs.transfer_count;
            }
        }
    }
    free(next);
    free(latest);
    free(lists);
    free(delegates);
    return pairs;
}

void sim_demand_destroy(struct sim_demand *demand)
{
    free(demand->transfers);
    *demand = (struct sim_demand){0};
}
