/* The sending end of a flow.
 *
 * Each packet gets a new number, and an acknowledgement of its own. Nobody reads the data, so
 * selective repeat is only a matter of counting a lost packet's bytes as unsent again. A flow has
 * at most one packet in its node's queue, so a node's flows take turns, and a flow that is paused
 * holds up no other. A round trip is timed from when the packet leaves. */
#include "base/clock.h"
#include "base/memory.h"
#include "sim/base/random.h"
#include "sim/ethernet/marking.h"
#include "sim/flow_workload/state.h"

#include <stdlib.h>

enum {
    LARGEST_WINDOW_BYTES = 1 << 30,
    LARGEST_WINDOW_PIPES = 8,
    MVCM_RADIX = 4,
    MVCM_MOST_SLOTS = 64,
    TIMEOUT_RTTS = 3,
    MOST_DOUBLINGS = 6,
};
#define WINDOW_PACING_GAIN 1.25

struct flight {
    int64_t left_ps;
    int32_t bytes; /* 0 once it is acknowledged or lost. */
};

struct sim_sender {
    struct sim_flows *flows;
    struct sim_connection *connection;
    struct sim_flow_counts *counts;
    struct sim_control control;

    int64_t unsent_bytes, flight_bytes, acked_bytes;
    int64_t born_ps;   /* Of the next packet, in a flow that has a load. */
    int64_t queued_ps; /* Of the last, which had so many bytes: */
    int32_t queued_bytes;
    bool is_queued;
    int64_t alarms_ps[SIM_START_ALARM];

    /* The packets from `oldest` up to `next`, in a ring whose room is a power of two. */
    struct flight *flights;
    uint32_t oldest, next, room;

    int64_t newest_left_ps, rtt_ps; /* Of the latest packet that is known to have arrived. */
    int64_t reorder_ps, least_timeout_ps;
    int doublings;
};

static struct flight *flight_of(const struct sim_sender *sender, uint32_t number)
{
    return &sender->flights[number & (sender->room - 1)];
}

static void add_flight(struct sim_sender *sender, int32_t bytes)
{
    if (sender->next - sender->oldest == sender->room) {
        uint32_t room = SL_MAX(2 * sender->room, 2);
        struct flight *flights = sl_alloc_zeroed(room, sizeof *flights);
        for (uint32_t number = sender->oldest; number != sender->next; number++)
            flights[number & (room - 1)] = *flight_of(sender, number);
        free(sender->flights);
        sender->flights = flights;
        sender->room = room;
    }
    *flight_of(sender, sender->next++) = (struct flight){SIM_NEVER, bytes};
    sender->unsent_bytes -= bytes;
    sender->flight_bytes += bytes;
}

/* Returns its bytes. */
static int32_t end_flight(struct sim_sender *sender, struct flight *flight)
{
    int32_t bytes = flight->bytes;
    flight->bytes = 0;
    sender->flight_bytes -= bytes;
    while (sender->oldest != sender->next && !flight_of(sender, sender->oldest)->bytes)
        sender->oldest++;
    return bytes;
}

/* An alarm that is set for earlier will ask again. */
static void set_alarm(struct sim_sender *sender, struct sim_network *network, enum sim_alarm alarm,
                      int64_t at_ps)
{
    if (at_ps >= sender->alarms_ps[alarm])
        return;
    sender->alarms_ps[alarm] = at_ps;
    sim_set_timer(network, at_ps, (uint32_t)sender->control.flow * SIM_ALARMS + alarm);
}

/* Losses */

/* A packet is lost when one that left after it has arrived, or when nothing has for long. */
static void find_losses(struct sim_sender *sender, struct sim_network *network)
{
    int64_t now_ps = sim_now(network);
    bool has_timed_out = false;
    while (sender->oldest != sender->next - sender->is_queued) {
        struct flight *flight = flight_of(sender, sender->oldest);
        bool is_overtaken = flight->left_ps < sender->newest_left_ps;
        int64_t wait_ps = is_overtaken ? sender->rtt_ps
                                       : (sender->least_timeout_ps + TIMEOUT_RTTS * sender->rtt_ps)
                                             << sender->doublings;
        int64_t lost_ps = flight->left_ps + wait_ps + sender->reorder_ps;
        if (lost_ps > now_ps && !has_timed_out) {
            set_alarm(sender, network, SIM_LOSS_ALARM, lost_ps);
            break;
        }
        has_timed_out |= !is_overtaken;
        sender->unsent_bytes += end_flight(sender, flight);
        sender->counts->lost += sim_flows_are_counted(sender->flows, now_ps);
        sl_congestion_on_loss(&sender->control.congestion, &sender->control.path, now_ps / SIM_NS);
    }
    sender->doublings += has_timed_out && sender->doublings < MOST_DOUBLINGS;
}

static bool can_lose(const struct sim_flows *flows)
{
    const struct sim_flow_control *links = flows->setup->switches.flow_control;
    return links && links->drops;
}

/* Sending */

/* Each level is for four times as much as the one before. */
static int level_of(double amount, double unit)
{
    return amount < 4 * unit ? 0 : ilogb(amount / unit) / 2;
}

