#include "sim/rlcc/arena.h"

#include "base/memory.h"
#include "policy/trees.h"
#include "sim/base/random.h"
#include "sim/rlcc/perceptron.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    PACKET_BYTES = 4096,
    SENDERS = 16,
    PEERS = 4,
    SHORT_FLOWS_AT_ONCE = 4,
    SHORT_FLOW_BYTES = 256 * 1024,
    SETTLING_PACKETS = 100,
};
/* From the full rate, behind a full buffer, a flow needs dozens of round trips of 0.3 ms. */
#define SLOWING_PS (40 * SIM_MS)

struct sim_bout sim_settled_bout(enum sim_bout_kind kind, int flow_count)
{
    double round_ps = flow_count * sim_ps_per_byte(SIM_ARENA_GBPS) * PACKET_BYTES;
    int64_t ps = SLOWING_PS + (int64_t)(SETTLING_PACKETS * round_ps);
    return (struct sim_bout){kind, flow_count, ps, ps / 2};
}

double sim_bout_capacity_gbps(struct sim_bout bout)
{
    return SIM_ARENA_GBPS * (bout.kind == SIM_ALL_TO_ALL ? PEERS : 1);
}

static struct sim_flow flow_of(struct sim_bout bout, int number, uint64_t *random)
{
    struct sim_flow flow = {.source = 1 + number % SENDERS,
                            .start_ps = (int64_t)(10 * SIM_US * sim_random_fraction(random))};
    if (bout.kind == SIM_ALL_TO_ALL) {
        flow.source = number % PEERS;
        flow.destination = (flow.source + 1 + number / PEERS % (PEERS - 1)) % PEERS;
    } else if (bout.kind == SIM_INTERRUPTED && number > 0) {
        int waves = (bout.flow_count - 2) / SHORT_FLOWS_AT_ONCE + 1;
        flow.source = 2 + number % SHORT_FLOWS_AT_ONCE;
        flow.bytes = SHORT_FLOW_BYTES;
        flow.start_ps +=
            bout.warm_ps + (number - 1) / SHORT_FLOWS_AT_ONCE * bout.duration_ps / waves;
    }
    return flow;
}

sl_status sim_bout_run(struct sim_trial *trial, struct sim_venue venue, int seed,
                       struct sim_bout bout, const struct sim_controller *controller)
{
    struct sim_flow *flows = sl_alloc_zeroed((size_t)bout.flow_count, sizeof *flows);
    uint64_t random = sim_hash((uint64_t)seed, 3);
    for (int i = 0; i < bout.flow_count; i++)
        flows[i] = flow_of(bout, i, &random);
    sl_status status = sim_trial_run_script(
        trial, venue, (struct sim_flow_script){flows, bout.flow_count, controller},
        sl_format("--topology switch:%d --rate %d --latency 2us --packet %d --links lossy "
                  "--buffer 4M %s --seed %d --warm-up %" PRId64 "ps --duration %" PRId64 "ps",
                  SENDERS + 1, SIM_ARENA_GBPS, PACKET_BYTES,
                  controller->base == SL_DCTCP ? "--marking ecn:min=64K" : "", seed, bout.warm_ps,
                  bout.duration_ps));
    free(flows);
    return status;
}

static void agent_on_ack(const struct sim_controller *controller, struct sim_control *control,
                         const struct sim_news *news)
{
    const struct sim_agent *agent = (const struct sim_agent *)controller;
    control->congestion.rtt_ns = news->feedback.rtt_ns;
    if (sl_rlcc_observe(&control->congestion, &control->path, news->feedback.rtt_ns, news->now_ns))
        sl_rlcc_act(&control->congestion, &control->path, agent->decide(agent->model, control));
}

struct sim_agent sim_agent_make(const char *name, int32_t (*decide)(void *, struct sim_control *),
                                void *model)
{
    return (struct sim_agent){{name, "none", SL_RLCC, .on_ack = agent_on_ack}, decide, model};
}

int32_t sim_decide_by_perceptron(void *perceptron, struct sim_control *control)
{
    return (int32_t)lround(SL_RLCC_ONE *
                           sim_perceptron_output(perceptron, control->congestion.rlcc.features));
}

int32_t sim_decide_by_trees(void *trees, struct sim_control *control)
{
    return sl_trees_decide(trees, control->congestion.rlcc.features);
}
