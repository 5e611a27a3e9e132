/* What the ranks do. An operation whose needs are met becomes a task, as does each step of a
 * collective, and a task waits for a time, a letter, or its steps.
 *
 * Messages follow mpi/p2p/protocol.h: a short one goes at once, and a long one is offered, accepted
 * when a receive matches it, and then sent. Answers take no CPU, as with an agent. */
#include "sim/replay/player.h"

#include "mpi/p2p/protocol.h"

#include <math.h>

/* A collective keeps so many steps at a time, and writes its schedule again for the next. */
enum { KEPT_STEPS = 512 };
enum { SEND_GAP = SIM_AGENT_CPU + 1 }; /* As if it were another CPU. */

/* An answer has the task that it is for in its tag. An OFFER and an ACCEPT name their own in
 * `bytes`, and an ACCESS in its tag, with what it fetches in its context. */
enum letter_kind { EAGER, OFFER, ACCEPT, ACCESS, DATA, REPLY };

struct step {
    int64_t bytes;
    int peer;
    enum sl_action action;
};

struct task;
typedef void stage(struct sim_player *player, struct sim_network *network, struct task *task);

struct task {
    struct sl_object object;
    int rank;
    uint32_t number; /* Of its operation, unless it is a step. */
    struct sim_op op;
    struct task *collective; /* That it is a step of. */
    stage *next;
    union {
        struct sl_link due;
        struct sim_posted posted;
    };

    /* A collective's. */
    struct step *steps;
    uint32_t next_step, step_count, open_steps;
};

static stage finish, take_steps;

static void go_on(struct sim_player *player, struct sim_network *network, struct task *task,
                  int64_t at_ps, stage *next)
{
    task->next = next;
    if (at_ps > sim_now(network))
        sim_set_timer(network, at_ps, task->object.index);
    else
        sl_list_append(&player->due, &task->due);
}

static void run_due(struct sim_player *player, struct sim_network *network)
{
    while (player->due.first) {
        struct task *task = SL_CONTAINER_OF(player->due.first, struct task, due);
        sl_list_remove_first(&player->due);
        task->next(player, network, task);
    }
}

/* ---- The host's time. ---- */

static int64_t *free_from(struct sim_player *player, int rank, uint32_t cpu)
{
    return &sim_map_enter(&player->free_from, sim_key_of(rank, cpu, 0, 0))->number;
}

/* Returns when the CPU will begin. */
static int64_t book_cpu(struct sim_player *player, const struct task *task, int64_t from_ps,
                        int64_t ps)
{
    int64_t *free_ps = free_from(player, task->rank, task->op.cpu);
    int64_t start_ps = SL_MIN(SL_MAX(*free_ps, from_ps), SIM_NEVER / 2);
    *free_ps = start_ps + ps;
    return start_ps;
}

/* The part that does not grow with the size. What does is the network's. */
static int64_t cost_ps(const struct sl_model *model, enum sl_cost cost, int64_t bytes)
{
    if (model->range_count == 0)
        return 0;
    const struct sl_loggp *loggp = &sl_model_range_of(model, bytes)->loggp;
    double ns = cost == SL_COST_SEND      ? loggp->send_ns
                : cost == SL_COST_RECEIVE ? loggp->receive_ns
                                          : loggp->gap_ns;
    return (int64_t)fmin(ns * SIM_NS, SIM_MOST_COMPUTING_PS);
}

/* ---- Operations. ---- */

static void begin(struct sim_player *player, struct sim_network *network, struct task *task);

static struct task *new_task(struct sim_player *player, int rank, struct sim_op op)
{
    struct task *task = sl_table_new(&player->tasks);
    *task = (struct task){.object = task->object, .rank = rank, .op = op};
    return task;
}

static void start_op(struct sim_player *player, struct sim_network *network, int rank,
                     uint32_t number)
{
    struct task *task = new_task(player, rank, player->choices.trace->ops.items[number]);
    task->number = number;
    if (task->op.kind == SIM_COMPUTE && task->op.cpu == 0)
        player->counts[rank].computing_ps += task->op.ps;
    begin(player, network, task);
}