static int priority_of(const struct sim_sender *sender, int64_t now_ps)
{
    const struct sim_flows *flows = sender->flows;
    const struct sim_connection *connection = sender->connection;
    int level = 0, last = flows->level_count - 1;
    if (flows->ranking == SIM_BY_SOURCE) {
        level = connection->flow.source % flows->level_count;
    } else if (flows->ranking == SIM_BY_REMAINING) {
        level = level_of((double)sender->unsent_bytes, connection->flow.packet_bytes);
    } else if (flows->ranking == SIM_BY_SENT) {
        level = level_of((double)(sender->acked_bytes + sender->flight_bytes),
                         connection->flow.packet_bytes);
    } else if (flows->ranking == SIM_BY_DEADLINE) {
        int64_t left_ps = sim_deadline_ps(flows, connection) - now_ps;
        level = left_ps < 0 ? last : level_of((double)left_ps, (double)connection->base_rtt_ps);
    }
    return 1 + SL_MIN(level, last);
}

/* The controller's rate counts as it is now, even for a gap that has begun. */
static int64_t next_turn_ps(const struct sim_sender *sender)
{
    const struct sl_congestion *congestion = &sender->control.congestion;
    double bytes_per_s = (double)congestion->bytes_per_s;
    if (!congestion->bytes_per_s && sender->flows->paces_windows)
        bytes_per_s =
            WINDOW_PACING_GAIN * congestion->window_bytes * SIM_S / (double)sender->rtt_ps;
    int64_t gap_ps =
        bytes_per_s > 0 ? (int64_t)((double)sender->queued_bytes * SIM_S / bytes_per_s) : 0;
    return SL_MAX(sender->queued_ps + gap_ps, sender->born_ps);
}

static void send_packet(struct sim_sender *sender, struct sim_network *network)
{
    const struct sim_flow *flow = &sender->connection->flow;
    int64_t now_ps = sim_now(network);
    struct sim_packet packet = {.born_ps = flow->load > 0 ? sender->born_ps : now_ps,
                                .source = flow->source,
                                .destination = flow->destination,
                                .bytes = (int32_t)SL_MIN(sender->unsent_bytes, flow->packet_bytes),
                                .flow = (uint32_t)sender->control.flow,
                                .priority = (uint8_t)priority_of(sender, now_ps),
                                .kind = SIM_DATA,
                                .tag = sender->next,
                                .words[SIM_BASE_RTT_PS] =
                                    (uint64_t)sender->connection->base_rtt_ps};
    add_flight(sender, packet.bytes);
    sender->is_queued = true;
    sender->queued_ps = now_ps;
    sender->queued_bytes = packet.bytes;
    sim_send(network, &packet);
}

static void await_birth(struct sim_sender *sender, struct sim_network *network)
{
    const struct sim_flow *flow = &sender->connection->flow;
    if (flow->load > 0)
        sender->born_ps += (int64_t)sim_random_exponential(
            sim_device_random(network), (double)flow->packet_bytes * SIM_S / flow->load /
                                            (double)sender->control.path.line_bytes_per_s);
}

static void advance(struct sim_sender *sender, struct sim_network *network)
{
    if (can_lose(sender->flows))
        find_losses(sender, network);
    if (sender->is_queued || sender->unsent_bytes == 0 ||
        sender->flight_bytes >= sender->control.congestion.window_bytes ||
        sim_now(network) >= sender->connection->flow.stop_ps)
        return;
    int64_t turn_ps = next_turn_ps(sender);
    if (turn_ps > sim_now(network)) {
        set_alarm(sender, network, SIM_SEND_ALARM, turn_ps);
        return;
    }
    send_packet(sender, network);
    await_birth(sender, network);
}

/* Starting */

static struct sl_path path_of(const struct sim_flows *flows,
                              const struct sim_connection *connection)
{
    const struct sim_topology *topology = flows->setup->topology;
    const struct sim_controller *controller = flows->controller;
    double ps_per_byte =
        sim_ps_per_byte(topology->links[topology->first_port[connection->flow.source]].gbps);
    double pipe =
        fmin((double)connection->base_rtt_ps / ps_per_byte + connection->flow.packet_bytes,
             LARGEST_WINDOW_BYTES);
    double largest = LARGEST_WINDOW_PIPES * pipe + flows->setup->switches.buffer_bytes;
    if (controller->keeps_to_pipe)
        largest = pipe;
    else if (controller->base == SL_UNCONTROLLED && !can_lose(flows))
        largest = LARGEST_WINDOW_BYTES;
    int64_t rtt_ns = SL_MAX(connection->base_rtt_ps / SIM_NS, 1);
    return (struct sl_path){
        .controller = controller->base,
        .packet_bytes = connection->flow.packet_bytes,
        .first_window_bytes = flows->first_window_bytes ? flows->first_window_bytes : (int32_t)pipe,
        .largest_window_bytes = (int32_t)fmin(largest, LARGEST_WINDOW_BYTES),
        .line_bytes_per_s = (int64_t)(SIM_S / ps_per_byte),
        .base_rtt_ns = rtt_ns,
        .queuing_ns = rtt_ns,
        .radix = MVCM_RADIX,
        .most_slots = MVCM_MOST_SLOTS};
}

