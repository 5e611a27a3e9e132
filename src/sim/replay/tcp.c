#include "sim/replay/tcp.h"

/* The kernel's handshake takes one round trip, and transport/tcp/handshake.c two more. */
enum { HANDSHAKE_TRIPS = 3 };
enum { FIRST_WINDOW_PACKETS = 10, SEGMENT_BYTES = 64 * SL_KIB, MOST_QUEUED_SEGMENTS = 2 };
enum { BARE_PACKET_BYTES = 64 };

/* A segment is cut short only if it still has this part of the window. */
enum { WINDOW_PARTS = 3 };

/* Below these, the marks of data are how many packets its receiver is to acknowledge. TCP's own
 * packets have their number of packets, or of trips, in their tag. */
enum { ACKNOWLEDGEMENT = 3, GREETING, ANSWER };

/* One direction, in packets. */
struct connection {
    struct sl_object object;
    int64_t window, in_flight;
    int64_t peak;   /* In flight, since there were none. */
    int64_t queued; /* In its node. */
    bool has_dialled, is_open;
};

struct sim_tcp sim_tcp_open(const int *nodes)
{
    return (struct sim_tcp){nodes, SL_TABLE("connections", struct connection, NULL, 0), {0}};
}

void sim_tcp_close(struct sim_tcp *tcp)
{
    sim_table_clear(&tcp->connections);
    sim_map_clear(&tcp->by_pair);
}

static struct connection *connection_of(struct sim_tcp *tcp, struct sim_ends ends)
{
    struct sim_entry *entry = sim_map_enter(&tcp->by_pair, sim_key_of(ends.own, ends.peer, 0, 0));
    if (!entry->pointer) {
        struct connection *connection = entry->pointer = sl_table_new(&tcp->connections);
        *connection = (struct connection){connection->object, .window = FIRST_WINDOW_PACKETS};
    }
    return entry->pointer;
}

static void send_bare(const struct sim_tcp *tcp, struct sim_network *network, struct sim_ends ends,
                      uint8_t marks, uint32_t number)
{
    sim_send(network,
             &(struct sim_packet){.born_ps = sim_now(network),
                                  .source = tcp->nodes[ends.own],
                                  .destination = tcp->nodes[ends.peer],
                                  .bytes = SL_MIN(BARE_PACKET_BYTES, sim_packet_limit(network)),
                                  .flow = (uint32_t)ends.own,
                                  .is_overhead = true,
                                  .marks = marks,
                                  .tag = number,
                                  .words = {(uint64_t)ends.peer}});
}

int sim_tcp_take_segment(struct sim_tcp *tcp, struct sim_network *network, struct sim_ends ends,
                         int64_t packets)
{
    struct connection *connection = connection_of(tcp, ends);
    if (!connection->is_open && !connection->has_dialled) {
        connection->has_dialled = true;
        send_bare(tcp, network, ends, GREETING, 1);
    }
    int64_t longest = SL_MAX(1, SEGMENT_BYTES / sim_packet_limit(network));
    int64_t wanted = SL_MIN(packets, longest), room = connection->window - connection->in_flight;
    if (!connection->is_open || connection->queued >= MOST_QUEUED_SEGMENTS * longest ||
        (room < wanted && room * WINDOW_PARTS < connection->window))
        return 0;
    int64_t count = SL_MIN(wanted, room);
    connection->peak =
        connection->in_flight ? SL_MAX(connection->peak, connection->in_flight + count) : count;
    connection->in_flight += count;
    connection->queued += count;
    return (int)count;
}

/* Every second packet is acknowledged, and the last. */
uint8_t sim_tcp_marks(int index, int segment_packets)
{
    return index % 2 ? 2 : index + 1 == segment_packets;
}

bool sim_tcp_owns(const struct sim_packet *packet)
{
    return packet->marks >= ACKNOWLEDGEMENT;
}

void sim_tcp_on_sent(struct sim_tcp *tcp, struct sim_ends ends, const struct sim_packet *packet)
{
    if (!sim_tcp_owns(packet))
        connection_of(tcp, ends)->queued--;
}

/* A window grows only while it is in use. */
static void acknowledge(struct connection *connection, int64_t packets)
{
    connection->in_flight -= packets;
    if (connection->window < 2 * connection->peak)
        connection->window += packets;
}

void sim_tcp_on_delivery(struct sim_tcp *tcp, struct sim_network *network, struct sim_ends ends,
                         const struct sim_packet *packet)
{
    if (!sim_tcp_owns(packet)) {
        if (packet->marks)
            send_bare(tcp, network, ends, ACKNOWLEDGEMENT, packet->marks);
    } else if (packet->marks == ACKNOWLEDGEMENT) {
        acknowledge(connection_of(tcp, ends), packet->tag);
    } else {
        struct connection *connection = connection_of(tcp, ends);
        connection->is_open |= packet->tag == HANDSHAKE_TRIPS;
        if (packet->marks == GREETING)
            send_bare(tcp, network, ends, ANSWER, packet->tag);
        else if (!connection->is_open)
            send_bare(tcp, network, ends, GREETING, packet->tag + 1);
    }
}
