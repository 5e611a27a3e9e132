/* Who goes first: the shares of an output, and the techniques of datacenter traffic control. */
#include "sim/experiment/flow_runs.h"

#include <math.h>

#define SWAP_PS (200 * SIM_US)

/* Two classes fill one output, and swap the lengths of their packets. The short ones come first. */
static const struct sim_flow CLASSES[] = {{0, 2, .stop_ps = SWAP_PS, .packet_bytes = 64},
                                          {1, 2, .start_ps = SWAP_PS, .packet_bytes = 64},
                                          {1, 2, .stop_ps = SWAP_PS, .packet_bytes = 1500},
                                          {0, 2, .start_ps = SWAP_PS, .packet_bytes = 1500}};

static double short_packets_percent(struct sim_lab *lab, const char *outputs, bool is_after_swap)
{
    struct sim_trial trial;
    lab->script = (struct sim_flow_script){CLASSES, SL_COUNT_OF(CLASSES), NULL};
    sim_try(lab, &trial,
            "--topology switch:3 --packet 1500 --links pfc --buffer 16K --congestion none "
            "--priorities source:2 --outputs %s --warm-up %s --duration 150us",
            outputs, is_after_swap ? "250us" : "50us");
    double percent = 100 * sim_lab_flows(lab, &trial, 0, 2).goodput_gbps /
                     sim_lab_flows(lab, &trial, 0, 0).goodput_gbps;
    sim_trial_destroy(&trial);
    return percent;
}

static void try_drr(struct sim_lab *lab)
{
    static const struct {
        const char *name, *outputs, *expected;
        double percent, tolerance;
    } WAYS[] = {{"DRR that counts bytes", "drr", "theory: 50", 50, 1},
                {"DRR that counts frames", "drr:counts=frames", "theory: 4.1", 4.1, 0.1},
                {"DRR-AWC over frames", "drr-awc:counts=frames", "our aim: 48 to 52", 50, 2},
                {"DRR that counts cells", "drr:counts=cells", "theory: 20.4", 20.4, 0.5},
                {"DRR-AWC over cells", "drr-awc:counts=cells", "our aim: 48 to 52", 50, 2}};
    for (size_t i = 0; i < 2 * SL_COUNT_OF(WAYS); i++) {
        double percent = short_packets_percent(lab, WAYS[i / 2].outputs, i % 2);
        sim_finding(lab, percent, WAYS[i / 2].expected,
                    fabs(percent - WAYS[i / 2].percent) <= WAYS[i / 2].tolerance, "%s%s",
                    i % 2 ? "  After the swap" : WAYS[i / 2].name,
                    i % 2 ? "" : ": the short packets' share, %");
    }
}

const struct sim_experiment sim_drr_experiment = {
    "drr-awc", "Two equal classes with packets of 64 and 1,500 bytes at one output", try_drr};

enum technique { PLAIN, REMAINING, SENT, DEADLINE, PACING, FLOWLETS, SPRAYING, TECHNIQUES };

static const struct {
    const char *name, *options;
} TECHNIQUE[TECHNIQUES] = {
    [PLAIN] = {"plain", ""},
    [REMAINING] = {"remaining", "--priorities remaining"},
    [SENT] = {"sent", "--priorities sent"},
    [DEADLINE] = {"deadline", "--priorities deadline"},
    [PACING] = {"pacing", "--congestion dctcp:window=40K,paced=yes"},
    [FLOWLETS] = {"flowlets", "--routing flowlet:gap=2us"},
    [SPRAYING] = {"spraying", "--routing spray"},
};

struct outcome {
    struct sim_flow_figures all, brief, lengthy;
    double peak_queue_bytes; /* The mean over the switches' ports. */
};

static double mean_peak_bytes(const struct sim_trial *trial)
{
    const struct sim_topology *topology = trial->topology;
    int first = topology->first_port[topology->node_count];
    double sum = 0;
    for (int port = first; port < topology->port_count; port++)
        sum += (double)trial->result.links[port].peak_queue_bytes;
    return sum / (topology->port_count - first);
}

static struct outcome try_technique(struct sim_lab *lab, enum technique technique, double load)
{
    struct sim_trial trial;
    struct outcome got = {0};
    if (sim_try(lab, &trial,
                "--topology pgft:m=4x4 --routing ecmp --latency 1us --packet 4K --links lossy "
                "--flows pareto:mean=100K,deadline=3 --congestion dctcp:window=40K --load %g "
                "--warm-up 1ms --duration 5ms %s",
                load, TECHNIQUE[technique].options)) {
        const struct sim_workload *flows = trial.setup.workload;
        got = (struct outcome){
            sim_flows_sum_up(flows, (struct sim_flow_choice){0}),
            sim_flows_sum_up(flows, (struct sim_flow_choice){.most_bytes = 32 * 1024}),
            sim_flows_sum_up(flows, (struct sim_flow_choice){.above_bytes = SL_MIB}),
            mean_peak_bytes(&trial)};
    }
    sim_trial_destroy(&trial);
    json_array_append_new(
        lab->table,
        json_pack("{s:f, s:s, s:f, s:f, s:f, s:f, s:f, s:f, s:f}", "load", load, "technique",
                  TECHNIQUE[technique].name, "short_us", got.brief.mean_completion_ns / 1000,
                  "short_p99", got.brief.p99_completion_ns / 1000, "long_us",
                  got.lengthy.mean_completion_ns / 1000, "long_p99",
                  got.lengthy.p99_completion_ns / 1000, "late_%", 100 * got.all.late_fraction,
                  "peak_KiB", got.peak_queue_bytes / 1024, "reordered_%",
                  100 * got.all.reordered_fraction));
    return got;
}

static void compare(struct sim_lab *lab, double with, double without, const char *what, double load)
{
    sim_finding(lab, with / without, "our aim: below 1", with < without, "At %g, %s over without",
                load, what);
}

static void try_datacenter(struct sim_lab *lab)
{
    static const double LOADS[] = {0.3, 0.6, 0.8};
    for (size_t i = 0; i < SL_COUNT_OF(LOADS); i++) {
        struct outcome got[TECHNIQUES];
        for (int technique = 0; technique < TECHNIQUES; technique++)
            got[technique] = try_technique(lab, technique, LOADS[i]);
        compare(lab, got[REMAINING].brief.mean_completion_ns, got[PLAIN].brief.mean_completion_ns,
                "short flows' time with priorities", LOADS[i]);
        compare(lab, got[DEADLINE].all.late_fraction, got[PLAIN].all.late_fraction,
                "late flows with earliest deadline first", LOADS[i]);
        compare(lab, got[PACING].peak_queue_bytes, got[PLAIN].peak_queue_bytes,
                "peak queues with pacing", LOADS[i]);
        compare(lab, got[FLOWLETS].lengthy.mean_completion_ns,
                got[PLAIN].lengthy.mean_completion_ns, "long flows' time with flowlets", LOADS[i]);
    }
}

const struct sim_experiment sim_datacenter_experiment = {
    "datacenter", "Priorities, deadlines, pacing and multipath, with heavy-tailed flows",
    try_datacenter};
