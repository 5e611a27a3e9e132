#include "sim/rlcc/perceptron.h"

#include "sim/base/random.h"

enum { LAYERS = 3 };

/* The weights lie layer after layer, and within one by the unit that they feed. */
static const int WIDTHS[LAYERS + 1] = {SL_RLCC_FEATURES, SIM_HIDDEN_UNITS, SIM_HIDDEN_UNITS, 1};

void sim_perceptron_init(struct sim_perceptron *perceptron, uint64_t *random)
{
    double *weight = perceptron->weights;
    for (int layer = 0; layer < LAYERS; layer++)
        for (int i = 0; i < WIDTHS[layer] * WIDTHS[layer + 1]; i++)
            *weight++ = (2 * sim_random_fraction(random) - 1) / sqrt(WIDTHS[layer]);
}

static double forward(const struct sim_perceptron *perceptron, const int32_t *features,
                      double units[LAYERS + 1][SIM_HIDDEN_UNITS])
{
    for (int i = 0; i < SL_RLCC_FEATURES; i++)
        units[0][i] = (double)features[i] / SL_RLCC_ONE;
    const double *weight = perceptron->weights;
    for (int layer = 0; layer < LAYERS; layer++) {
        for (int to = 0; to < WIDTHS[layer + 1]; to++) {
            double sum = 0;
            for (int from = 0; from < WIDTHS[layer]; from++)
                sum += *weight++ * units[layer][from];
            units[layer + 1][to] = layer == LAYERS - 1 ? tanh(sum) : sum > 0 ? sum : 0;
        }
    }
    return units[LAYERS][0];
}

double sim_perceptron_output(const struct sim_perceptron *perceptron, const int32_t *features)
{
    double units[LAYERS + 1][SIM_HIDDEN_UNITS] = {0};
    return forward(perceptron, features, units);
}

void sim_perceptron_add_gradient(const struct sim_perceptron *perceptron, const int32_t *features,
                                 double scale, double gradient[SIM_WEIGHTS])
{
    double units[LAYERS + 1][SIM_HIDDEN_UNITS] = {0}, slopes[LAYERS + 1][SIM_HIDDEN_UNITS] = {0};
    double output = forward(perceptron, features, units);
    slopes[LAYERS][0] = scale * (1 - output * output);
    for (int layer = LAYERS - 1, weight = SIM_WEIGHTS; layer >= 0; layer--) {
        for (int to = WIDTHS[layer + 1] - 1; to >= 0; to--) {
            double slope =
                layer == LAYERS - 1 || units[layer + 1][to] > 0 ? slopes[layer + 1][to] : 0;
            for (int from = WIDTHS[layer] - 1; from >= 0; from--) {
                gradient[--weight] += slope * units[layer][from];
                slopes[layer][from] += slope * perceptron->weights[weight];
            }
        }
    }
}

void sim_perceptron_descend(struct sim_perceptron *perceptron, struct sim_optimiser *optimiser,
                            const double gradient[SIM_WEIGHTS], double rate)
{
    static const double MEAN_DECAY = 0.9, SQUARE_DECAY = 0.999, STEEPEST = 0.5, TINY = 1e-8;
    int steps = ++optimiser->step_count;
    double mean_weight = 1 - pow(MEAN_DECAY, steps), square_weight = 1 - pow(SQUARE_DECAY, steps);
    for (int i = 0; i < SIM_WEIGHTS; i++) {
        double slope = fmin(fmax(gradient[i], -STEEPEST), STEEPEST);
        optimiser->means[i] += (1 - MEAN_DECAY) * (slope - optimiser->means[i]);
        optimiser->squares[i] += (1 - SQUARE_DECAY) * (slope * slope - optimiser->squares[i]);
        perceptron->weights[i] -= rate * optimiser->means[i] / mean_weight /
                                  (sqrt(optimiser->squares[i] / square_weight) + TINY);
    }
}
