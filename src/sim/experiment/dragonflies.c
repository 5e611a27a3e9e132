/* The routings of dragonflies, on 1,056 nodes. Group G sends to G + i in the traffic adv:i. */
#include "sim/experiment/experiment.h"

#include <math.h>

enum { H = 4, GROUP_NODES = 2 * H * H };
#define FLY "dragonfly:p=4,a=8,h=4"

static struct sim_reading measure(struct sim_lab *lab, const char *routing, int distance,
                                  double load)
{
    char traffic[SIM_NAME_BYTES] = "uniform";
    if (distance)
        snprintf(traffic, sizeof traffic, "adv:%d", distance);
    return sim_measure(lab,
                       "--topology " FLY " --routing %s --traffic %s --load %g --duration 20us",
                       routing, traffic, load);
}

static double percent_below(double value, double reference)
{
    return 100 * (1 - value / reference);
}

/* A shorter detour saves local hops, which count for more in larger groups and with short cables.
 */
static void compare_on_short_cables(struct sim_lab *lab, const char *routing, const char *rival,
                                    double load)
{
    const char *run =
        "--topology dragonfly:6 --rate 200 --latency 15ns --global-latency 150ns --delay 90ns "
        "--traffic adv:1 --warm-up 6us --duration 2us";
    double ns = sim_measure(lab, "%s --load %g --routing %s", run, load, routing).latency_ns;
    double rivals_ns = sim_measure(lab, "%s --load %g --routing %s", run, load, rival).latency_ns;
    sim_finding(lab, percent_below(ns, rivals_ns), NULL, SIM_FOR_COMPARISON,
                "  on %s at %g, with 5,256 nodes and short cables", rival, load);
}

static void check_bound(struct sim_lab *lab, const char *routing, int distance, double bound,
                        const char *expected)
{
    double load = measure(lab, routing, distance, 0.6).loads.mean;
    sim_finding(lab, load, expected, load > 0.85 * bound && load < 1.05 * bound,
                "Throughput of adv:%d, %s", distance, routing);
}

static void try_ugal(struct sim_lab *lab)
{
    check_bound(lab, "min", 1, 1.0 / GROUP_NODES, "theory: 1/32");
    check_bound(lab, "valiant", 1, 0.5, "theory: up to about 1/2");
    check_bound(lab, "valiant:detour=lg", H, 1.0 / H, "theory: up to about 1/4");
    double minimal_ns = measure(lab, "min", 0, 0.5).latency_ns;
    double minimal = measure(lab, "min", 0, 1).loads.mean,
           valiant = measure(lab, "valiant", 1, 0.6).loads.mean;
    sim_finding(lab, minimal, NULL, SIM_FOR_COMPARISON, "Throughput of uniform, min");
    for (const char *const *name = (const char *const[]){"ugal", "piggyback", NULL}; *name;
         name++) {
        double ratio = measure(lab, *name, 0, 0.5).latency_ns / minimal_ns;
        sim_finding(lab, ratio, "our aim: up to 1.05", ratio <= 1.05,
                    "Latency of uniform at 0.5, %s over min", *name);
        ratio = measure(lab, *name, 0, 1).loads.mean / minimal;
        sim_finding(lab, ratio, "our aim: 0.9 or more", ratio >= 0.9,
                    "Throughput of uniform, %s over min", *name);
        ratio = measure(lab, *name, 1, 0.6).loads.mean / valiant;
        sim_finding(lab, ratio, "our aim: 0.9 or more", ratio >= 0.9,
                    "Throughput of adv:1, %s over valiant", *name);
    }
}

const struct sim_experiment sim_ugal_experiment = {
    "ugal", "Minimal, Valiant, UGAL and PiggyBack on " FLY, try_ugal};

/* The packets of an interval, as a fraction of those offered in it. */
static double delivered_share(const struct sim_trial *trial, int interval)
{
    double node_bytes = trial->scenario.synthetic.load * (double)trial->setup.interval_ps /
                        sim_ps_per_byte(trial->scenario.cabling.gbps);
    return (double)trial->result.timeline[interval].bytes /
           (node_bytes * trial->topology->node_count);
}

/* From the change of traffic until the network delivers 95% of what is offered for good. */
static double reaction_ms(struct sim_lab *lab, const char *routing)
{
    struct sim_trial trial;
    double ms = NAN;
    if (sim_try(lab, &trial,
                "--topology " FLY
                " --routing %s --load 0.3 --then adv:1 --warm-up 20us --duration 480us "
                "--timeline 50",
                routing)) {
        int good = trial.setup.interval_count;
        while (good > 0 && delivered_share(&trial, good - 1) >= 0.95)
            good--;
        if (good < trial.setup.interval_count)
            ms = fmax(0, (double)(good * trial.setup.interval_ps - trial.setup.warm_ps) / SIM_MS);
    }
    sim_trial_destroy(&trial);
    return ms;
}

