/* Credits that need not wait for their turn.
 *
 * If a lane cannot run short within a window, it does not matter when in that window more credit
 * comes. Most credits are therefore taken at its start, unsorted. Only a port's backlog would show
 * that, so each port's early credits are chained, and it counts those that are not yet due as owed.
 */
#include "sim/engine/device.h"

/* Whether a credit is early is too hard to predict, so this has no branch. In the pile, each is
 * left with the bytes that were taken, and with the index of its port's one before in place of its
 * device. */
void sim_take_early_credits(struct sim_network *network)
{
    struct sim_event *credits = network->open_piles[SIM_CREDITS].events;
    size_t count = sim_pile_count(&network->open_piles[SIM_CREDITS]);
    struct sim_pile *ordered = &network->open_piles[SIM_ORDERED];
    const int *first_port = network->setup.topology->first_port;
    int64_t first_number = network->first_credit_number;
    sim_pile_reserve(ordered, count);
    struct sim_event *later = ordered->cursor.end;
    for (size_t i = 0; i < count; i++) {
        struct sim_event event = credits[i];
        struct sim_port *output = sim_port_at(
            network, first_port[event.device] + sim_slot_at(event, sim_time_of(network, event)));
        struct sim_lane *lane = &output->channels[(uint8_t)event.key].lane;
        bool is_early = lane->credit_bytes >= output->ample_bytes;
        int32_t bytes = (int32_t)event.value & -(int32_t)is_early;
        lane->credit_bytes += bytes;
        output->owed_bytes -= bytes;
        output->early_bytes =
            bytes + (output->early_bytes & -(int32_t)(output->last_credit_number >= first_number));
        credits[i].value = (uint32_t)bytes;
        credits[i].device = (int32_t)SL_MAX(output->last_credit_number - first_number, -1);
        output->last_credit_number = first_number + (int64_t)i;
        *later = event;
        later += !is_early;
    }
    ordered->cursor.end = later;
}

static int64_t not_yet_due(const struct sim_network *network, const struct sim_port *output)
{
    const struct sim_event *credits = network->open_piles[SIM_CREDITS].events;
    int64_t bytes = 0;
    for (int64_t i = output->last_credit_number - network->first_credit_number; i >= 0;
         i = credits[i].device)
        bytes += credits[i].value & -(uint32_t)(credits[i].key > network->now_key);
    return bytes;
}

SL_HOT int64_t sim_port_backlog(const struct sim_network *network, int port)
{
    const struct sim_port *output = sim_port_at(network, port);
    int64_t beyond_bytes = output->owed_bytes - output->pipe_bytes;
    if (output->early_bytes && beyond_bytes + output->early_bytes > 0)
        beyond_bytes += not_yet_due(network, output);
    return output->queued_bytes + SL_MAX(0, beyond_bytes);
}
