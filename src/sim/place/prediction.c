#include "sim/place/prediction.h"

#include "sim/base/array.h"
#include "sim/place/forest.h"

#include <math.h>

static int by_falling(const void *a, const void *b)
{
    return SIM_ORDER(*(const double *)b, *(const double *)a);
}

static double mean_of_first(const double *shares, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += shares[i];
    return count ? sum / count : 0;
}

static void describe_shares(double *shares, int count, double *features)
{
    qsort(shares, (size_t)count, sizeof *shares, by_falling);
    double mean = features[SIM_MEAN_SHARE] = mean_of_first(shares, count);
    int above = 0;
    for (int i = 0; i < count; i++) {
        above += shares[i] > mean;
        features[SIM_SQUARED_SHARE] += shares[i] * shares[i] / count;
    }
    features[SIM_SHARE_ABOVE_MEAN] = mean_of_first(shares, above);
    features[SIM_SHARE_OF_TOP_TWENTIETH] = mean_of_first(shares, (count + 19) / 20);
    features[SIM_SHARE_OF_TOP_HUNDREDTH] = mean_of_first(shares, (count + 99) / 100);
}

void sim_find_features(const struct sim_study *study, struct sim_candidate *candidate)
{
    const struct sim_topology *topology = study->topology;
    struct sim_flow_loads loads = sim_study_model(study, candidate->nodes);
    double *features = candidate->features, *shares = SIM_ZEROED(double, topology->port_count);
    int count = 0;
    for (int port = 0; port < topology->port_count; port++) {
        if (loads.link_bytes[port] == 0)
            continue;
        double share = sim_flow_share(topology, &loads, port);
        if (sim_joins_switches(topology, port))
            shares[count++] = share;
        else
            features[SIM_SHARE_OF_BUSIEST_NODE] = fmax(features[SIM_SHARE_OF_BUSIEST_NODE], share);
    }
    describe_shares(shares, count, features);
    features[SIM_LOG_BUSIEST] = log1p(loads.time_ps);
    features[SIM_HOP_BYTES] = loads.hop_bytes;
    features[SIM_MOST_HOPS] = loads.most_hops;
    free(shares);
    free(loads.link_bytes);
}

/* Of the least-squares line of the values over the first feature. */
static double slope_of(const struct sim_example *examples, int count)
{
    double mean = 0, covariance = 0, variance = 0;
    for (int i = 0; i < count; i++)
        mean += examples[i].features[SIM_LOG_BUSIEST] / count;
    for (int i = 0; i < count; i++) {
        double deviation = examples[i].features[SIM_LOG_BUSIEST] - mean;
        covariance += deviation * examples[i].value;
        variance += deviation * deviation;
    }
    return variance > 1e-6 ? fmin(fmax(covariance / variance, 0), 1) : 1;
}

/* Trees predict nothing better than they have seen, and a search is after just that. So they learn
 * only what a power of the busiest link's time leaves unexplained. */
void sim_predict(struct sim_candidate *candidates, int count, uint64_t seed)
{
    struct sim_example *examples = SIM_ZEROED(struct sim_example, count);
    int known = 0;
    for (int i = 0; i < count; i++)
        if (candidates[i].is_simulated)
            examples[known++] =
                (struct sim_example){candidates[i].features, log1p(candidates[i].time_ps)};
    double slope = slope_of(examples, known);
    for (int i = 0; i < known; i++)
        examples[i].value -= slope * examples[i].features[SIM_LOG_BUSIEST];
    struct sim_forest forest = sim_forest_grow(examples, known, SIM_FEATURE_COUNT, seed);
    for (int i = 0; i < count; i++)
        candidates[i].predicted_ps = expm1(slope * candidates[i].features[SIM_LOG_BUSIEST] +
                                           sim_forest_predict(&forest, candidates[i].features));
    sim_forest_destroy(&forest);
    free(examples);
}
