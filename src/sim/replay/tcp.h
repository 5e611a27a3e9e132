/* When TCP lets a rank's packets go, after Linux's defaults, on a network that loses nothing.
 *
 * A connection opens with the library's handshake. Its window starts small and grows with each
 * acknowledgement. It sends in long segments, which wait in the node's one queue along with the
 * acknowledgements of what comes the other way. */
#ifndef SL_SIM_REPLAY_TCP_H
#define SL_SIM_REPLAY_TCP_H
#include "sim/base/map.h"
#include "sim/base/table.h"
#include "sim/engine/network.h"

struct sim_tcp {
    const int *nodes; /* By rank. */
    struct sl_table connections;
    struct sim_map by_pair;
};

/* The two ranks of a connection, as one of them sees it. */
struct sim_ends {
    int own, peer;
};

struct sim_tcp sim_tcp_open(const int *nodes);
void sim_tcp_close(struct sim_tcp *tcp);

/* How many of so many packets may be sent now, as one segment. They count as sent. */
int sim_tcp_take_segment(struct sim_tcp *tcp, struct sim_network *network, struct sim_ends ends,
                         int64_t packets);

/* The marks for a segment's packet. */
uint8_t sim_tcp_marks(int index, int segment_packets);

/* Whether the packet is TCP's own. If so, its `flow` is the sender, and its first word the
 * receiver. */
bool sim_tcp_owns(const struct sim_packet *packet);

/* These must hear of every packet. After either, the connection may have room again. */
void sim_tcp_on_sent(struct sim_tcp *tcp, struct sim_ends ends, const struct sim_packet *packet);
void sim_tcp_on_delivery(struct sim_tcp *tcp, struct sim_network *network, struct sim_ends ends,
                         const struct sim_packet *packet);

#endif
