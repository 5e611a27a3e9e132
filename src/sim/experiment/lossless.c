/* In a network that drops nothing, congestion spreads back to flows that have no part in it. These
 * are three remedies. */
#include "sim/experiment/flow_runs.h"

enum { LINK_GBPS = 100 };

/* Two leaves of eight nodes, with one path between them. Flow 0, the victim, shares that with flow
 * 1, whose destination all the other flows want too. */
#define TWO_LEAVES "pgft:m=8x2,w=1x1"
#define VICTIM_LOAD 0.6
static const struct sim_flow CROWD[] = {{1, 9, .load = (float)VICTIM_LOAD},
                                        {0, 8, .load = 0},
                                        {10, 8, .load = 0},
                                        {11, 8, .load = 0},
                                        {12, 8, .load = 0},
                                        {13, 8, .load = 0},
                                        {14, 8, .load = 0},
                                        {15, 8, .load = 0}};

struct crowding {
    double victim_percent; /* Of its rate when it is alone. */
    struct sim_flow_figures crowd;
    double mishaps; /* Packets that were dropped or overtaken. */
};

static struct crowding crowd_in(struct sim_lab *lab, const char *links, const char *congestion,
                                const char *times)
{
    struct crowding crowding = {0};
    double victim_gbps[2];
    for (int is_crowded = 0; is_crowded < 2; is_crowded++) {
        struct sim_trial trial;
        lab->script = (struct sim_flow_script){CROWD, is_crowded ? SL_COUNT_OF(CROWD) : 1, NULL};
        sim_try(lab, &trial,
                "--topology " TWO_LEAVES " --latency 500ns --packet 4K --buffer 256K --links %s "
                "--congestion %s %s",
                links, congestion, times);
        victim_gbps[is_crowded] = sim_lab_flows(lab, &trial, 0, 1).goodput_gbps;
        crowding.crowd = sim_lab_flows(lab, &trial, 1, 0);
        crowding.mishaps += (double)trial.result.counts.dropped +
                            sim_lab_flows(lab, &trial, 0, 0).reordered_fraction *
                                (double)trial.result.counts.measured.packets;
        sim_trial_destroy(&trial);
    }
    crowding.victim_percent = 100 * victim_gbps[1] / victim_gbps[0];
    return crowding;
}

static void try_pfc(struct sim_lab *lab)
{
    static const char *const LINKS[] = {"pfc", "targeted-pfc:largest", "targeted-pfc:sampled"};
    double mishaps = 0;
    for (size_t i = 0; i < SL_COUNT_OF(LINKS); i++) {
        struct crowding got = crowd_in(lab, LINKS[i], "none", "--warm-up 1ms --duration 10ms");
        sim_finding(lab, got.victim_percent, i ? "our aim: 90 or more" : NULL,
                    i ? got.victim_percent >= 90 : SIM_FOR_COMPARISON,
                    "%s: the victim's rate, %% of its rate alone", LINKS[i]);
        sim_finding(lab, got.crowd.goodput_gbps, NULL, SIM_FOR_COMPARISON,
                    "  The congested link, Gb/s");
        mishaps += got.mishaps;
    }
    sim_finding(lab, mishaps, "our aim: none", mishaps == 0, "Packets dropped or out of order");
}

const struct sim_experiment sim_pfc_experiment = {
    "pfc", "A victim beside a 7-to-1 incast, under PFC and Targeted PFC", try_pfc};

static void try_infiniband(struct sim_lab *lab)
{
    const char *times = "--warm-up 20ms --duration 20ms";
    struct crowding off = crowd_in(lab, "credit", "none", times);
    struct crowding on = crowd_in(lab, "credit", "infiniband", times);
    sim_finding(lab, off.victim_percent, NULL, SIM_FOR_COMPARISON,
                "No control: the victim's rate, %% of its rate alone");
    sim_finding(lab, on.victim_percent, "our aim: 90 or more", on.victim_percent >= 90,
                "With FECN and BECN");
    sim_finding(lab, on.crowd.fairness, "our aim: 0.95 or more", on.crowd.fairness >= 0.95,
                "  Fairness among the incast's flows");
    sim_finding(lab, on.crowd.goodput_gbps, NULL, SIM_FOR_COMPARISON, "  The congested link, Gb/s");
}