static struct sim_sender *start(struct sim_flows *flows, struct sim_network *network, int number)
{
    struct sim_connection *connection = &flows->connections[number];
    struct sl_path path = path_of(flows, connection);
    bool keeps_order = flows->setup->routing->keeps_order && flows->ranking <= SIM_BY_SOURCE;
    double full_queue_ps =
        (double)flows->setup->switches.buffer_bytes * SIM_S / (double)path.line_bytes_per_s;
    struct sim_sender *sender = sl_alloc(sizeof *sender);
    *sender = (struct sim_sender){.flows = flows,
                                  .connection = connection,
                                  .counts = &flows->counts[number],
                                  .control = {.flow = number, .path = path},
                                  .unsent_bytes =
                                      connection->flow.bytes ? connection->flow.bytes : INT64_MAX,
                                  .born_ps = sim_now(network),
                                  .alarms_ps = {SIM_NEVER, SIM_NEVER},
                                  .rtt_ps = connection->base_rtt_ps,
                                  .reorder_ps = keeps_order ? 0 : (int64_t)full_queue_ps,
                                  .least_timeout_ps = (int64_t)full_queue_ps};
    sl_congestion_start(&sender->control.congestion, &path, sim_now(network) / SIM_NS);
    if (flows->controller->on_start)
        flows->controller->on_start(flows->controller, &sender->control);
    await_birth(sender, network);
    return sender;
}

void sim_sender_free(struct sim_sender *sender)
{
    if (sender)
        free(sender->flights);
    free(sender);
}

/* Events */

void sim_sender_on_timer(struct sim_flows *flows, struct sim_network *network, uint32_t token)
{
    int number = (int)(token / SIM_ALARMS), alarm = (int)(token % SIM_ALARMS);
    struct sim_sender **sender = &flows->connections[number].sender;
    if (alarm == SIM_START_ALARM)
        *sender = start(flows, network, number);
    else if (*sender && (*sender)->alarms_ps[alarm] == sim_now(network))
        (*sender)->alarms_ps[alarm] = SIM_NEVER;
    else
        return;
    advance(*sender, network);
}

void sim_sender_on_sent(struct sim_flows *flows, struct sim_network *network,
                        const struct sim_packet *packet)
{
    struct sim_sender *sender = flows->connections[packet->flow].sender;
    flight_of(sender, packet->tag)->left_ps = sim_now(network);
    sender->is_queued = false;
    advance(sender, network);
}

static void count_ack(const struct sim_sender *sender, const struct sl_feedback *feedback)
{
    struct sim_flow_counts *counts = sender->counts;
    counts->acked++;
    counts->acked_bytes += feedback->bytes;
    counts->marked += feedback->marked_bytes > 0;
    counts->validated += feedback->validated_bytes > 0;
    counts->rtt_ns += feedback->rtt_ns;
}

static void take_ack(struct sim_sender *sender, struct sim_news *news, int64_t now_ps)
{
    const struct sim_packet *ack = news->packet;
    if (ack->tag - sender->oldest >= sender->next - sender->oldest) {
        /* It was given up too soon. */
        sender->reorder_ps += sender->connection->base_rtt_ps;
        return;
    }
    struct flight *flight = flight_of(sender, ack->tag);
    int64_t rtt_ps = now_ps - flight->left_ps;
    if (flight->left_ps >= sender->newest_left_ps) {
        sender->newest_left_ps = flight->left_ps;
        sender->rtt_ps = rtt_ps;
    }
    int32_t bytes = end_flight(sender, flight);
    sender->acked_bytes += bytes;
    sender->doublings = 0;
    news->feedback = (struct sl_feedback){bytes, ack->marks & SIM_MARKED ? bytes : 0,
                                          ack->marks & SIM_VALIDATED ? bytes : 0, rtt_ps / SIM_NS};
    if (sim_flows_are_counted(sender->flows, now_ps))
        count_ack(sender, &news->feedback);

    const struct sim_controller *controller = sender->flows->controller;
    struct sim_control *control = &sender->control;
    if (controller->on_ack)
        controller->on_ack(controller, control, news);
    else
        sl_congestion_on_ack(&control->congestion, &control->path, &news->feedback, news->now_ns);
}

void sim_sender_on_news(struct sim_flows *flows, struct sim_network *network,
                        const struct sim_packet *packet)
{
    struct sim_connection *connection = &flows->connections[packet->flow];
    struct sim_sender *sender = connection->sender;
    if (!sender)
        return;
    struct sim_news news = {packet, .now_ns = sim_now(network) / SIM_NS};
    if (packet->kind == SIM_ACK)
        take_ack(sender, &news, sim_now(network));
    else if (flows->controller->on_notice)
        flows->controller->on_notice(&sender->control, &news);

    if (sender->unsent_bytes > 0 || sender->flight_bytes > 0) {
        advance(sender, network);
        return;
    }
    sender->counts->finished_ps = sim_now(network);
    flows->done_count++;
    connection->sender = NULL;
    sim_sender_free(sender);
}
