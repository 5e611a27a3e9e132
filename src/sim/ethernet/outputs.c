#include "sim/ethernet/outputs.h"

#include "base/memory.h"
#include "policy/drr.h"
#include "sim/engine/port.h"

#include <stdlib.h>

enum { CELL_BYTES = 256, MOST_SHARE = 1000 };
enum unit { BYTES, CELLS, FRAMES };

struct outputs {
    struct sim_arbiter arbiter;
    int priority_count, unit;
    /* NULL for strict priorities. By port, and the second then by priority. */
    struct sl_drr *rounds;
    struct sl_drr_queue *classes;
    uint8_t last_queues[][SIM_MOST_PRIORITIES]; /* By port. */
};

static const struct sim_packet *first_of(const struct sim_network *network, int port, int queue)
{
    return sim_packet(network, sim_queue(network, port, queue)->packets.first);
}

static int32_t cost_of(const struct outputs *outputs, int32_t bytes)
{
    if (outputs->unit == CELLS)
        return (bytes + CELL_BYTES - 1) / CELL_BYTES;
    return outputs->unit == FRAMES ? 1 : bytes;
}

static int take_turns(struct outputs *outputs, int port, int priority, uint32_t queues)
{
    uint8_t *last = &outputs->last_queues[port][priority];
    uint32_t later = queues & ~1U << *last;
    return *last = (uint8_t)__builtin_ctz(later ? later : queues);
}

static int pick_by_deficit(struct outputs *outputs, const struct sim_network *network, int port,
                           const uint32_t *queues)
{
    struct sl_drr *round = &outputs->rounds[port];
    struct sl_drr_queue *classes = &outputs->classes[port * outputs->priority_count];
    for (int priority = 1; priority < outputs->priority_count; priority++)
        (queues[priority] ? sl_drr_wake : sl_drr_rest)(round, &classes[priority]);
    int priority = (int)(sl_drr_next(round) - classes);
    int queue = take_turns(outputs, port, priority, queues[priority]);
    int32_t bytes = first_of(network, port, queue)->bytes;
    sl_drr_charge(&classes[priority], cost_of(outputs, bytes), bytes);
    return queue;
}

static int pick(struct sim_arbiter *arbiter, struct sim_network *network, int port, uint32_t ready)
{
    struct outputs *outputs = (struct outputs *)arbiter;
    uint32_t queues[SIM_MOST_PRIORITIES] = {0};
    int first = SIM_MOST_PRIORITIES - 1;
    for (; ready; ready &= ready - 1) {
        int priority = first_of(network, port, __builtin_ctz(ready))->priority;
        queues[priority] |= ready & -ready;
        first = SL_MIN(first, priority);
    }
    return first > 0 && outputs->rounds ? pick_by_deficit(outputs, network, port, queues)
                                        : take_turns(outputs, port, first, queues[first]);
}

static void add_rounds(struct outputs *outputs, struct sim_spec *spec,
                       const struct sim_setup *setup, bool is_adaptive)
{
    int shares[SIM_MOST_PRIORITIES] = {0}, count = outputs->priority_count;
    int given = sim_spec_sizes(spec, "shares", shares + 1, SIM_MOST_PRIORITIES - 1);
    sim_spec_word(spec, "counts", (const char *const[]){"bytes", "cells", "frames", NULL},
                  &outputs->unit);
    for (int priority = 1; priority < count; priority++) {
        if (!given)
            shares[priority] = 1;
        else if (spec->status == SL_OK && (given != count - 1 || shares[priority] > MOST_SHARE))
            spec->status = sl_fail(SL_ERR_ARG,
                                   "%s needs a share from 1 to %d for each level of --priorities, "
                                   "which has %d",
                                   spec->name, MOST_SHARE, count - 1);
    }
    if (spec->status != SL_OK)
        return;
    int ports = setup->topology->port_count, longest = setup->switches.packet_bytes;
    outputs->rounds = sl_alloc_zeroed((size_t)ports, sizeof *outputs->rounds);
    outputs->classes = sl_alloc_zeroed((size_t)ports * count, sizeof *outputs->classes);
    for (int i = 0; i < ports * count; i++) {
        outputs->rounds[i / count].adaptive = is_adaptive;
        outputs->classes[i].weight =
            shares[i % count] * (is_adaptive ? longest : cost_of(outputs, longest));
    }
}

static const struct discipline {
    const char *name;
    bool has_rounds, is_adaptive;
} DISCIPLINES[] = {{"strict", false, false}, {"drr", true, false}, {"drr-awc", true, true}};

sl_status sim_outputs_make(const char *text, const struct sim_setup *setup,
                           struct sim_arbiter **out)
{
    struct outputs *outputs = sl_alloc_zeroed(
        1, sizeof *outputs + (size_t)setup->topology->port_count * sizeof *outputs->last_queues);
    outputs->arbiter.pick = pick;
    outputs->priority_count = setup->switches.priority_count;
    *out = &outputs->arbiter;

    struct sim_spec spec;
    sim_spec_open(&spec, text);
    const struct discipline *discipline = SIM_FIND_ROW("kind of output", spec.name, DISCIPLINES);
    if (discipline && discipline->has_rounds)
        add_rounds(outputs, &spec, setup, discipline->is_adaptive);
    sl_status status = discipline ? sim_spec_check(&spec) : SL_ERR_ARG;
    sim_spec_close(&spec);
    return status;
}

void sim_outputs_free(struct sim_arbiter *arbiter)
{
    struct outputs *outputs = (struct outputs *)arbiter;
    if (!outputs)
        return;
    free(outputs->rounds);
    free(outputs->classes);
    free(outputs);
}
