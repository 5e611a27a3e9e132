/* The replaceable parts of a run. A part's own struct begins with one of these, and any function in
 * them but a routing's `step` may be NULL. network.h says what a part may do; those of a switch
 * also have port.h. */
#ifndef SL_SIM_ENGINE_PARTS_H
#define SL_SIM_ENGINE_PARTS_H
#include "base/status.h"
#include "sim/engine/network.h"
#include "sim/topology/topology.h"

#include <jansson.h>

/* Where a routing's step is decided. */
struct sim_place {
    int device;
    uint64_t *random;
    struct sim_network *network; /* NULL outside a run. */
};

/* Takes a packet one step. routing/routing.h makes these. */
struct sim_routing {
    const struct sim_topology *topology;
    uint64_t seed;
    int vc_count;
    /* Every packet of a flow takes the same path, whatever the load. */
    bool keeps_order;
    /* A switch's step depends on the destination alone, so a forwarding table can hold it. */
    bool is_by_destination;
    int first_watched_slot;

    /* Returns the slot to leave by, and sets the packet's vc for that link. Called once in each
     * switch, and in the source if that has several ports. */
    int (*step)(struct sim_routing *routing, const struct sim_place *place,
                struct sim_packet *packet);

    /* A switch's sim_port_backlog has changed, at `first_watched_slot` or later: */
    void (*on_backlog)(struct sim_routing *routing, const struct sim_place *place, int slot);
    /* What a neighbour has sent with sim_signal_routing has come by this slot: */
    void (*on_signal)(struct sim_routing *routing, const struct sim_place *place, int slot,
                      const struct sim_packet *signal);
    /* Frees what the routing has added. */
    void (*release)(struct sim_routing *routing);
};

/* What the nodes do. */
struct sim_workload {
    /* For each node, at time 0. */
    void (*start)(struct sim_workload *workload, struct sim_network *network, int node);
    void (*on_timer)(struct sim_workload *workload, struct sim_network *network, int node,
                     uint32_t token);
    /* The packet has begun to leave its node. Sending the next one only now keeps the link busy,
     * and the node's queue short. */
    void (*on_sent)(struct sim_workload *workload, struct sim_network *network, int node,
                    const struct sim_packet *packet);
    /* Its last byte has come. */
    void (*on_delivery)(struct sim_workload *workload, struct sim_network *network, int node,
                        const struct sim_packet *packet);

    /* Whether the node has something to offer while figures are taken, even if by chance it sends
     * nothing. Asked of every node in every process. If NULL, those whose packets came. */
    bool (*is_sender)(const struct sim_workload *workload, int node);
    /* For a run with no set end: how far this process is, from 0 to 1. */
    double (*progress)(const struct sim_workload *workload);
    /* In every process, when the run is over: sums its counts with sim_sum, and fails if the work
     * could not be done. */
    sl_status (*finish)(struct sim_workload *workload, struct sim_network *network);
    /* Adds its own figures to those of the run. */
    void (*report)(const struct sim_workload *workload, json_t *figures);
    /* Frees the workload. */
    void (*destroy)(struct sim_workload *workload);
};

/* A link's flow control, in place of credits. */
struct sim_flow_control {
    /* More queues at each output, after the lanes, which only this part fills. */
    int side_queue_count;
    bool drops; /* As a matter of course, so that senders must look out for it. */

    /* A packet has come by `in_port`, and is bound for its `lane` of `out_port`: -1 if that is not
     * yet known, as with input queues. False drops it. Its bytes are not yet counted in either. */
    bool (*admit)(struct sim_flow_control *control, struct sim_network *network, int in_port,
                  int out_port, const struct sim_packet *packet);
    /* The queue that it joins at an output, of a switch or a node. Otherwise that of its lane. */
    int (*choose_queue)(struct sim_flow_control *control, struct sim_network *network, int port,
                        const struct sim_packet *packet);
    /* It has begun to leave by `out_port`, and is no longer counted. `in_port` is -1 in the device
     * that made it. */
    void (*on_leave)(struct sim_flow_control *control, struct sim_network *network, int in_port,
                     int out_port, const struct sim_packet *packet);
    /* From sim_signal_control at the other end of the link. */
    void (*on_signal)(struct sim_flow_control *control, struct sim_network *network, int port,
                      const struct sim_packet *signal);
    /* From sim_set_port_timer. */
    void (*on_timer)(struct sim_flow_control *control, struct sim_network *network, int port,
                     uint32_t token);
    /* For proving deadlock: whether a queue can never send while the switch beyond its port holds
     * so many bytes of the lane of its first packet. */
    bool (*stays_shut)(const struct sim_flow_control *control, const struct sim_network *network,
                       int port, int queue, int64_t held_bytes);
    /* Frees what the part has added. */
    void (*release)(struct sim_flow_control *control);
};

/* Which queue an output serves next, in place of a round robin. */
struct sim_arbiter {
    /* `ready` has a bit for each queue that could send, and at least one. The first packet of the
     * queue that is returned leaves at once. */
    int (*pick)(struct sim_arbiter *arbiter, struct sim_network *network, int port, uint32_t ready);
};

/* Sees the packets in switches, and may write their marks and words. */
struct sim_marker {
    /* The packet is counted in its input's held_bytes, and not yet in its output's queue. */
    void (*on_enqueue)(struct sim_marker *marker, struct sim_network *network, int port,
                       struct sim_packet *packet);
    /* It is counted in neither any more. */
    void (*on_dequeue)(struct sim_marker *marker, struct sim_network *network, int port,
                       struct sim_packet *packet);
};

#endif
