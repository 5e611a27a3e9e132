/* What the routings of a dragonfly share.
 *
 * A packet's first switch decides its whole path: minimal, or minimal to an intermediate switch and
 * on from there. That is two questions, which combine freely: whether to detour, and by which
 * switch. Switches are numbered from 0 here. */
#ifndef SL_SIM_ROUTING_DRAGONFLY_H
#define SL_SIM_ROUTING_DRAGONFLY_H
#include "sim/routing/makers.h"
#include "sim/topology/dragonfly.h"

/* A packet at its first switch, which is not its last. */
struct sim_trip {
    const struct sim_dragonfly *fly;
    const struct sim_place *place;
    int from, to, bytes;
};

/* The path to the intermediate is a global link, with or without a local one on either side. */
enum sim_shape { SIM_G = 0, SIM_LG = 1, SIM_GL = 2, SIM_LGL = SIM_LG | SIM_GL };

struct sim_detour {
    int via;
    int eagerness; /* What UGAL is to take off its threshold, in multiples of it. */
};

/* Chooses intermediates. Its own struct begins with this one, and is freed with free. */
struct sim_guide {
    struct sim_detour (*draw)(struct sim_guide *guide, const struct sim_trip *trip);
    enum sim_shape shape; /* Of its longest detours. */
    bool stays_near;      /* Traffic within a group detours within it. */
    bool spares_hops;     /* It takes no random hop in a group whose direct link has room. */
};

struct sim_guide *sim_acor_guide(struct sim_spec *spec, const struct sim_dragonfly *fly);
struct sim_guide *sim_lian_guide(struct sim_spec *spec, const struct sim_dragonfly *fly);

struct sim_fly_routing {
    struct sim_routing routing;
    struct sim_guide *guide; /* NULL if it never detours. */
    /* Whether to take this detour, or another that it puts there. NULL if it always does. */
    bool (*prefers)(struct sim_fly_routing *routing, const struct sim_trip *trip,
                    struct sim_detour *detour);
    double threshold_packets; /* UGAL's. */
};

/* Allocates a struct that begins with sim_fly_routing, with the guide that the spec asks for. */
void *sim_fly_routing_allocate(size_t struct_bytes, struct sim_spec *spec, struct sim_routing base);
/* The same, deciding by UGAL. */
void *sim_ugal_allocate(size_t struct_bytes, struct sim_spec *spec, struct sim_routing base);
int sim_fly_step(struct sim_routing *routing, const struct sim_place *place,
                 struct sim_packet *packet);
bool sim_ugal_prefers(struct sim_fly_routing *routing, const struct sim_trip *trip,
                      struct sim_detour *detour);

/* A random intermediate in another group, unless the trip stays within its own. */
int sim_draw_near_via(const struct sim_trip *trip, enum sim_shape shape);

/* The first slot of the minimal path to another switch. */
int sim_slot_towards(const struct sim_dragonfly *fly, int from, int to);

/* These are 0 outside a run. Lengths and times are counted in a mean packet's. */
double sim_backlog_packets(const struct sim_dragonfly *fly, const struct sim_place *place,
                           int slot);
int64_t sim_packet_time(const struct sim_dragonfly *fly, const struct sim_place *place);

static inline int sim_switch_count(const struct sim_dragonfly *fly)
{
    return fly->group_count * fly->a;
}

static inline int sim_switch_of(const struct sim_dragonfly *fly, const struct sim_place *place)
{
    return place->device - fly->topology.node_count;
}

#endif
