/* The paths of routing/dragonfly.c, without chance: a pair's detours go through the cables in turn,
 * and the hop to a random switch of a group goes to all of them in equal parts. All links have one
 * rate, so bytes stand for time. */
#include "sim/routing/dragonfly.h"

#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/flow_model/choices.h"

/* For each port between switches, of a switch that sends. */
enum { INSTALMENTS_OF_A_PORT = 64 };

/* An adaptive routing sees only its own switch's queues, where a full link further on is felt by
 * back-pressure: less with each link between, and as a running mean over the paths of the port. */
static const double FADING = 0.6, FEELING_GAIN = 0.1;
/* These stand for UGAL's threshold and for the buffers, as parts of the busiest node's bytes. */
static const double THRESHOLD = 0.015, BUFFERS = 0.1;

struct pair {
    int group, from, to_group, to; /* A switch is counted within its group. */
    int turn;                      /* Among the cables that its detours may leave by. */
    double bytes;                  /* Of an instalment. */
};

struct model {
    const struct sim_dragonfly *fly;
    const struct sim_guide *guide;
    const int *first_ports; /* By switch. */
    double *link_bytes;
    /* By switch: what it sends to each one of its group, and what it gets from each. */
    double *scattered, *gathered;
    int turn_count, stride;
    double *backlogs; /* By port, as its switch feels it. NULL unless the routing is adaptive. */
    double threshold_bytes;
    double released_bytes; /* What each link could have carried by now. */
};

struct path {
    int group, at; /* How far it has come. */
    int ports[5], length;
    int scatterer, gatherer;   /* The switches before and after a random one, or both -1. */
    double overdraft, backlog; /* The most of any link; and as its first switch feels it. */
    double fading;
};

static int switch_of(const struct model *model, int group, int member)
{
    return group * model->fly->a + member;
}

static int port_at(const struct model *model, const struct path *path, int slot)
{
    return model->first_ports[switch_of(model, path->group, path->at)] + slot;
}

SL_INLINE void add_link(struct path *path, int port, double overdraft)
{
    path->ports[path->length++] = port;
    path->overdraft = SL_MAX(path->overdraft, overdraft);
    path->backlog = SL_MAX(path->backlog, overdraft * path->fading);
    path->fading *= FADING;
}

/* Of the link to another switch of the group. */
SL_INLINE double overdraft_to(const struct model *model, const struct path *path, int member)
{
    return model->link_bytes[port_at(model, path, sim_local_slot(model->fly, path->at, member))] +
           model->scattered[switch_of(model, path->group, path->at)] +
           model->gathered[switch_of(model, path->group, member)] - model->released_bytes;
}

SL_INLINE void go_within(const struct model *model, struct path *path, int member)
{
    if (member != path->at)
        add_link(path, port_at(model, path, sim_local_slot(model->fly, path->at, member)),
                 overdraft_to(model, path, member));
    path->at = member;
}

static void go_by_any_switch(const struct model *model, struct path *path, int member)
{
    path->scatterer = switch_of(model, path->group, path->at);
    path->gatherer = switch_of(model, path->group, path->at = member);
}

/* From the switch that has the cable. */
SL_INLINE void cross(const struct model *model, struct path *path, int cable)
{
    const struct sim_dragonfly *fly = model->fly;
    int port = port_at(model, path, sim_first_global_slot(fly) + cable - path->at * fly->h);
    add_link(path, port, model->link_bytes[port] - model->released_bytes);
    path->group = sim_group_across(fly, path->group, cable);
    path->at = sim_cable_back(fly, cable) / fly->h;
}

static bool has_arrived(const struct path *path, const struct pair *pair)
{
    return path->group == pair->to_group && path->at == pair->to;
}

SL_INLINE void finish(const struct model *model, const struct pair *pair, bool scatters,
                      struct path *path)
{
    bool is_there = path->group == pair->to_group;
    int cable = sim_cable_between(model->fly, path->group, pair->to_group);
    int next = is_there ? pair->to : cable / model->fly->h;
    if (scatters && model->guide->spares_hops && !is_there)
        scatters = next != path->at && overdraft_to(model, path, next) > 0;
    if (scatters && !has_arrived(path, pair))
        go_by_any_switch(model, path, next);
    go_within(model, path, next);
    if (!is_there) {
        cross(model, path, cable);
        go_within(model, path, pair->to);
    }
}

static struct path start_of(const struct pair *pair)
{
    return (struct path){pair->group, pair->from, .scatterer = -1, .gatherer = -1, .fading = 1};
}

static struct path next_detour(const struct model *model, struct pair *pair)
{
    enum sim_shape shape = model->guide->shape;
    struct path path = start_of(pair);
    if (model->guide->stays_near && pair->group == pair->to_group) {
        go_by_any_switch(model, &path, pair->to);
        return path;
    }
    int cable = pair->turn + (shape & SIM_LG ? 0 : pair->from * model->fly->h);
    pair->turn += model->stride;
    pair->turn -= pair->turn >= model->turn_count ? model->turn_count : 0;
    go_within(model, &path, cable / model->fly->h);
    if (!has_arrived(&path, pair)) {
        cross(model, &path, cable);
        finish(model, pair, shape & SIM_GL, &path);
    }
    return path;
}

static int hops_of(const struct path *path)
{
    return path->length + 2 * (path->scatterer >= 0);
}

/* As UGAL weighs a path. */
static double cost_of(const struct model *model, const struct path *path)
{
    return model->backlogs[path->ports[0]] * hops_of(path);
}

static void feel(struct model *model, const struct path *path)
{
    double *backlog = &model->backlogs[path->ports[0]];
    *backlog += FEELING_GAIN * (path->backlog - *backlog);
}

