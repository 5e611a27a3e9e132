/* Slurm's lists of names, and the paths through wirings that are no trees. */
#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/topology/site/hostlist.h"
#include "sim/topology/site/site.h"
#include "sim/trials.h"

#include <stdlib.h>
#include <string.h>

enum { TEXT_BYTES = 200 };

static sl_status note_name(const char *name, void *text)
{
    size_t used = strlen(text);
    snprintf((char *)text + used, TEXT_BYTES - used, "%s ", name);
    return SL_OK;
}

UNIT_TEST(lists_expand_as_in_slurm)
{
    static const char *const CASES[][2] = {{"a,n[08-10,3]", "a n08 n09 n10 n3 "},
                                           {"r[1-2]n[0-1]-ib", "r1n0-ib r1n1-ib r2n0-ib r2n1-ib "},
                                           {"n[9-10], m[ 1 - 2, 4 ],", "n9 n10 m1 m2 m4 "},
                                           {"[3-4]", "3 4 "},
                                           {"n[1-2", ""},
                                           {"a,n[2-1]", ""},
                                           {"n[]", ""},
                                           {"n1]", ""},
                                           {"n[1-99999999999999]", ""},
                                           {"n[1-4]m[1-3]", ""}};
    for (size_t i = 0; i < SL_COUNT_OF(CASES); i++) {
        char text[TEXT_BYTES] = "";
        assert_int_equal(sim_hostlist_visit(CASES[i][0], 10, note_name, text) == SL_OK,
                         *CASES[i][1] != 0);
        assert_string_equal(text, CASES[i][1]);
    }
}

static struct sim_socket take_socket(struct sim_survey *survey, int at)
{
    return (struct sim_socket){at, survey->switches[at].slot_count++};
}

static void add_switch(struct sim_survey *survey, int node_count)
{
    int at = survey->switch_count;
    *SIM_PUSH(survey->switches, survey->switch_count) =
        (struct sim_surveyed_switch){.name = sl_format("s%d", at)};
    while (node_count-- > 0)
        *SIM_PUSH(survey->terminals, survey->terminal_count) = (struct sim_terminal){
            .name = sl_copy_text("n"), .is_node = true, .socket = take_socket(survey, at)};
}

static void join(struct sim_survey *survey, int at, int other)
{
    if (at != other && survey->switches)
        *SIM_PUSH(survey->trunks, survey->trunk_count) =
            (struct sim_trunk){.ends = {take_socket(survey, at), take_socket(survey, other)}};
}

static struct sim_topology *build(struct sim_survey *survey)
{
    struct sim_topology *topology = NULL;
    struct sim_cabling cabling = {100, SIM_NS, SIM_NS, SIM_MOST_PORTS};
    assert_ok(sim_site_make(survey, "test", NULL, &cabling, &topology));
    return topology;
}

/* `waits[a * ports + b]`: a packet that came by link a may ask for link b. */
static void note_waits(const struct sim_site *site, int target, bool *waits)
{
    const struct sim_topology *topology = &site->topology;
    for (int device = topology->node_count; device < topology->device_count; device++) {
        struct sim_choices first = sim_up_down_choices(site->paths, device, target);
        assert_int_equal(first.count > 0, device != target);
        for (int i = 0; i < first.count; i++) {
            int port = topology->first_port[device] + first.slots[i];
            int next = topology->links[port].to_device;
            struct sim_choices second = sim_up_down_choices(site->paths, next, target);
            for (int j = 0; j < second.count; j++)
                waits[port * topology->port_count + topology->first_port[next] + second.slots[j]] =
                    true;
        }
    }
}

enum { UNSEEN, ON_PATH, CLEARED };

static void assert_no_cycle(const bool *waits, int count, int port, char *states)
{
    assert_int_not_equal(states[port], ON_PATH);
    if (states[port] == CLEARED)
        return;
    states[port] = ON_PATH;
    for (int next = 0; next < count; next++)
        if (waits[port * count + next])
            assert_no_cycle(waits, count, next, states);
    states[port] = CLEARED;
}

/* With a way on from everywhere, no cycle also means that every path ends at its target. */
UNIT_TEST(no_wiring_can_deadlock)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        uint64_t random = sim_hash(seed, 0);
        struct sim_survey survey = {0};
        int count = 2 + sim_random_below(&random, 20);
        for (int at = 0; at < count; at++) {
            add_switch(&survey, (at == 0) + sim_random_below(&random, 5) / 2);
            join(&survey, at, seed % 2 ? SL_MAX(0, at - 1) : sim_random_below(&random, at));
        }
        for (int i = sim_random_below(&random, 2 * count); i > 0; i--) {
            int at = sim_random_below(&random, count);
            join(&survey, at, sim_random_below(&random, count));
        }
        struct sim_topology *topology = build(&survey);
        int ports = topology->port_count;
        bool *waits = SIM_ZEROED(bool, ports *ports);
        char *states = SIM_ZEROED(char, ports);
        for (int target = topology->node_count; target < topology->device_count; target++)
            note_waits(sim_site_of(topology), target, waits);
        for (int port = 0; port < ports; port++)
            assert_no_cycle(waits, ports, port, states);
        free(states);
        free(waits);
        sim_topology_free(topology);
    }
}

UNIT_TEST(a_surveyed_fat_tree_has_the_choices_of_a_generated_one)
{
    struct sim_topology *tree = NULL;
    struct sim_cabling cabling = {100, SIM_NS, SIM_NS, SIM_MOST_PORTS};
    assert_ok(sim_topology_make("pgft:m=4x3x3,w=1x2x3,p=1x2x1", &cabling, &tree));
    struct sim_survey survey = {0};
    int nodes = tree->node_count;
    for (int device = nodes; device < tree->device_count; device++)
        add_switch(&survey, tree->levels[device] == 1 ? 4 : 0);
    for (int port = tree->first_port[nodes]; port < tree->port_count; port++)
        if (tree->links[port].to_port > port)
            join(&survey, sim_port_device(tree, port) - nodes, tree->links[port].to_device - nodes);
    struct sim_topology *site = build(&survey);
    for (int pair = 0; pair < nodes * nodes; pair++) {
        int device = pair / nodes, node = pair % nodes;
        do {
            struct sim_choices want = tree->choices(tree, device, node),
                               got = site->choices(site, device, node);
            assert_int_equal(got.count, want.count);
            int next =
                tree->links[tree->first_port[device] + want.slots[node / want.divisor % want.count]]
                    .to_device;
            device =
                site->links[site->first_port[device] + got.slots[node / got.divisor % got.count]]
                    .to_device;
            assert_int_equal(device, next);
        } while (device != node);
    }
    sim_topology_free(site);
    sim_topology_free(tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_expand_as_in_slurm), cmocka_unit_test(no_wiring_can_deadlock),
        cmocka_unit_test(a_surveyed_fat_tree_has_the_choices_of_a_generated_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
