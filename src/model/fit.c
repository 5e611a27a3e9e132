/* Least squares on relative errors, because the costs within a range span orders of magnitude. */
#include "base/text.h"
#include "model/model.h"

#include <math.h>

enum { LEAST_SAMPLES = 3 /* Two for a line, and one to test it. */ };

/* Where the protocols begin: short messages, those whose receives concern the agent, and those
 * that wait for the receiver's answer. */
static const int64_t STARTS[] = {0, 4 * SL_KIB + 1, 64 * SL_KIB + 1, INT64_MAX};

sl_status sl_model_plan(struct sl_model *model)
{
    model->range_count = 0;
    int end = 0;
    for (size_t protocol = 0; protocol + 1 < SL_COUNT_OF(STARTS); protocol++) {
        int first = end;
        while (end < model->sample_count && model->samples[end].bytes < STARTS[protocol + 1])
            end++;
        if (end == first)
            continue;
        char text[SL_BYTES_TEXT];
        if (end - first < LEAST_SAMPLES)
            return sl_fail(SL_ERR_ARG,
                           "too few sizes are near %s: give none, or %d or more, in each of the "
                           "ranges up to 4K, up to 64K and above",
                           sl_format_bytes(model->samples[first].bytes, text), LEAST_SAMPLES);
        for (int i = first; i < end; i++)
            model->samples[i].is_fitted = (i - first) % 2 == 0 || i == end - 1;
        model->ranges[model->range_count++].from_bytes = STARTS[protocol];
    }
    return SL_OK;
}

/* Weighted sums over the fitted samples of a range: x is the size, and y the cost. */
struct sums {
    double one, x, xx, y, xy;
};

static struct sums sum_up(const struct sl_model *model, int range, enum sl_view view,
                          enum sl_cost cost)
{
    int64_t end = range + 1 < model->range_count ? model->ranges[range + 1].from_bytes : INT64_MAX;
    struct sums sums = {0};
    for (int i = 0; i < model->sample_count; i++) {
        const struct sl_model_sample *sample = &model->samples[i];
        if (!sample->is_fitted || sample->bytes < model->ranges[range].from_bytes ||
            sample->bytes >= end)
            continue;
        double x = (double)sample->bytes, y = sample->ns[view][cost];
        double weight = pow(sl_cost_scale_ns(cost, y), -2);
        sums.one += weight;
        sums.x += weight * x;
        sums.xx += weight * x * x;
        sums.y += weight * y;
        sums.xy += weight * x * y;
    }
    return sums;
}

static double constant_for(struct sums sums, double ns_per_byte)
{
    return (sums.y - ns_per_byte * sums.x) / sums.one;
}

/* Where the best line has a negative parameter, the best that has none lacks that one. */
static struct sl_cost_line fit_line(struct sums sums)
{
    double slope = (sums.one * sums.xy - sums.x * sums.y) / (sums.one * sums.xx - sums.x * sums.x);
    slope = fmax(slope, 0);
    double constant = constant_for(sums, slope);
    return constant >= 0 ? (struct sl_cost_line){constant, slope}
                         : (struct sl_cost_line){0, sums.xy / sums.xx};
}

/* The two overheads may overlap in time, and so add up to more than the latency. They then shrink,
 * because the latency must come out right and L cannot be negative. */
static struct sl_loggp derive_loggp(const struct sl_cost_line host[SL_COST_COUNT], struct sums gaps)
{
    struct sl_cost_line latency = host[SL_COST_LATENCY];
    double overheads = host[SL_COST_SEND].ns + host[SL_COST_RECEIVE].ns;
    double part = overheads > latency.ns ? latency.ns / overheads : 1;
    return (struct sl_loggp){.latency_ns = fmax(latency.ns - overheads, 0),
                             .send_ns = part * host[SL_COST_SEND].ns,
                             .receive_ns = part * host[SL_COST_RECEIVE].ns,
                             .gap_ns = fmax(constant_for(gaps, latency.ns_per_byte), 0),
                             .ns_per_byte = latency.ns_per_byte};
}

void sl_model_fit(struct sl_model *model)
{
    for (int i = 0; i < model->range_count; i++) {
        struct sl_model_range *range = &model->ranges[i];
        for (int view = 0; view < SL_MEASURED_VIEWS; view++)
            for (int cost = 0; cost < SL_COST_COUNT; cost++)
                range->lines[view][cost] = fit_line(sum_up(model, i, view, cost));
        range->loggp =
            derive_loggp(range->lines[SL_VIEW_HOST], sum_up(model, i, SL_VIEW_HOST, SL_COST_GAP));
    }
}
