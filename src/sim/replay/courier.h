/* Takes letters from rank to rank: as packets between nodes, and by a copy within one.
 *
 * One rank's letters to another leave in order, and those to different ranks take turns by the
 * packet, or as TCP lets them. A routing may still reorder them, so the receiver puts them back.
 * That takes a count for each pair of ranks, which a collective's letters go without: there may be
 * far more of those pairs than the trace is long. */
#ifndef SL_SIM_REPLAY_COURIER_H
#define SL_SIM_REPLAY_COURIER_H
#include "base/list.h"
#include "sim/replay/tcp.h"
#include "sim/topology/topology.h"

/* A timer's token is the index of an object. This bit marks those of the courier. */
enum { SIM_COURIER_TOKEN = SL_TABLE_LIMIT };

/* All of it fits in a packet. The courier only carries the last three. */
struct sim_envelope {
    int from, to;
    int64_t bytes; /* Without a body, only a number to carry. */
    bool has_body, is_ordered;
    uint8_t kind; /* Below 64. */
    uint32_t context, tag;
};

struct sim_courier {
    /* Its owner sets these, and leaves the rest zero. */
    const struct sim_topology *topology;
    const int *nodes; /* By rank. */
    bool uses_tcp;
    int64_t local_latency_ps;
    double local_ps_per_byte;
    /* The second is for a letter that was sent with a cause, once its last packet has left, or TCP
     * has taken it. */
    void (*on_arrival)(struct sim_courier *courier, struct sim_network *network,
                       const struct sim_envelope *envelope);
    void (*on_gone)(struct sim_courier *courier, struct sim_network *network, void *cause);

    struct sl_table letters;
    struct sim_tcp tcp;
    struct sim_outlet {
        struct sl_list turns; /* The first letter of each pair. */
        int queued_packets;
    } * outlets; /* By node. */
    struct sim_rank_sender {
        uint32_t unordered_count;
        int64_t copied_ps;
    } * senders;                     /* By rank. */
    struct sim_map leaving, coming;  /* Letters: queues by pair, and by pair and number. */
    struct sim_map sent, handed_out; /* Counts of ordered letters, by pair. */
};

void sim_courier_open(struct sim_courier *courier, int rank_count);
void sim_courier_close(struct sim_courier *courier);

/* Calls nothing back before it returns. `cause` may be NULL. */
void sim_courier_send(struct sim_courier *courier, struct sim_network *network,
                      struct sim_envelope envelope, void *cause);

/* The workload passes these on. */
void sim_courier_on_timer(struct sim_courier *courier, struct sim_network *network, uint32_t token);
void sim_courier_on_sent(struct sim_courier *courier, struct sim_network *network, int node,
                         const struct sim_packet *packet);
void sim_courier_on_delivery(struct sim_courier *courier, struct sim_network *network,
                             const struct sim_packet *packet);

#endif
