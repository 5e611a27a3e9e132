#include "sim/replay/courier.h"

#include "sim/trace/trace.h"

/* What a letter without a body takes up. */
enum { NOTE_BYTES = 32 };
enum { BODY_BIT = 1, ORDER_BIT = 2, KIND_SHIFT = 2 };

struct letter {
    struct sl_object object;
    uint32_t number;
    struct sim_envelope envelope;
    int64_t left_bytes; /* To send, or to come. */
    void *cause;
    struct sim_queued queued;
    struct sl_link turn;
};

void sim_courier_open(struct sim_courier *courier, int rank_count)
{
    courier->letters = (struct sl_table)SL_TABLE("messages", struct letter, NULL, 0);
    courier->tcp = sim_tcp_open(courier->nodes);
    courier->outlets =
        sl_alloc_zeroed((size_t)courier->topology->node_count, sizeof *courier->outlets);
    courier->senders = sl_alloc_zeroed((size_t)rank_count, sizeof *courier->senders);
}

void sim_courier_close(struct sim_courier *courier)
{
    sim_table_clear(&courier->letters);
    sim_tcp_close(&courier->tcp);
    free(courier->outlets);
    free(courier->senders);
    sim_map_clear(&courier->leaving);
    sim_map_clear(&courier->coming);
    sim_map_clear(&courier->sent);
    sim_map_clear(&courier->handed_out);
}

static struct sim_key pair_of(const struct sim_envelope *envelope)
{
    return sim_key_of(envelope->from, envelope->to, 0, 0);
}

static struct letter *new_letter(struct sim_courier *courier, struct sim_envelope envelope)
{
    struct letter *letter = sl_table_new(&courier->letters);
    *letter =
        (struct letter){.object = letter->object,
                        .envelope = envelope,
                        .left_bytes = envelope.has_body ? SL_MAX(envelope.bytes, 1) : NOTE_BYTES};
    return letter;
}

/* ---- Sending. ---- */

static struct sim_packet next_packet(const struct sim_courier *courier, struct sim_network *network,
                                     const struct letter *letter)
{
    const struct sim_envelope *envelope = &letter->envelope;
    return (struct sim_packet){
        .born_ps = sim_now(network),
        .source = courier->nodes[envelope->from],
        .destination = courier->nodes[envelope->to],
        .bytes = (int32_t)SL_MIN(letter->left_bytes, sim_packet_limit(network)),
        .flow = (uint32_t)envelope->from,
        .is_overhead = !envelope->has_body,
        .kind = (uint8_t)(envelope->kind << KIND_SHIFT | envelope->has_body * BODY_BIT |
                          envelope->is_ordered * ORDER_BIT),
        .tag = letter->number,
        .words = {(uint64_t)envelope->bytes << SIM_RANK_BITS | (uint64_t)envelope->to,
                  (uint64_t)envelope->context << 32 | envelope->tag}};
}

static struct sim_envelope envelope_in(const struct sim_packet *packet)
{
    return (struct sim_envelope){.from = (int)packet->flow,
                                 .to = (int)(packet->words[0] % SIM_MOST_RANKS),
                                 .bytes = (int64_t)(packet->words[0] >> SIM_RANK_BITS),
                                 .has_body = packet->kind & BODY_BIT,
                                 .is_ordered = packet->kind & ORDER_BIT,
                                 .kind = packet->kind >> KIND_SHIFT,
                                 .context = (uint32_t)(packet->words[1] >> 32),
                                 .tag = (uint32_t)packet->words[1]};
}

static void set_timer(struct sim_network *network, const struct letter *letter, int64_t at_ps)
{
    sim_set_timer(network, at_ps, letter->object.index | SIM_COURIER_TOKEN);
}

/* Or NULL. */
static struct letter *first_leaving(const struct sim_courier *courier, struct sim_key pair)
{
    struct sim_queued *first = sim_map_first(&courier->leaving, pair);
    return first ? SL_CONTAINER_OF(first, struct letter, queued) : NULL;
}

/* All of the letter has been sent. Returns its pair's next, or NULL. */
static struct letter *see_off(struct sim_courier *courier, struct sim_network *network,
                              struct letter *letter, int64_t gone_ps)
{
    struct sim_key pair = pair_of(&letter->envelope);
    sim_map_leave(&courier->leaving, pair, &letter->queued);
    if (letter->cause)
        set_timer(network, letter, gone_ps);
    else
        sl_table_delete(&courier->letters, letter);
    return first_leaving(courier, pair);
}

/* Sends what the connection allows. */
static void feed_tcp(struct sim_courier *courier, struct sim_network *network, struct sim_ends ends)
{
    int limit = sim_packet_limit(network);
    for (struct letter *letter = first_leaving(courier, sim_key_of(ends.own, ends.peer, 0, 0));
         letter;) {
        int count = sim_tcp_take_segment(&courier->tcp, network, ends,
                                         (letter->left_bytes + limit - 1) / limit);
        if (count == 0)
            return;
        for (int i = 0; i < count; i++) {
            struct sim_packet packet = next_packet(courier, network, letter);
            packet.marks = sim_tcp_marks(i, count);
            sim_send(network, &packet);
            letter->left_bytes -= packet.bytes;
        }
        if (letter->left_bytes == 0)
            letter = see_off(courier, network, letter, sim_now(network));
    }
}

