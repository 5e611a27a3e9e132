#include "sim/ethernet/links.h"

#include "base/memory.h"
#include "sim/ethernet/pfc.h"

#include <stdlib.h>

enum { DEFAULT_BUFFER_BYTES = 512 * 1024 };

/* The buffer is that of the queue in which the packet would wait. */
static bool has_room(SL_UNUSED struct sim_flow_control *control, struct sim_network *network,
                     int in_port, int out_port, const struct sim_packet *packet)
{
    int64_t bytes = out_port < 0 ? sim_lane(network, in_port, packet->in_lane)->held_bytes
                                 : sim_queue(network, out_port, packet->lane)->bytes;
    return bytes + packet->bytes <= sim_port(network, in_port)->buffer_bytes;
}

static struct sim_flow_control *make_lossy(SL_UNUSED struct sim_spec *spec,
                                           SL_UNUSED const struct sim_setup *setup)
{
    struct sim_flow_control *control = sl_alloc(sizeof *control);
    *control = (struct sim_flow_control){.drops = true, .admit = has_room};
    return control;
}

static const struct maker {
    const char *name;
    struct sim_flow_control *(*make)(struct sim_spec *spec, const struct sim_setup *setup);
} MAKERS[] = {
    {"credit", NULL},
    {"lossy", make_lossy},
    {"pfc", sim_pfc_make},
    {"targeted-pfc", sim_targeted_pfc_make},
};

sl_status sim_links_make(const char *text, struct sim_setup *setup, struct sim_flow_control **out)
{
    struct sim_spec spec;
    sim_spec_open(&spec, text);
    const struct maker *maker = SIM_FIND_ROW("kind of link", spec.name, MAKERS);
    if (maker && maker->make) {
        if (!setup->switches.buffer_bytes)
            setup->switches.buffer_bytes = DEFAULT_BUFFER_BYTES;
        setup->switches.flow_control = *out = maker->make(&spec, setup);
    }
    sl_status status = maker ? sim_spec_check(&spec) : SL_ERR_ARG;
    sim_spec_close(&spec);
    return status;
}

void sim_links_free(struct sim_flow_control *links)
{
    if (links && links->release)
        links->release(links);
    free(links);
}