static void meet_needs(struct sim_player *player, struct sim_network *network,
                       const struct task *task, bool has_ended)
{
    if (task->collective)
        return;
    const struct sim_trace *trace = player->choices.trace;
    struct sim_span edges = sim_edges_of(trace, task->number);
    for (uint32_t i = 0; i < edges.count; i++) {
        struct sim_edge edge = trace->edges.items[edges.first + i];
        if (edge.needs_end == has_ended && --player->needs[edge.to] == 0)
            start_op(player, network, task->rank, edge.to);
    }
}

static void finish(struct sim_player *player, struct sim_network *network, struct task *task)
{
    if (!task->collective) {
        player->needs[task->number] = SIM_OP_OVER;
        player->finished_ops++;
        player->counts[task->rank].end_ps = sim_now(network);
        meet_needs(player, network, task, true);
    } else if (--task->collective->open_steps == 0) {
        go_on(player, network, task->collective, 0, take_steps);
    }
    free(task->steps);
    sl_table_delete(&player->tasks, task);
}

static void compute(struct sim_player *player, struct sim_network *network, struct task *task)
{
    meet_needs(player, network, task, false);
    go_on(player, network, task, sim_now(network) + task->op.ps, finish);
}

/* ---- Messages. ---- */

static bool goes_eagerly(const struct sim_player *player, const struct task *task)
{
    if (task->op.mode != SIM_STANDARD)
        return task->op.mode == SIM_BUFFERED;
    if (player->choices.eager_bytes)
        return task->op.bytes <= player->choices.eager_bytes;
    return task->op.bytes <= (task->collective ? SL_LONG_EAGER_BYTES : SL_EAGER_BYTES);
}

static struct sim_envelope envelope_of(const struct task *task, enum letter_kind kind)
{
    return (struct sim_envelope){
        .from = task->rank,
        .to = task->op.peer,
        .bytes = kind == OFFER || kind == ACCEPT ? task->object.index : task->op.bytes,
        .has_body = kind != OFFER && kind != ACCEPT,
        .is_ordered = !task->collective,
        .kind = kind,
        .context = task->op.context,
        .tag = kind == ACCESS ? task->object.index : (uint32_t)task->op.tag};
}

static void send_message(struct sim_player *player, struct sim_network *network, struct task *task)
{
    enum letter_kind kind = task->op.kind == SIM_ACCESS  ? ACCESS
                            : goes_eagerly(player, task) ? EAGER
                                                         : OFFER;
    player->counts[task->rank].messages++;
    player->counts[task->rank].bytes +=
        task->op.bytes + (kind == ACCESS ? task->op.fetched_bytes : 0);
    sim_courier_send(&player->courier, network, envelope_of(task, kind), NULL);
    meet_needs(player, network, task, false);
    if (kind == EAGER)
        finish(player, network, task);
}

static void take_message(struct sim_player *player, struct sim_network *network, struct task *task,
                         const struct sim_envelope *message)
{
    if (message->kind == OFFER) {
        struct sim_envelope answer = envelope_of(task, ACCEPT);
        answer.to = message->from;
        answer.tag = (uint32_t)message->bytes;
        sim_courier_send(&player->courier, network, answer, NULL);
        return;
    }
    int64_t ps = cost_ps(&player->model, SL_COST_RECEIVE, message->bytes);
    go_on(player, network, task, ps ? book_cpu(player, task, sim_now(network), ps) + ps : 0,
          finish);
}

static void post_receive(struct sim_player *player, struct sim_network *network, struct task *task)
{
    struct sim_envelope message = {.from = task->op.peer,
                                   .to = task->rank,
                                   .context = task->op.context,
                                   .tag = (uint32_t)task->op.tag};
    if (sim_match_receive(&player->matching, &task->posted, &message))
        take_message(player, network, task, &message);
    meet_needs(player, network, task, false);
}

static void on_arrival(struct sim_courier *courier, struct sim_network *network,
                       const struct sim_envelope *letter)
{
    struct sim_player *player = SL_CONTAINER_OF(courier, struct sim_player, courier);
    if (letter->kind == EAGER || letter->kind == OFFER) {
        struct sim_posted *posted = sim_match_message(&player->matching, letter);
        if (posted)
            take_message(player, network, SL_CONTAINER_OF(posted, struct task, posted), letter);
    } else if (letter->kind == ACCESS) {
        sim_courier_send(courier, network,
                         (struct sim_envelope){.from = letter->to,
                                               .to = letter->from,
                                               .bytes = letter->context,
                                               .has_body = letter->context > 0,
                                               .kind = REPLY,
                                               .tag = letter->tag},
                         NULL);
    } else if (letter->kind == ACCEPT) {
        struct task *task = sl_table_find(&player->tasks, letter->tag);
        struct sim_envelope data = envelope_of(task, DATA);
        data.tag = (uint32_t)letter->bytes;
        sim_courier_send(courier, network, data, task);
    } else {
        take_message(player, network, sl_table_find(&player->tasks, letter->tag), letter);
    }
}

