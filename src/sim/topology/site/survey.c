#include "sim/topology/site/survey.h"

#include "sim/base/array.h"

#include <stdlib.h>
#include <string.h>

static void forget_terminal(struct sim_terminal *terminal)
{
    free(terminal->name);
    free(terminal->host);
}

void sim_survey_destroy(struct sim_survey *survey)
{
    for (int i = 0; i < survey->switch_count; i++)
        free(survey->switches[i].name);
    for (int i = 0; i < survey->terminal_count; i++)
        forget_terminal(&survey->terminals[i]);
    free(survey->switches);
    free(survey->terminals);
    free(survey->trunks);
    *survey = (struct sim_survey){0};
}

static int leader_of(int *leaders, int at)
{
    while (leaders[at] != at)
        at = leaders[at] = leaders[leaders[at]];
    return at;
}

/* By switch: one switch that stands for its fabric. */
static int *find_fabrics(const struct sim_survey *survey)
{
    int *leaders = SIM_ZEROED(int, survey->switch_count);
    for (int at = 0; at < survey->switch_count; at++)
        leaders[at] = at;
    for (int i = 0; i < survey->trunk_count; i++) {
        int leader = leader_of(leaders, survey->trunks[i].ends[0].at);
        leaders[leader] = leader_of(leaders, survey->trunks[i].ends[1].at);
    }
    for (int at = 0; at < survey->switch_count; at++)
        leaders[at] = leader_of(leaders, at);
    return leaders;
}

static int find_name(const struct sim_survey *survey, const char *name)
{
    for (int at = 0; at < survey->switch_count; at++)
        if (strcmp(survey->switches[at].name, name) == 0)
            return at;
    for (int i = 0; i < survey->terminal_count; i++)
        if (survey->terminals[i].host && strcmp(survey->terminals[i].host, name) == 0)
            return survey->terminals[i].socket.at;
    return -1;
}

/* Returns -1 after a failure. */
static int choose_fabric(const struct sim_survey *survey, const int *fabrics, const char *origin,
                         const char *within)
{
    int named = within ? find_name(survey, within) : 0;
    if (named < 0) {
        sl_fail(SL_ERR_ARG, "%.100s has no switch or host '%.60s'", origin, within);
        return -1;
    }
    int *sizes = SIM_ZEROED(int, survey->switch_count), total = 0, chosen = fabrics[named];
    for (int i = 0; i < survey->terminal_count; i++) {
        sizes[fabrics[survey->terminals[i].socket.at]] += survey->terminals[i].is_node;
        total += survey->terminals[i].is_node;
    }
    for (int at = 0; at < survey->switch_count && !within; at++)
        if (sizes[at] > sizes[chosen])
            chosen = at;
    if (sizes[chosen] == 0) {
        sl_fail(SL_ERR_ARG, "%.100s has no node on %s", origin,
                within ? "that fabric" : "a switch");
        chosen = -1;
    } else if (!within && sizes[chosen] < total) {
        sl_warn("%s has separate fabrics; taking the largest, with %d of the %d nodes "
                "(,within=HOST takes another)",
                origin, sizes[chosen], total);
    }
    free(sizes);
    return chosen;
}

static int by_name(const void *a, const void *b, void *switches)
{
    const struct sim_surveyed_switch *one = switches, *other = switches;
    one += *(const int *)a;
    other += *(const int *)b;
    int order = strverscmp(one->name, other->name);
    return order ? order : (one->guid > other->guid) - (one->guid < other->guid);
}

static int by_socket(const void *a, const void *b)
{
    const struct sim_terminal *one = a, *other = b;
    if (one->is_node != other->is_node)
        return other->is_node - one->is_node;
    return one->socket.at != other->socket.at ? one->socket.at - other->socket.at
                                              : one->socket.slot - other->socket.slot;
}

/* Returns each switch's new position, or -1. */
static int *keep_switches(struct sim_survey *survey, const int *fabrics, int chosen)
{
    int *order = SIM_ZEROED(int, survey->switch_count), count = 0;
    int *positions = SIM_ZEROED(int, survey->switch_count);
    for (int at = 0; at < survey->switch_count; at++) {
        positions[at] = -1;
        if (fabrics[at] == chosen)
            order[count++] = at;
        else
            free(survey->switches[at].name);
    }
    qsort_r(order, (size_t)count, sizeof *order, by_name, survey->switches);
    struct sim_surveyed_switch *kept = SIM_ZEROED(struct sim_surveyed_switch, count);
    for (int at = 0; at < count; at++) {
        kept[at] = survey->switches[order[at]];
        positions[order[at]] = at;
    }
    free(survey->switches);
    free(order);
    survey->switches = kept;
    survey->switch_count = count;
    return positions;
}

static void keep_cables(struct sim_survey *survey, const int *positions)
{
    int terminals = 0, trunks = 0;
    for (int i = 0; i < survey->terminal_count; i++) {
        struct sim_terminal terminal = survey->terminals[i];
        terminal.socket.at = positions[terminal.socket.at];
        if (terminal.socket.at >= 0)
            survey->terminals[terminals++] = terminal;
        else
            forget_terminal(&terminal);
    }
    for (int i = 0; i < survey->trunk_count; i++) {
        struct sim_trunk trunk = survey->trunks[i];
        trunk.ends[0].at = positions[trunk.ends[0].at];
        trunk.ends[1].at = positions[trunk.ends[1].at];
        if (trunk.ends[0].at >= 0)
            survey->trunks[trunks++] = trunk;
    }
    survey->terminal_count = terminals;
    survey->trunk_count = trunks;
    qsort(survey->terminals, (size_t)terminals, sizeof *survey->terminals, by_socket);
}

sl_status sim_survey_settle(struct sim_survey *survey, const char *origin, const char *within)
{
    int *fabrics = find_fabrics(survey), chosen = choose_fabric(survey, fabrics, origin, within);
    if (chosen >= 0) {
        int *positions = keep_switches(survey, fabrics, chosen);
        keep_cables(survey, positions);
        free(positions);
    }
    free(fabrics);
    return chosen >= 0 ? SL_OK : SL_ERR_ARG;
}
