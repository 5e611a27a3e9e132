/* Congestion controllers, on the switch of rlcc/arena.h. */
#include "base/clock.h"
#include "sim/base/random.h"
#include "sim/experiment/flow_runs.h"
#include "sim/rlcc/train.h"

static const struct {
    enum sim_bout_kind kind;
    int flow_count;
} BOUTS[] = {{SIM_INCAST, 2},    {SIM_INCAST, 16},   {SIM_INCAST, 64},     {SIM_INCAST, 256},
             {SIM_INCAST, 1024}, {SIM_INCAST, 8192}, {SIM_ALL_TO_ALL, 48}, {SIM_INTERRUPTED, 21}};

struct score {
    struct sim_flow_figures all;
    double goodput_percent; /* Of what the links can carry. */
    double inflation;       /* The round trip over its base. */
};

static struct score score_of(struct sim_lab *lab, const struct sim_controller *controller,
                             struct sim_bout bout)
{
    struct sim_trial trial = {0};
    if (lab->status == SL_OK)
        lab->status = sim_bout_run(&trial, lab->venue, lab->seed, bout, controller);
    struct sim_flow_figures all = sim_lab_flows(lab, &trial, 0, 0);
    sim_trial_destroy(&trial);
    return (struct score){all, 100 * all.goodput_gbps / sim_bout_capacity_gbps(bout),
                          all.rtt_ns / all.base_rtt_ns};
}

/* Runs one of BOUTS, and gives it a row in the table. */
static struct score enter(struct sim_lab *lab, const struct sim_controller *controller,
                          size_t index)
{
    static const char *const KINDS[] = {
        [SIM_INCAST] = "incast", [SIM_ALL_TO_ALL] = "all-to-all", [SIM_INTERRUPTED] = "long-short"};
    struct sim_bout bout = sim_settled_bout(BOUTS[index].kind, BOUTS[index].flow_count);
    struct score score = score_of(lab, controller, bout);
    bool has_short_flows = bout.kind == SIM_INTERRUPTED;
    json_array_append_new(
        lab->table,
        json_pack("{s:s, s:i, s:s, s:f, s:f, s:o?, s:f, s:o?}", "traffic", KINDS[bout.kind],
                  "flows", bout.flow_count, "controller", controller->name, "goodput_%",
                  score.goodput_percent, "rtt_us", score.all.rtt_ns / 1000, "fairness",
                  has_short_flows ? NULL : json_real(score.all.fairness), "lost_%",
                  100 * score.all.lost_fraction, "short_us",
                  has_short_flows ? json_real(score.all.mean_completion_ns / 1000) : NULL));
    return score;
}

static void try_controllers(struct sim_lab *lab)
{
    static const char *const NAMES[] = {"dctcp", "dcqcn", "swift", "mvcm", "rlcc", "hpcc", "qcn"};
    for (size_t bout = 0; bout < SL_COUNT_OF(BOUTS); bout++)
        for (size_t i = 0; i < SL_COUNT_OF(NAMES); i++)
            enter(lab, sim_controller_find(NAMES[i]), bout);
}

const struct sim_experiment sim_controllers_experiment = {
    "controllers", "The congestion controllers, with 2 to 8,192 flows through one lossy switch",
    try_controllers};

/* Baselines */

enum { BASELINE_FLOWS = 16, PACKET_KIB = 4, DCTCP_THRESHOLD_KIB = 64 };

static struct score score_baseline(struct sim_lab *lab, const char *name)
{
    struct sim_bout bout = {SIM_INCAST, BASELINE_FLOWS, 50 * SIM_MS, 50 * SIM_MS};
    struct score score = score_of(lab, sim_controller_find(name), bout);
    sim_finding(lab, score.all.fairness, "our aim: 0.95 or more", score.all.fairness >= 0.95,
                "%s: fairness", name);
    return score;
}

static double kib_in(double ns)
{
    return ns * SIM_ARENA_GBPS / 8 / 1024;
}

static double queue_kib(const struct score *score)
{
    return kib_in(score->all.rtt_ns - score->all.base_rtt_ns);
}

/* For the window that each flow has on average. */
static double swift_target_ns(const struct score *score)
{
    double packets = kib_in(score->all.rtt_ns) / PACKET_KIB / BASELINE_FLOWS;
    double allowance = (1 / sqrt(packets) - 1 / sqrt(100)) / (1 / sqrt(0.1) - 1 / sqrt(100));
    return score->all.base_rtt_ns * (2 + 5 * allowance);
}

