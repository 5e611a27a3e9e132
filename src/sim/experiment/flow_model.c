/* The flow model against packets. */
#include "sim/experiment/experiment.h"
#include "sim/flow_model/study.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

#define TREE "pgft:m=16x16,w=1x8"
#define DRAGONFLY "dragonfly:p=3,a=6,h=3"

static double cpu_seconds(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

/* Pearson's, over the links between switches: a node's own link is no test of a model. */
static double correlate(const double *modelled, const struct sim_result *result)
{
    double n = 0, x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    for (int port = 0; port < result->topology->port_count; port++) {
        if (!sim_joins_switches(result->topology, port))
            continue;
        double counted = (double)result->links[port].bytes;
        n++;
        x += modelled[port];
        y += counted;
        xx += modelled[port] * modelled[port];
        yy += counted * counted;
        xy += modelled[port] * counted;
    }
    return (n * xy - x * y) / sqrt((n * xx - x * x) * (n * yy - y * y));
}

static const struct comparison {
    const char *topology, *routing, *traffic, *nodes;
    int kib;
} COMPARISONS[] = {
    {TREE, "dmodk", "stencil:4x6x8", "random:192", 1024},
    {TREE, "spray", "alltoall:192", "random:192", 32},
    {DRAGONFLY, "min", "stencil:4x8x8", "random:256", 1024},
    {DRAGONFLY, "valiant", "stencil:4x8x8", "random:256", 1024},
    {DRAGONFLY, "ugal", "stencil:4x8x8", "random:256", 1024},
    {DRAGONFLY, "ugal", "alltoall:192", NULL, 32},
};

static void compare(struct sim_lab *lab, const struct comparison *row)
{
    /* In one process, for the times to be comparable. */
    struct sim_study study =
        sim_study_default((struct sim_venue){.show_progress = lab->venue.show_progress});
    study.scenario.topology = row->topology;
    study.scenario.routing = row->routing;
    study.scenario.seed = lab->seed;
    study.traffic = row->traffic;
    study.scenario.replay.seating.node_list = row->nodes;
    study.bytes = row->kib * SL_KIB;
    struct sim_result result = {0};
    lab->status = sim_study_open(&study);
    double began = cpu_seconds();
    if (lab->status == SL_OK)
        lab->status = sim_study_simulate(&study, study.nodes, &(double){0}, &result);
    if (lab->status == SL_OK) {
        double between = cpu_seconds();
        struct sim_flow_loads loads = sim_study_model(&study, study.nodes);
        double speedup = (between - began) / (cpu_seconds() - between);
        double correlation = correlate(loads.link_bytes, &result);
        sim_finding(lab, correlation, "our aim: at least 0.9", correlation >= 0.9,
                    "Correlation, %s by %s", row->traffic, row->routing);
        sim_finding(lab, speedup, "our aim: at least 100", speedup >= 100,
                    "  times less CPU than packets");
        free(loads.link_bytes);
    }
    sim_result_destroy(&result);
    sim_study_destroy(&study);
}

static void try_size(struct sim_lab *lab, const char *topology, const char *routing)
{
    double began = cpu_seconds();
    struct sim_study study = sim_study_default((struct sim_venue){0});
    study.scenario.topology = topology;
    study.scenario.routing = routing;
    study.scenario.seed = lab->seed;
    study.traffic = "stencil:48x48x48";
    if (lab->status == SL_OK && (lab->status = sim_study_open(&study)) == SL_OK) {
        free(sim_study_model(&study, study.nodes).link_bytes);
        double seconds = cpu_seconds() - began;
        sim_finding(lab, seconds, "our aim: under 60", seconds < 60, "CPU seconds, %d nodes by %s",
                    study.topology->node_count, routing);
    }
    sim_study_destroy(&study);
}

static void try_flow_model(struct sim_lab *lab)
{
    for (size_t i = 0; i < SL_COUNT_OF(COMPARISONS) && lab->status == SL_OK; i++)
        compare(lab, &COMPARISONS[i]);
    try_size(lab, "pgft:m=48x48x48", "dmodk");
    try_size(lab, "dragonfly:p=13,a=26,h=13", "ugal");
}

const struct sim_experiment sim_flow_experiment = {
    "flow", "The flow model's link loads against packets, on a tree and a dragonfly",
    try_flow_model};