static void on_gone(struct sim_courier *courier, struct sim_network *network, void *task)
{
    go_on(SL_CONTAINER_OF(courier, struct sim_player, courier), network, task, 0, finish);
}

/* ---- Collectives. ---- */

/* Keeps the steps from the next one on. */
static void write_steps(struct sim_player *player, struct task *task)
{
    struct sl_schedule schedule;
    sim_schedule_write(&player->schedules, &player->choices.trace->parts.items[task->op.part],
                       &schedule);
    task->step_count = (uint32_t)schedule.step_count;
    size_t count = SL_MIN(KEPT_STEPS, task->step_count - task->next_step);
    task->steps = sl_resize(task->steps, count + 1, sizeof *task->steps);
    for (size_t i = 0; i < count; i++) {
        const struct sl_step *step = &schedule.steps[task->next_step + i];
        bool is_transfer = step->action == SL_STEP_SEND || step->action == SL_STEP_RECEIVE;
        bool has_bytes = step->action != SL_STEP_WAIT && step->action != SL_STEP_RECEIVE;
        task->steps[i] = (struct step){has_bytes ? sl_data_bytes(step->from) : 0,
                                       is_transfer ? step->peer : 0, step->action};
    }
    sl_schedule_destroy(&schedule);
}

static void start_step(struct sim_player *player, struct sim_network *network,
                       struct task *collective, struct step step)
{
    const struct sim_part *part = &player->choices.trace->parts.items[collective->op.part];
    struct sim_op op = {.kind = step.action == SL_STEP_SEND ? SIM_SEND : SIM_RECEIVE,
                        .bytes = step.bytes,
                        .peer = step.peer,
                        .tag = (int32_t)part->ordinal,
                        .context = part->context,
                        .cpu = collective->op.cpu};
    if (step.action == SL_STEP_COPY || step.action == SL_STEP_REDUCE) {
        op.kind = SIM_COMPUTE;
        op.ps = (int64_t)((double)step.bytes * player->courier.local_ps_per_byte);
    }
    struct task *task = new_task(player, collective->rank, op);
    task->collective = collective;
    collective->open_steps++;
    begin(player, network, task);
}

static void take_steps(struct sim_player *player, struct sim_network *network, struct task *task)
{
    while (task->next_step < task->step_count) {
        struct step step = task->steps[task->next_step++ % KEPT_STEPS];
        if (task->next_step % KEPT_STEPS == 0)
            write_steps(player, task);
        if (step.action != SL_STEP_WAIT)
            start_step(player, network, task, step);
        else if (task->open_steps)
            return;
    }
    if (!task->open_steps)
        finish(player, network, task);
}

static void join_collective(struct sim_player *player, struct sim_network *network,
                            struct task *task)
{
    write_steps(player, task);
    meet_needs(player, network, task, false);
    take_steps(player, network, task);
}

/* ---- The workload. ---- */

static void begin(struct sim_player *player, struct sim_network *network, struct task *task)
{
    const struct sim_op *op = &task->op;
    int64_t now_ps = sim_now(network);
    if (op->kind == SIM_COMPUTE) {
        go_on(player, network, task, book_cpu(player, task, now_ps, op->ps), compute);
    } else if (op->kind == SIM_SEND || op->kind == SIM_ACCESS) {
        int64_t ps = cost_ps(&player->model, SL_COST_SEND, op->bytes);
        int64_t gap_ps = cost_ps(&player->model, SL_COST_GAP, op->bytes);
        int64_t from_ps =
            gap_ps ? SL_MAX(now_ps, *free_from(player, task->rank, SEND_GAP)) : now_ps;
        int64_t start_ps = book_cpu(player, task, from_ps, ps);
        if (gap_ps)
            *free_from(player, task->rank, SEND_GAP) = start_ps + gap_ps;
        go_on(player, network, task, start_ps + ps, send_message);
    } else {
        go_on(player, network, task, book_cpu(player, task, now_ps, 0),
              op->kind == SIM_RECEIVE ? post_receive : join_collective);
    }
}