static void try_baselines(struct sim_lab *lab)
{
    struct score score = score_baseline(lab, "dctcp");
    double ratio = queue_kib(&score) / DCTCP_THRESHOLD_KIB;
    sim_finding(lab, ratio, "our aim: 0.5 to 1.5", fabs(ratio - 1) <= 0.5,
                "  Its queue over the marking threshold");
    score = score_baseline(lab, "dcqcn");
    sim_finding(lab, score.goodput_percent, "our aim: 90 or more", score.goodput_percent >= 90,
                "  Its goodput, %%");
    score = score_baseline(lab, "swift");
    ratio = score.all.rtt_ns / swift_target_ns(&score);
    sim_finding(lab, ratio, "our aim: 0.8 to 1.2", fabs(ratio - 1) <= 0.2,
                "  Its round trip over its target");
    score = score_baseline(lab, "hpcc");
    sim_finding(lab, score.goodput_percent, "by design: about 95",
                fabs(score.goodput_percent - 95) <= 2, "  Its goodput, %%");
    sim_finding(lab, queue_kib(&score), "our aim: up to 8", queue_kib(&score) <= 8,
                "  Its queue, KiB");
}

const struct sim_experiment sim_baselines_experiment = {
    "baselines", "Whether DCTCP, DCQCN, Swift and HPCC do as designed, in a 16-to-1 incast",
    try_baselines};

/* RL-CC */

/* What one would write by hand. */
static int32_t decide_in_proportion(SL_UNUSED void *model, struct sim_control *control)
{
    return -control->congestion.rlcc.features[SL_RLCC_SIGNAL] / 4;
}

/* The best of several rounds, on round trips that no branch predictor can learn. Each decision
 * waits for the one before. */
static double decision_ns(const struct sim_controller *controller)
{
    enum { ROUNDS = 20, DECISIONS = 20000, BASE_NS = 8500 };
    struct sim_control control = {.path = {SL_RLCC, 4096, 1 << 17, 1 << 20,
                                           .line_bytes_per_s = INT64_C(12500000000),
                                           .base_rtt_ns = BASE_NS}};
    struct sim_news news = {.feedback.bytes = 4096};
    sl_congestion_start(&control.congestion, &control.path, 0);
    uint64_t random = 0;
    int64_t least_ns = INT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t start_ns = sl_now_ns();
        for (int i = 0; i < DECISIONS; i++) {
            news.now_ns += news.feedback.rtt_ns = BASE_NS + sim_random_below(&random, 2 * BASE_NS);
            if (controller->on_ack)
                controller->on_ack(controller, &control, &news);
            else
                sl_congestion_on_ack(&control.congestion, &control.path, &news.feedback,
                                     news.now_ns);
        }
        int64_t took_ns = sl_now_ns() - start_ns;
        least_ns = SL_MIN(least_ns, took_ns);
    }
    return (double)least_ns / DECISIONS;
}

static void check_fixed_point(struct sim_lab *lab, int flow_count, double inflation)
{
    double ratio = inflation / (1.5 + 0.064 * sqrt(flow_count));
    sim_finding(lab, ratio, "our aim: 0.9 to 1.1", fabs(ratio - 1) <= 0.1,
                "Round trip of %d flows over (1.5 + 0.064 sqrt N) bases", flow_count);
}

static void try_rlcc(struct sim_lab *lab)
{
    struct sim_training training;
    lab->status =
        sim_rlcc_train(lab->seed, SIM_TRAINING_UPDATES, lab->venue.show_progress, &training);
    struct sim_agent network =
        sim_agent_make("network", sim_decide_by_perceptron, &training.perceptron);
    struct sim_agent trees = sim_agent_make("trees", sim_decide_by_trees, training.trees);
    struct sim_agent by_hand = sim_agent_make("by hand", decide_in_proportion, NULL);
    double worst_gap = 0;
    for (size_t bout = 0; bout < SL_COUNT_OF(BOUTS); bout++) {
        struct score taught = enter(lab, &network.controller, bout);
        struct score copied = enter(lab, &trees.controller, bout);
        enter(lab, &by_hand.controller, bout);
        worst_gap =
            fmax(worst_gap, 100 * fabs(copied.goodput_percent / taught.goodput_percent - 1));
        if (BOUTS[bout].kind == SIM_INCAST && BOUTS[bout].flow_count >= 64)
            check_fixed_point(lab, BOUTS[bout].flow_count, copied.inflation);
    }
    sim_finding(lab, worst_gap, "our aim: up to 2", worst_gap <= 2,
                "Widest gap in goodput between trees and network, %%");
    double trees_ns = decision_ns(sim_controller_find("rlcc"));
    double speed_up = decision_ns(&network.controller) / trees_ns;
    sim_finding(lab, trees_ns, "our aim: under 100", trees_ns < 100,
                "A decision by the library's trees, ns");
    sim_finding(lab, speed_up, "published: 500, from a larger network", speed_up >= 500,
                "The network's time over that");
}

const struct sim_experiment sim_rlcc_experiment = {
    "rlcc", "RL-CC's network, the trees distilled from it, and a rule written by hand", try_rlcc};