static struct path choose_path(struct model *model, struct pair *pair)
{
    struct path minimal = start_of(pair);
    finish(model, pair, false, &minimal);
    double cost = cost_of(model, &minimal) - model->threshold_bytes;
    feel(model, &minimal);
    if (cost <= 0)
        return minimal;
    struct path detour = next_detour(model, pair);
    if (detour.length > 0 && detour.ports[0] == minimal.ports[0])
        detour = next_detour(model, pair);
    /* A detour within the group has no one port. */
    if (detour.length == 0)
        return detour;
    if (cost_of(model, &detour) >= cost)
        return minimal;
    feel(model, &detour);
    return detour;
}

static void take(struct model *model, const struct path *path, double bytes)
{
    for (int i = 0; i < path->length; i++)
        model->link_bytes[path->ports[i]] += bytes;
    if (path->scatterer >= 0) {
        model->scattered[path->scatterer] += bytes / model->fly->a;
        model->gathered[path->gatherer] += bytes / model->fly->a;
    }
}

static void add_random_hops(const struct model *model)
{
    int a = model->fly->a;
    for (int from = 0; from < sim_switch_count(model->fly); from++)
        for (int member = from % a, to = 0; to < a; to++)
            if (to != member)
                model->link_bytes[model->first_ports[from] +
                                  sim_local_slot(model->fly, member, to)] +=
                    model->scattered[from] + model->gathered[from - member + to];
}

/* Whole cycles of the cables, where it can, so that every pair uses them all alike. */
static int count_rounds(const struct model *model, const struct sim_demand *pairs)
{
    const struct sim_dragonfly *fly = model->fly;
    bool *sends = SIM_ZEROED(bool, sim_switch_count(fly));
    double ports = 0;
    for (int i = 0; i < pairs->transfer_count; i++) {
        int from = pairs->transfers[i].from / fly->p;
        ports += sends[from] ? 0 : fly->a - 1 + fly->h;
        sends[from] = true;
    }
    free(sends);
    int rounds = (int)ceil(INSTALMENTS_OF_A_PORT * ports / pairs->transfer_count);
    int cycles = (rounds + model->turn_count / 2) / model->turn_count;
    return cycles ? cycles * model->turn_count : rounds;
}

/* In random order, so that all parts of the network fill at the same pace. A pair's turns begin
 * where those of its switch's last pair will end. */
static struct pair *list_pairs(const struct model *model, const struct sim_flow_task *task,
                               int rounds)
{
    const struct sim_dragonfly *fly = model->fly;
    struct pair *pairs = SIM_ZEROED(struct pair, task->pairs.transfer_count);
    int64_t *turns_taken = SIM_ZEROED(int64_t, sim_switch_count(fly));
    uint64_t random = sim_hash(task->routing->seed, 2);
    for (int i = 0; i < task->pairs.transfer_count; i++) {
        struct sim_transfer transfer = task->pairs.transfers[i];
        int from = transfer.from / fly->p, to = transfer.to / fly->p;
        int turn = (int)((from + turns_taken[from]) * model->stride % model->turn_count);
        turns_taken[from] += rounds + (rounds % model->turn_count == 0);
        int place = sim_random_below(&random, i + 1);
        pairs[i] = pairs[place];
        pairs[place] = (struct pair){from / fly->a, from % fly->a, to / fly->a,
                                     to % fly->a,   turn,          transfer.bytes / rounds};
    }
    free(turns_taken);
    return pairs;
}

/* Time passes as the busiest node needs it to, and also while full buffers hold up the senders. */
static void route_in_rounds(struct model *model, const struct sim_flow_task *task, int *most_hops)
{
    size_t rounds = (size_t)count_rounds(model, &task->pairs);
    size_t count = (size_t)task->pairs.transfer_count, done = 0;
    struct pair *pairs = list_pairs(model, task, (int)rounds);
    double step_bytes = task->node_bytes / (double)(rounds * count), part = 1 / (double)count;
    for (size_t round = 0; round < rounds; round++) {
        for (struct pair *pair = pairs; pair < pairs + count; pair++) {
            sim_count_progress(task->show_progress, done++, rounds * count);
            struct path path =
                model->backlogs ? choose_path(model, pair) : next_detour(model, pair);
            take(model, &path, pair->bytes);
            model->released_bytes +=
                step_bytes + part * SL_MAX(path.overdraft - BUFFERS * task->node_bytes, 0);
            *most_hops = SL_MAX(*most_hops, hops_of(&path));
        }
    }
    free(pairs);
}

void sim_detour_over_dragonfly(const struct sim_flow_task *task, struct sim_flow_loads *loads)
{
    const struct sim_fly_routing *routing = (const struct sim_fly_routing *)task->routing;
    const struct sim_dragonfly *fly = (const struct sim_dragonfly *)task->routing->topology;
    struct model model = {
        .fly = fly,
        .guide = routing->guide,
        .first_ports = fly->topology.first_port + fly->topology.node_count,
        .link_bytes = loads->link_bytes,
        .scattered = SIM_ZEROED(double, sim_switch_count(fly)),
        .gathered = SIM_ZEROED(double, sim_switch_count(fly)),
        .turn_count = fly->h * (routing->guide->shape & SIM_LG ? fly->a : 1),
        .backlogs = routing->prefers ? SIM_ZEROED(double, fly->topology.port_count) : NULL,
        .threshold_bytes = THRESHOLD * task->node_bytes};
    model.stride = sim_stride_through(model.turn_count);
    route_in_rounds(&model, task, &loads->most_hops);
    add_random_hops(&model);
    free(model.backlogs);
    free(model.scattered);
    free(model.gathered);
}
