/* A network's wiring. It never changes once made, and knows nothing of packets or routings.
 *
 * A *device* is a node or a switch; the nodes come first. A *port* has a number in the whole
 * network, and a *slot*, which is its number within its device. A cable joins two ports, and is
 * a link in each direction; a link goes by the number of the port that sends on it. */
#ifndef SL_SIM_TOPOLOGY_H
#define SL_SIM_TOPOLOGY_H
#include "sim/base/spec.h"

enum { SIM_MOST_SLOTS = UINT16_MAX - 1, SIM_MOST_PORTS = 1 << 25, SIM_NAME_BYTES = 80 };

struct sim_link {
    int32_t to_device, to_port; /* Both -1 if the port has no cable. */
    float gbps;
    int32_t latency_ps; /* From 1 ns to 1 ms. */
};

/* What the links are like, wherever a topology does not know better. */
struct sim_cabling {
    double gbps;
    int64_t latency_ps, global_latency_ps; /* The second is between a dragonfly's groups. */
    int most_ports;                        /* A larger network is refused before it is built. */
};

/* The slots by which a device has equally good paths to a node. */
struct sim_choices {
    const uint16_t *slots;
    int count;
    int divisor; /* Dmodk takes slots[destination / divisor % count]. */
};

enum sim_family { SIM_TREE, SIM_DRAGONFLY, SIM_GRID };

/* A family's own struct begins with this one. */
struct sim_topology {
    enum sim_family family;
    int node_count, device_count, port_count;
    int *first_port; /* By device, with one more for the end. */
    struct sim_link *links;
    uint8_t *levels;     /* By device: 0 for a node, 1 for a switch with nodes, and so on up. */
    uint8_t *node_types; /* Compute, storage and so on. All 0 until someone knows better. */

    /* SIM_TREE only: any graph in which following the choices cannot deadlock. */
    struct sim_choices (*choices)(const struct sim_topology *topology, int device, int node);
    /* If only long links join some parts of it, the engine is faster for knowing them. Or 0. */
    int district_count;
    int (*district_of)(const struct sim_topology *topology, int device);
    /* These may be NULL. `release` frees what the family has added. */
    void (*name)(const struct sim_topology *topology, int device, char text[SIM_NAME_BYTES]);
    void (*release)(struct sim_topology *topology);
};

sl_status sim_topology_make(const char *text, const struct sim_cabling *cabling,
                            struct sim_topology **out);
void sim_topology_free(struct sim_topology *topology);

/* As "node 5" or "switch 2". Returns `text`. */
char *sim_device_name(const struct sim_topology *topology, int device, char text[SIM_NAME_BYTES]);

/* Gives type 1 to the nodes of the first list, 2 to the next, and so on: "7-63/8;0,4-5". */
sl_status sim_topology_set_types(struct sim_topology *topology, const char *lists);

static inline int sim_slot_count(const struct sim_topology *topology, int device)
{
    return topology->first_port[device + 1] - topology->first_port[device];
}

/* Of a port that has a cable. */
static inline int sim_port_device(const struct sim_topology *topology, int port)
{
    return topology->links[topology->links[port].to_port].to_device;
}

/* For makers, which have a row in topology.c: check the size, allocate, add every device in order,
 * and join them. The counts are doubles so that no product of a user's numbers overflows. */
sl_status sim_topology_check_size(const char *name, const struct sim_cabling *cabling,
                                  double port_count, double most_slots);
void *sim_topology_allocate(size_t struct_bytes, enum sim_family family, int device_count,
                            int port_count);
void sim_topology_add(struct sim_topology *topology, int count, int level, int slot_count);
void sim_topology_join(struct sim_topology *topology, int device, int slot, int other_device,
                       int other_slot, double gbps, int64_t latency_ps);

#endif
