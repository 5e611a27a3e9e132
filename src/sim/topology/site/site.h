/* A site's own network, from a file. To routings it is a tree, whatever its shape. */
#ifndef SL_SIM_SITE_SITE_H
#define SL_SIM_SITE_SITE_H
#include "sim/topology/site/survey.h"
#include "sim/topology/site/up_down.h"

/* Node n is the survey's terminal n, and the switches are in the survey's order. */
struct sim_site {
    struct sim_topology topology;
    struct sim_survey survey;
    struct sim_up_down *paths;
    uint16_t *node_slots; /* By node, in its switch. */
};

sl_status sim_slurm_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                         struct sim_topology **out);
sl_status sim_ibnetdiscover_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                                 struct sim_topology **out);

/* On success the topology has taken the survey over, and left it empty. */
sl_status sim_site_make(struct sim_survey *survey, const char *origin, const char *within,
                        const struct sim_cabling *cabling, struct sim_topology **out);

/* NULL for a topology of another kind. */
const struct sim_site *sim_site_of(const struct sim_topology *topology);

#endif