const struct sim_experiment sim_infiniband_experiment = {
    "infiniband", "A victim beside a 7-to-1 incast, under InfiniBand's congestion control",
    try_infiniband};

/* Every fourth node sends to node 0 for a while. The other 47 send to each other all along. */
enum { TREE_NODES = 64, HOT_FLOWS = 16, BYSTANDERS = TREE_NODES - HOT_FLOWS - 1 };
#define BYSTANDER_LOAD 0.3
#define HOT_SPOT_PS (20 * SIM_US)

static bool is_bystander(int node)
{
    return node != 0 && node % 4 != 1;
}

/* The hot flows come first. */
static int list_flows(struct sim_flow *flows)
{
    int count = 0;
    for (; count < HOT_FLOWS; count++)
        flows[count] = (struct sim_flow){4 * count + 1, 0, .start_ps = HOT_SPOT_PS};
    for (int from = 0; from < TREE_NODES; from++)
        for (int to = 0; to < TREE_NODES; to++)
            if (from != to && is_bystander(from) && is_bystander(to))
                flows[count++] =
                    (struct sim_flow){from, to, .load = (float)BYSTANDER_LOAD / (BYSTANDERS - 1)};
    return count;
}

struct hot_spot {
    struct sim_flow_figures bystanders;
    double busy_percent;
};

static struct hot_spot run_tree(struct sim_lab *lab, const char *options, const char *times)
{
    struct sim_trial trial;
    sim_try(lab, &trial, "--topology pgft:m=4x4x4 --latency 10ns --delay 20ns --buffer 4K %s %s",
            options, times);
    struct hot_spot got = {sim_lab_flows(lab, &trial, HOT_FLOWS, 0),
                           100 * sim_lab_flows(lab, &trial, 0, HOT_FLOWS).goodput_gbps / LINK_GBPS};
    sim_trial_destroy(&trial);
    return got;
}

static void try_mvcm(struct sim_lab *lab)
{
    static const struct {
        const char *name, *options;
    } WAYS[] = {{"No control", "--congestion none"},
                {"Marking at inputs", "--congestion mvcm --marking mvpm:input"},
                {"Marking at outputs", "--congestion mvcm --marking mvpm:output"},
                {"MVCM", "--congestion mvcm"}};
    struct sim_flow flows[HOT_FLOWS + BYSTANDERS * (BYSTANDERS - 1)];
    lab->script = (struct sim_flow_script){flows, list_flows(flows), NULL};
    double calm_ns =
        run_tree(lab, WAYS[0].options, "--warm-up 2us --duration 18us").bystanders.latency_ns;
    sim_finding(lab, calm_ns, NULL, SIM_FOR_COMPARISON,
                "Bystanders' latency before the hot spot, ns");
    for (size_t i = 0; i < SL_COUNT_OF(WAYS); i++) {
        struct hot_spot got = run_tree(lab, WAYS[i].options, "--warm-up 20us --duration 200us");
        bool is_judged = i == SL_COUNT_OF(WAYS) - 1;
        double growth = got.bystanders.latency_ns / calm_ns;
        sim_finding(lab, growth, is_judged ? "our aim: up to 1.25" : NULL,
                    is_judged ? growth <= 1.25 : SIM_FOR_COMPARISON,
                    "%s: their latency during it, over that", WAYS[i].name);
        sim_finding(lab, got.busy_percent, is_judged ? "our aim: 90 or more" : NULL,
                    is_judged ? got.busy_percent >= 90 : SIM_FOR_COMPARISON,
                    "  The hot link is busy, %%");
        if (i > 0)
            sim_finding(lab, 100 * got.bystanders.validated_fraction, NULL, SIM_FOR_COMPARISON,
                        "  Bystanders' packets taken for hot, %%");
    }
    lab->script = (struct sim_flow_script){0};
}

const struct sim_experiment sim_mvcm_experiment = {
    "mvcm", "Two-bit marking and MVCM, with a 16-to-1 hot spot on pgft:m=4x4x4", try_mvcm};