/* Keeps one packet waiting for each of the node's links. */
static void feed(struct sim_courier *courier, struct sim_network *network, int node)
{
    struct sim_outlet *outlet = &courier->outlets[node];
    while (outlet->turns.first &&
           outlet->queued_packets < sim_slot_count(courier->topology, node)) {
        struct letter *letter = SL_CONTAINER_OF(outlet->turns.first, struct letter, turn);
        struct sim_packet packet = next_packet(courier, network, letter);
        sim_send(network, &packet);
        outlet->queued_packets++;
        sl_list_remove_first(&outlet->turns);
        if ((letter->left_bytes -= packet.bytes) > 0) {
            sl_list_append(&outlet->turns, &letter->turn);
            continue;
        }
        int64_t ps = sim_port_time(network, courier->topology->first_port[node], packet.bytes);
        struct letter *next = see_off(courier, network, letter, sim_now(network) + ps);
        if (next)
            sl_list_append(&outlet->turns, &next->turn);
    }
}

void sim_courier_send(struct sim_courier *courier, struct sim_network *network,
                      struct sim_envelope envelope, void *cause)
{
    struct letter *letter = new_letter(courier, envelope);
    struct sim_rank_sender *sender = &courier->senders[envelope.from];
    int node = courier->nodes[envelope.from];
    letter->cause = cause;
    if (node == courier->nodes[envelope.to]) {
        sender->copied_ps = SL_MAX(sender->copied_ps, sim_now(network)) +
                            (int64_t)(courier->local_ps_per_byte * (double)letter->left_bytes);
        set_timer(network, letter, sender->copied_ps + courier->local_latency_ps);
        return;
    }
    letter->number = envelope.is_ordered
                         ? (uint32_t)sim_map_enter(&courier->sent, pair_of(&envelope))->number++
                         : sender->unordered_count++;
    if (!sim_map_join(&courier->leaving, pair_of(&envelope), &letter->queued))
        return;
    if (courier->uses_tcp) {
        feed_tcp(courier, network, (struct sim_ends){envelope.from, envelope.to});
    } else {
        sl_list_append(&courier->outlets[node].turns, &letter->turn);
        feed(courier, network, node);
    }
}

void sim_courier_on_sent(struct sim_courier *courier, struct sim_network *network, int node,
                         const struct sim_packet *packet)
{
    if (courier->uses_tcp) {
        struct sim_envelope envelope = envelope_in(packet);
        struct sim_ends ends = {envelope.from, envelope.to};
        sim_tcp_on_sent(&courier->tcp, ends, packet);
        feed_tcp(courier, network, ends);
    } else {
        courier->outlets[node].queued_packets--;
        feed(courier, network, node);
    }
}

/* A letter's last packet has left, or it has been copied within its node. */
void sim_courier_on_timer(struct sim_courier *courier, struct sim_network *network, uint32_t token)
{
    struct letter *letter = sl_table_find(&courier->letters, token & ~SIM_COURIER_TOKEN);
    if (letter->cause)
        courier->on_gone(courier, network, letter->cause);
    if (courier->nodes[letter->envelope.from] == courier->nodes[letter->envelope.to])
        courier->on_arrival(courier, network, &letter->envelope);
    sl_table_delete(&courier->letters, letter);
}

/* ---- Receiving. ---- */

static struct sim_key name_of(const struct sim_envelope *envelope, uint32_t number)
{
    return sim_key_of(envelope->from, envelope->to, envelope->is_ordered, number);
}

/* Returns false if the letter has not all come. */
static bool hand_out(struct sim_courier *courier, struct sim_network *network, struct sim_key name)
{
    struct sim_entry *entry = sim_map_find(&courier->coming, name);
    struct letter *letter = entry ? entry->pointer : NULL;
    if (!letter || letter->left_bytes > 0)
        return false;
    sim_map_remove(&courier->coming, entry);
    courier->on_arrival(courier, network, &letter->envelope);
    sl_table_delete(&courier->letters, letter);
    return true;
}

void sim_courier_on_delivery(struct sim_courier *courier, struct sim_network *network,
                             const struct sim_packet *packet)
{
    struct sim_envelope envelope = envelope_in(packet);
    if (courier->uses_tcp) {
        struct sim_ends ends = {envelope.to, envelope.from};
        sim_tcp_on_delivery(&courier->tcp, network, ends, packet);
        if (sim_tcp_owns(packet)) {
            feed_tcp(courier, network, ends);
            return;
        }
    }
    struct sim_entry *entry = sim_map_enter(&courier->coming, name_of(&envelope, packet->tag));
    if (!entry->pointer)
        entry->pointer = new_letter(courier, envelope);
    struct letter *letter = entry->pointer;
    if ((letter->left_bytes -= packet->bytes) > 0)
        return;
    if (!envelope.is_ordered) {
        hand_out(courier, network, entry->key);
        return;
    }
    struct sim_entry *count = sim_map_enter(&courier->handed_out, pair_of(&envelope));
    while (hand_out(courier, network, name_of(&envelope, (uint32_t)count->number)))
        count->number++;
}