static void start(struct sim_workload *workload, struct sim_network *network, int node)
{
    struct sim_player *player = (struct sim_player *)workload;
    for (int rank = player->first_ranks[node]; rank >= 0; rank = player->next_ranks[rank]) {
        struct sim_span ops = player->choices.trace->rank_ops[rank];
        player->is_played[rank] = true;
        player->played_ops += ops.count;
        for (uint32_t op = ops.first; op < ops.first + ops.count; op++)
            if (player->needs[op] == 0)
                start_op(player, network, rank, op);
    }
    run_due(player, network);
}

static void on_timer(struct sim_workload *workload, struct sim_network *network, SL_UNUSED int node,
                     uint32_t token)
{
    struct sim_player *player = (struct sim_player *)workload;
    if (token & SIM_COURIER_TOKEN) {
        sim_courier_on_timer(&player->courier, network, token);
    } else {
        struct task *task = sl_table_find(&player->tasks, token);
        task->next(player, network, task);
    }
    run_due(player, network);
}

static void on_sent(struct sim_workload *workload, struct sim_network *network, int node,
                    const struct sim_packet *packet)
{
    sim_courier_on_sent(&((struct sim_player *)workload)->courier, network, node, packet);
}

static void on_delivery(struct sim_workload *workload, struct sim_network *network,
                        SL_UNUSED int node, const struct sim_packet *packet)
{
    struct sim_player *player = (struct sim_player *)workload;
    sim_courier_on_delivery(&player->courier, network, packet);
    run_due(player, network);
}

static void list_ranks(struct sim_player *player, int node_count)
{
    int rank_count = player->choices.trace->rank_count;
    player->first_ranks = sl_alloc_zeroed((size_t)node_count + (size_t)rank_count, sizeof(int));
    player->next_ranks = player->first_ranks + node_count;
    for (int node = 0; node < node_count; node++)
        player->first_ranks[node] = -1;
    for (int rank = rank_count; rank-- > 0;) {
        player->next_ranks[rank] = player->first_ranks[player->choices.nodes[rank]];
        player->first_ranks[player->choices.nodes[rank]] = rank;
    }
}

void sim_player_open(struct sim_player *player, const struct sim_topology *topology)
{
    const struct sim_replay_choices *choices = &player->choices;
    const struct sim_trace *trace = choices->trace;
    player->workload.start = start;
    player->workload.on_timer = on_timer;
    player->workload.on_sent = on_sent;
    player->workload.on_delivery = on_delivery;
    list_ranks(player, topology->node_count);
    player->needs = sl_alloc_zeroed(trace->ops.count + 1, sizeof *player->needs);
    for (size_t i = 0; i < trace->edges.count; i++)
        player->needs[trace->edges.items[i].to]++;
    player->counts = sl_alloc_zeroed((size_t)trace->rank_count, sizeof *player->counts);
    player->is_played = sl_alloc_zeroed((size_t)trace->rank_count, sizeof *player->is_played);
    player->tasks = (struct sl_table)SL_TABLE("operations", struct task, NULL, 0);
    player->schedules = sim_schedules_open(trace, choices->nodes);
    player->matching = sim_matching_open(trace->has_wildcards);
    player->courier =
        (struct sim_courier){.topology = topology,
                             .nodes = choices->nodes,
                             .uses_tcp = choices->transport == SIM_TCP,
                             .local_latency_ps = choices->local_latency_ps,
                             .local_ps_per_byte = sim_ps_per_byte(choices->local_gbps),
                             .on_arrival = on_arrival,
                             .on_gone = on_gone};
    sim_courier_open(&player->courier, trace->rank_count);
}

void sim_player_close(struct sim_player *player)
{
    for (struct task *task = NULL; (task = sl_table_next(&player->tasks, task));)
        free(task->steps);
    sim_table_clear(&player->tasks);
    sim_courier_close(&player->courier);
    sim_matching_close(&player->matching);
    sim_schedules_close(&player->schedules);
    sim_map_clear(&player->free_from);
    free(player->is_played);
    free(player->counts);
    free(player->needs);
    free(player->first_ranks);
}