static void try_qcn_switch(struct sim_lab *lab)
{
    double ms = reaction_ms(lab, "qcn-switch");
    sim_finding(lab, ms, "published: within 0.4", ms <= 0.4,
                "Reaction to a change to adv:1 at 0.3, ms");
    const char *run =
        "--topology " FLY " --load 1 --warm-up 60us --duration 20us --routing qcn-switch";
    double base = sim_measure(lab, "%s:feedback=base", run).loads.mean;
    double compared = sim_measure(lab, "%s:feedback=compared", run).loads.mean;
    sim_finding(lab, base, NULL, SIM_FOR_COMPARISON, "Throughput of uniform, base");
    sim_finding(lab, compared, "our aim: above base", compared > base,
                "The same with feedback comparison");
}

const struct sim_experiment sim_qcn_switch_experiment = {
    "qcn-switch", "Adaptive routing by congestion notifications on " FLY, try_qcn_switch};

/* How far the intervals' deliveries lie either side of the middle of their range. */
static double swing_percent(const struct sim_trial *trial)
{
    double least = INFINITY, most = 0;
    for (int i = (int)(trial->setup.warm_ps / trial->setup.interval_ps);
         i < trial->setup.interval_count; i++) {
        least = fmin(least, delivered_share(trial, i));
        most = fmax(most, delivered_share(trial, i));
    }
    return 100 * (most - least) / (most + least);
}

static void try_acor_under_load(struct sim_lab *lab)
{
    double ratio =
        measure(lab, "acor", H, 0.6).loads.mean / measure(lab, "valiant", H, 0.6).loads.mean;
    sim_finding(lab, ratio, "our aim: 0.97 or more", ratio >= 0.97,
                "Throughput of adv:4, acor over valiant");
    struct sim_trial trial;
    if (sim_try(lab, &trial,
                "--topology " FLY
                " --routing acor --traffic adv:4 --load 0.4 --warm-up 40us --duration 80us "
                "--timeline 24"))
        sim_finding(lab, swing_percent(&trial), "our aim: up to 3", swing_percent(&trial) <= 3,
                    "Swing of its throughput at 0.4 over 5 us, %%");
    sim_trial_destroy(&trial);
}

static void try_acor(struct sim_lab *lab)
{
    struct sim_reading valiant = measure(lab, "valiant", 1, 0.05),
                       acor = measure(lab, "acor", 1, 0.05);
    double saved = valiant.hops - acor.hops,
           gain = percent_below(acor.latency_ns, valiant.latency_ns);
    sim_finding(lab, saved, "our aim: nearly 2", saved >= 1.75,
                "Hops saved on valiant, adv:1 at 0.05");
    sim_finding(lab, gain, "published: up to 28", gain >= 28, "Latency saved, %%");
    compare_on_short_cables(lab, "acor", "valiant", 0.05);
    gain = percent_below(measure(lab, "piggyback:detour=acor", 1, 0.3).latency_ns,
                         measure(lab, "piggyback", 1, 0.3).latency_ns);
    sim_finding(lab, gain, "published: up to 25.5", gain >= 25.5,
                "The same within piggyback at 0.3, %%");
    compare_on_short_cables(lab, "piggyback:detour=acor", "piggyback", 0.3);
    try_acor_under_load(lab);
}

const struct sim_experiment sim_acor_experiment = {
    "acor", "Detours that grow with the load, against Valiant's, on " FLY, try_acor};

static double least_latency_ns(struct sim_lab *lab, const char *const *routings, int distance,
                               double load)
{
    double least = INFINITY;
    for (; *routings; routings++)
        least = fmin(least, measure(lab, *routings, distance, load).latency_ns);
    return least;
}

static void try_lian(struct sim_lab *lab)
{
    static const char *const FIXED[] = {"valiant:detour=g", "valiant:detour=lg",
                                        "valiant:detour=gl", "valiant:detour=lgl", NULL};
    static const char *const ADAPTIVE[] = {"ugal", "piggyback", NULL};
    static const int DISTANCES[] = {1, H, H + 2};
    static const double LOADS[] = {0.1, 0.25, 0.4};
    double best_gain = -INFINITY, fairness = 1;
    for (size_t i = 0; i < SL_COUNT_OF(DISTANCES) * SL_COUNT_OF(LOADS); i++) {
        int distance = DISTANCES[i / SL_COUNT_OF(LOADS)];
        double load = LOADS[i % SL_COUNT_OF(LOADS)];
        struct sim_reading lian = measure(lab, "lian", distance, load);
        double ratio = lian.latency_ns / least_latency_ns(lab, FIXED, distance, load);
        sim_finding(lab, ratio, "our aim: up to 1.05", ratio <= 1.05,
                    "Latency over the best fixed detour's, adv:%d at %g", distance, load);
        if (load < LOADS[SL_COUNT_OF(LOADS) - 1])
            best_gain =
                fmax(best_gain, percent_below(lian.latency_ns,
                                              least_latency_ns(lab, ADAPTIVE, distance, load)));
        else
            fairness = fmin(fairness, lian.loads.fairness);
    }
    sim_finding(lab, best_gain, "published: up to 30", best_gain >= 30,
                "Most latency saved on the better of ugal and piggyback, %%");
    compare_on_short_cables(lab, "lian", "piggyback", 0.25);
    sim_finding(lab, fairness, "our aim: 0.99 or more", fairness >= 0.99,
                "Least fairness among the nodes at 0.4");
}

const struct sim_experiment sim_lian_experiment = {
    "lian", "Detours chosen from traffic counters, on " FLY, try_lian};
