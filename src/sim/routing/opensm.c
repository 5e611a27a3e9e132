#include "sim/routing/opensm.h"

#include "base/draft.h"
#include "sim/base/array.h"
#include "sim/topology/site/site.h"

#include <inttypes.h>
#include <stdlib.h>

/* Something with a LID. */
struct target {
    const char *name;
    struct sim_address address;
    struct sim_socket socket; /* A switch is at its own slot -1, which is port 0. */
    int node;                 /* Or -1. */
};

struct tables {
    struct sim_routing *routing;
    const struct sim_site *site;
    struct target *targets;
    int target_count;
};

static int by_lid(const void *a, const void *b)
{
    return ((const struct target *)a)->address.lid - ((const struct target *)b)->address.lid;
}

static struct tables list_targets(const struct sim_site *site)
{
    const struct sim_survey *survey = &site->survey;
    struct target *targets =
        SIM_ZEROED(struct target, survey->switch_count + survey->terminal_count);
    int count = 0;
    for (int at = 0; at < survey->switch_count; at++)
        targets[count++] =
            (struct target){survey->switches[at].name, survey->switches[at].address, {at, -1}, -1};
    for (int i = 0; i < survey->terminal_count; i++) {
        const struct sim_terminal *terminal = &survey->terminals[i];
        targets[count++] = (struct target){terminal->name, terminal->address, terminal->socket,
                                           terminal->is_node ? i : -1};
    }
    qsort(targets, (size_t)count, sizeof *targets, by_lid);
    return (struct tables){.site = site, .targets = targets, .target_count = count};
}

static int last_lid(const struct target *target)
{
    return target->address.lid + (1 << target->address.lmc) - 1;
}

sl_status sim_opensm_check(const struct sim_routing *routing)
{
    const struct sim_site *site = sim_site_of(routing->topology);
    if (!site || !site->survey.switches[0].guid)
        return sl_fail(SL_ERR_ARG,
                       "tables need the fabric's GUIDs: use --topology ibnetdiscover:FILE");
    if (!routing->is_by_destination)
        return sl_fail(SL_ERR_ARG,
                       "a table goes by the destination alone: choose dmodk, gdmodk or random");
    struct tables tables = list_targets(site);
    sl_status status = SL_OK;
    for (int i = 0; i < tables.target_count && status == SL_OK; i++) {
        const struct target *target = &tables.targets[i];
        if (!target->address.lid || !target->address.guid)
            status = sl_fail(SL_ERR_ARG,
                             "%s has no LID or GUID; run ibnetdiscover once a subnet manager is up",
                             target->name);
        else if (i > 0 && last_lid(target - 1) >= target->address.lid)
            status = sl_fail(SL_ERR_ARG, "%s and %s both have LID %d", target[-1].name,
                             target->name, target->address.lid);
    }
    free(tables.targets);
    return status;
}

/* Traffic to what is no node keeps to the same order of switches, so it adds no deadlock. */
static int slot_towards(const struct tables *tables, int at, const struct target *target)
{
    int first = tables->site->topology.node_count;
    if (at == target->socket.at)
        return target->socket.slot;
    if (target->node >= 0)
        return tables->routing->step(tables->routing, &(struct sim_place){.device = first + at},
                                     &(struct sim_packet){.destination = target->node});
    struct sim_choices choices =
        sim_up_down_choices(tables->site->paths, first + at, first + target->socket.at);
    return choices.slots[target->address.lid % choices.count];
}

/* OpenSM goes by the GUID in a row's comment, so the tables outlast a change of LIDs. */
static void print_table(FILE *file, const struct tables *tables, int at)
{
    const struct sim_surveyed_switch *here = &tables->site->survey.switches[at];
    const struct target *end = tables->targets + tables->target_count;
    fprintf(file, "Unicast lids [0-%d] of switch Lid %d guid 0x%016" PRIx64 " ('%s'):\n",
            last_lid(end - 1), here->address.lid, here->guid, here->name);
    int rows = 0;
    for (const struct target *target = tables->targets; target < end; target++) {
        int port = slot_towards(tables, at, target) + 1;
        for (int lid = target->address.lid; lid <= last_lid(target); lid++, rows++)
            fprintf(file, "0x%04x %03d # portguid 0x%016" PRIx64 ": '%s'\n", (unsigned)lid, port,
                    target->address.guid, target->name);
    }
    fprintf(file, "%d lids dumped\n", rows);
}

static void print_tables(FILE *file, const void *data)
{
    const struct tables *tables = data;
    for (int at = 0; at < tables->site->survey.switch_count; at++)
        print_table(file, tables, at);
}

sl_status sim_opensm_write(const char *path, struct sim_routing *routing)
{
    struct tables tables = list_targets(sim_site_of(routing->topology));
    tables.routing = routing;
    sl_status status = sl_draft_write(path, print_tables, &tables);
    free(tables.targets);
    return status;
}
