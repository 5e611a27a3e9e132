/* The routings of fat-trees. */
#include "base/memory.h"
#include "sim/base/random.h"
#include "sim/experiment/experiment.h"
#include "sim/routing/contention.h"

#include <stdlib.h>

enum { NODES = 64, LEAF_NODES = 8, IO_NODES = 8, PLACEMENTS = 100 };
#define FULL_TREE "pgft:m=4x4x4"
#define CASE_TREE "pgft:m=8x4x2,w=1x2x1,p=1x1x4"
#define CASE_IO_NODES "7-63/8"

struct flows {
    struct sim_pair pairs[NODES * IO_NODES];
    size_t count;
};

/* The most flows on any link, and the highest risk. */
struct worst {
    int flows, risk;
};

static struct worst judge(struct sim_lab *lab, const char *tree, const char *io_nodes,
                          const char *routing_name, struct flows flows)
{
    struct sim_scenario scenario = sim_scenario_default();
    scenario.topology = tree;
    scenario.node_types = io_nodes;
    scenario.routing = routing_name;
    scenario.seed = lab->seed;
    struct sim_topology *topology = NULL;
    struct sim_routing *routing = NULL;
    struct worst worst = {0};
    if (lab->status != SL_OK ||
        (lab->status = sim_scenario_wire(&scenario, &topology, &routing)) != SL_OK)
        return worst;
    struct sim_contention *ports = sim_contention_count(routing, flows.pairs, flows.count, NULL);
    for (int port = 0; port < topology->port_count; port++)
        worst = (struct worst){SL_MAX(worst.flows, ports[port].flows),
                               SL_MAX(worst.risk, sim_risk(ports[port]))};
    free(ports);
    sim_routing_free(routing);
    sim_topology_free(topology);
    return worst;
}

static int most_flows_of_shifts(struct sim_lab *lab, const char *routing)
{
    int most = 0;
    for (int shift = 1; shift < NODES; shift++) {
        struct flows flows = {.count = NODES};
        for (int node = 0; node < NODES; node++)
            flows.pairs[node] = (struct sim_pair){node, (node + shift) % NODES, 0};
        int count = judge(lab, FULL_TREE, NULL, routing, flows).flows;
        most = SL_MAX(most, count);
    }
    return most;
}

static void try_dmodk(struct sim_lab *lab)
{
    int dmodk = most_flows_of_shifts(lab, "dmodk"), random = most_flows_of_shifts(lab, "random");
    sim_finding(lab, dmodk, "theory: 1", dmodk == 1, "Most flows on a link in any shift, dmodk");
    sim_finding(lab, random, "theory: above 1", random > 1, "The same, random");
    const char *run =
        "--topology " FULL_TREE " --traffic shift:19 --load 1 --arrivals paced --duration 40us";
    double load = sim_measure(lab, "%s --routing dmodk", run).loads.mean;
    sim_finding(lab, load, "theory: 1", load > 0.97, "Accepted load of shift:19, dmodk");
    sim_finding(lab, sim_measure(lab, "%s --routing random", run).loads.mean, NULL,
                SIM_FOR_COMPARISON, "The same, random");
}

const struct sim_experiment sim_dmodk_experiment = {
    "dmodk", "Dmodk against random routing, for shifts on " FULL_TREE, try_dmodk};

/* Every other node sends to the I/O node of the matching leaf in the other half, or to all of that
 * half's. `io_nodes` has one of each leaf. */
static struct flows flows_to_io(const int *io_nodes, bool is_to_all)
{
    struct flows flows = {0};
    for (int node = 0; node < NODES; node++) {
        int leaf = node / LEAF_NODES, matching = (leaf + IO_NODES / 2) % IO_NODES;
        for (int other = 0; other < IO_NODES && node != io_nodes[leaf]; other++)
            if (other == matching ||
                (is_to_all && other / (IO_NODES / 2) == matching / (IO_NODES / 2)))
                flows.pairs[flows.count++] = (struct sim_pair){node, io_nodes[other], 0};
    }
    return flows;
}

static void try_case_study(struct sim_lab *lab)
{
    static const struct {
        const char *routing, *expected;
        int risk;
    } CASES[] = {{"dmodk", "by hand: 4", 4},
                 {"smodk", "by hand: 4", 4},
                 {"gdmodk", "by hand: 1", 1},
                 {"gsmodk", "by hand: 4", 4},
                 {"random", NULL, 0}};
    const int io_nodes[IO_NODES] = {7, 15, 23, 31, 39, 47, 55, 63};
    for (size_t i = 0; i < SL_COUNT_OF(CASES); i++) {
        int risk =
            judge(lab, CASE_TREE, CASE_IO_NODES, CASES[i].routing, flows_to_io(io_nodes, false))
                .risk;
        sim_finding(lab, risk, CASES[i].expected,
                    CASES[i].expected ? risk == CASES[i].risk : SIM_FOR_COMPARISON,
                    "Risk of congestion, %s", CASES[i].routing);
    }
    int risk = judge(lab, CASE_TREE, CASE_IO_NODES, "gdmodk", flows_to_io(io_nodes, true)).risk;
    sim_finding(lab, risk, "by hand: 2", risk == 2, "The same to all four I/O nodes, gdmodk");
}

static void try_rate(struct sim_lab *lab, const char *routing, int sharers, const char *expected)
{
    double load = sim_measure(lab,
                              "--topology " CASE_TREE " --node-types " CASE_IO_NODES
                              " --traffic io --load 1 --routing %s",
                              routing)
                      .loads.mean;
    sim_finding(lab, load, expected, fabs(load * sharers - 1) < 0.03, "Rate of a flow, %s",
                routing);
}

static void try_placements(struct sim_lab *lab)
{
    uint64_t random = sim_hash((uint64_t)lab->seed, 0);
    double plain = 0, typed = 0;
    for (int i = 0; i < PLACEMENTS; i++) {
        int io[IO_NODES];
        for (int leaf = 0; leaf < IO_NODES; leaf++)
            io[leaf] = leaf * LEAF_NODES + sim_random_below(&random, LEAF_NODES);
        char *list = sl_format("%d,%d,%d,%d,%d,%d,%d,%d", io[0], io[1], io[2], io[3], io[4], io[5],
                               io[6], io[7]);
        plain += judge(lab, CASE_TREE, list, "dmodk", flows_to_io(io, false)).risk;
        typed += judge(lab, CASE_TREE, list, "gdmodk", flows_to_io(io, false)).risk;
        free(list);
    }
    sim_finding(lab, plain / PLACEMENTS, NULL, SIM_FOR_COMPARISON,
                "Mean risk with I/O anywhere in its leaf, dmodk");
    sim_finding(lab, typed / PLACEMENTS, "our aim: below dmodk", typed < plain, "The same, gdmodk");
}

static void try_gdmodk(struct sim_lab *lab)
{
    try_case_study(lab);
    try_rate(lab, "dmodk", 28, "by hand: 1/28");
    try_rate(lab, "gdmodk", 7, "by hand: 1/7");
    try_placements(lab);
}

const struct sim_experiment sim_gdmodk_experiment = {
    "gdmodk", "Gdmodk against Dmodk, for traffic to I/O nodes on " CASE_TREE, try_gdmodk};
