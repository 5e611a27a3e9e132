#include "sim/trace/schedules.h"

#include "mpi/coll/algorithms/algorithms.h"
#include "mpi/coll/choice/selection.h"
#include "mpi/comm/topology.h"
#include "mpi/op/op.h"

/* A schedule only computes with addresses. These are so far apart that no buffers overlap. */
#define SEND_ADDRESS ((uintptr_t)1 << 12)
#define RECEIVE_ADDRESS ((uintptr_t)1 << 62)

struct sim_schedules sim_schedules_open(const struct sim_trace *trace, const int *nodes)
{
    return (struct sim_schedules){
        trace, nodes, sl_alloc_zeroed(trace->groups.count + 1, sizeof(struct sim_layout))};
}

void sim_schedules_close(struct sim_schedules *schedules)
{
    for (size_t i = 0; i < schedules->trace->groups.count; i++)
        free(schedules->layouts[i].map);
    free(schedules->layouts);
}

static struct sim_layout lay_out(const int *nodes, const int *ranks, int size)
{
    if (!nodes)
        return (struct sim_layout){.spread = {.hosts = size, .ranks_per_host = 1}};
    int *labels = sl_alloc_zeroed((size_t)size, sizeof *labels), limit = 0;
    for (int member = 0; member < size; member++) {
        labels[member] = nodes[ranks[member]];
        limit = SL_MAX(limit, labels[member] + 1);
    }
    struct sl_host_map *map = sl_host_map_new(labels, size, limit);
    free(labels);
    struct sl_spread spread = sl_host_map_spread(map);
    if (spread.hosts > 1 && spread.ranks_per_host > 1)
        return (struct sim_layout){spread, map};
    free(map);
    return (struct sim_layout){spread, NULL};
}

/* Makes room for blocks of many sizes, all empty so far. The caller frees the result. */
static sl_count *vary(struct sl_rank_blocks *blocks, size_t count)
{
    sl_count *counts = sl_alloc_zeroed(2 * count + 1, sizeof *counts);
    blocks->counts = counts;
    blocks->displacements = counts + count;
    return counts;
}

static void pack(sl_count *counts, size_t count)
{
    for (size_t i = 1; i < count; i++)
        counts[count + i] = counts[count + i - 1] + counts[i - 1];
}

static sl_count *list_members(struct sl_rank_blocks *blocks, const struct sim_part *part, int size)
{
    sl_count *counts = vary(blocks, (size_t)size);
    for (int member = 0; member < size; member++)
        counts[member] = part[(int)part->remote.first + member - part->member].bytes;
    pack(counts, (size_t)size);
    return counts;
}

/* With `neighbours`, the blocks go by their order and not by their members. */
static sl_count *list_pairs(struct sl_rank_blocks *blocks, const struct sim_trace *trace,
                            struct sim_span span, int size, int *neighbours)
{
    size_t count = neighbours ? span.count : (size_t)size;
    sl_count *counts = vary(blocks, count);
    for (uint32_t i = 0; i < span.count; i++) {
        struct sim_block block = trace->blocks.items[span.first + i];
        counts[neighbours ? i : (uint32_t)block.member] += block.bytes;
        if (neighbours)
            neighbours[i] = block.member;
    }
    pack(counts, count);
    return counts;
}

static bool is_root(const struct sim_part *part)
{
    return part->root == (part->remote.count ? SL_ROOT : part->member);
}

/* Even a regular collective between groups has blocks of the other group's size. */
static bool receives_members_blocks(const struct sim_part *part)
{
    if (part->collective == SL_ALLGATHER || part->collective == SL_ALLTOALL)
        return part->remote.count > 0;
    return part->collective == SL_ALLGATHERV || (part->collective == SL_GATHERV && is_root(part)) ||
           (part->collective == SL_REDUCE_SCATTER && !part->remote.count);
}

/* What a call points to. */
struct arrays {
    sl_count *sent, *received;
    struct sl_topology *topology;
};

static struct arrays describe_blocks(const struct sim_trace *trace, const struct sim_part *part,
                                     struct sl_call *call)
{
    struct arrays arrays = {0};
    int *sources = NULL, *dests = NULL;
    if (call->collective == SL_NEIGHBOR_ALLTOALL) {
        struct sl_topology *topology =
            sl_alloc_zeroed(1, sizeof *topology + (part->in.count + part->out.count) * sizeof(int));
        topology->kind = SL_DIST_GRAPH;
        topology->source_count = (int)part->in.count;
        topology->dest_count = (int)part->out.count;
        topology->sources = sources = topology->numbers;
        topology->dests = dests = sources + part->in.count;
        call->topology = arrays.topology = topology;
    }
    bool is_between = part->remote.count > 0;
    int peers = is_between ? (int)part->remote.count : call->size;
    if (call->collective == SL_ALLTOALLV || call->collective == SL_NEIGHBOR_ALLTOALL) {
        arrays.sent = list_pairs(&call->send, trace, part->out, peers, dests);
        arrays.received = list_pairs(&call->receive, trace, part->in, peers, sources);
    } else if (call->collective == SL_SCATTERV && is_root(part)) {
        arrays.sent = list_members(&call->send, part, peers);
    } else if (receives_members_blocks(part)) {
        arrays.received = list_members(&call->receive, part, peers);
    }
    return arrays;
}

/* Such a schedule numbers the local group first, and the remote one after it. */
static void write_between_groups(struct sl_schedule *schedule, struct sl_call call,
                                 struct sim_span remote, const int *ranks)
{
    int both = call.size, local_first = remote.first ? 0 : (int)remote.count;
    call.rank -= local_first;
    call.size -= (int)remote.count;
    call.map = NULL;
    call.spread = (struct sl_spread){.hosts = call.size, .ranks_per_host = 1};
    sl_between_groups(schedule, &call, (int)remote.count);
    int *turned = sl_alloc_zeroed((size_t)both, sizeof *turned);
    for (int peer = 0; peer < both; peer++)
        turned[peer] = ranks[(local_first + peer) % both];
    sl_schedule_renumber(schedule, 0, turned);
    free(turned);
}

void sim_schedule_write(struct sim_schedules *schedules, const struct sim_part *part,
                        struct sl_schedule *schedule)
{
    const struct sim_trace *trace = schedules->trace;
    struct sim_span group = trace->groups.items[part->group];
    const int *ranks = &trace->members.items[group.first];
    struct sim_layout *layout = &schedules->layouts[part->group];
    if (!layout->spread.hosts)
        *layout = lay_out(schedules->nodes, ranks, (int)group.count);

    struct sl_call call = {.collective = part->collective,
                           .rank = part->member,
                           .size = (int)group.count,
                           .root = part->root,
                           .send.base = {SEND_ADDRESS, part->bytes, SL_BYTE, false},
                           .receive.base = {RECEIVE_ADDRESS, part->bytes, SL_BYTE, false},
                           .spread = layout->spread,
                           .map = layout->map};
    struct arrays arrays = describe_blocks(trace, part, &call);
    const struct sl_op *op =
        sl_is_reduction(call.collective) ? &sl_predefined_ops[SL_OP_BOR] : NULL;
    sl_schedule_init(schedule, op);
    if (part->remote.count) {
        write_between_groups(schedule, call, part->remote, ranks);
    } else {
        enum sl_method method = sl_select(&call, op, sl_forced_by_setting.method[call.collective]);
        sl_algorithms[call.collective][method](schedule, &call);
        sl_schedule_renumber(schedule, 0, ranks);
    }
    free(arrays.sent);
    free(arrays.received);
    free(arrays.topology);
}
