/* Dragonflies: groups of `a` fully connected switches, each with `p` nodes and `h` global cables.
 * There are a * h + 1 groups, with one cable between each two, wired as a palm tree: a group's
 * global cable j, on its switch j / h, leads to the group j + 1 further on.
 *
 * Switches are numbered from 0 here, group by group. A switch's slots lead to its nodes, then to
 * the others of its group, and then out of the group. */
#ifndef SL_SIM_TOPOLOGY_DRAGONFLY_H
#define SL_SIM_TOPOLOGY_DRAGONFLY_H
#include "sim/topology/topology.h"

/* The minimal path from one switch to another. */
struct sim_fly_path {
    uint16_t first_slot, hops;
};

struct sim_dragonfly {
    struct sim_topology topology;
    int p, a, h, group_count;
    /* Every group is wired alike, so a switch's row of paths is one of `a`, shifted. */
    struct sim_fly_path *paths;
    int *path_rows; /* By switch. */
};

sl_status sim_dragonfly_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                             struct sim_topology **out);

static inline struct sim_fly_path sim_path_between(const struct sim_dragonfly *fly, int from,
                                                   int to)
{
    return fly->paths[fly->path_rows[from] + to];
}

/* Between two members of a group, each counted within it. */
static inline int sim_local_slot(const struct sim_dragonfly *fly, int member, int other)
{
    return fly->p + other - (other > member);
}

static inline int sim_first_global_slot(const struct sim_dragonfly *fly)
{
    return fly->p + fly->a - 1;
}

static inline int sim_cable_between(const struct sim_dragonfly *fly, int group, int other)
{
    return other - group - 1 + (other < group ? fly->group_count : 0);
}

static inline int sim_group_across(const struct sim_dragonfly *fly, int group, int cable)
{
    int other = group + cable + 1;
    return other < fly->group_count ? other : other - fly->group_count;
}

/* The number that a cable has in the group at its other end. */
static inline int sim_cable_back(const struct sim_dragonfly *fly, int cable)
{
    return fly->group_count - 2 - cable;
}

#endif
