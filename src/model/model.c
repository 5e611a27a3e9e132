/* What a model says. */
#include "model/model.h"

#include <math.h>

static const double PAYING_PART = 0.8;

/* About a reading of the clock, and about one waking of the agent. */
static const double LEAST_NS = 20, LEAST_AGENT_NS = 5000;

const char *const sl_cost_names[] = {"latency", "gap", "send_overhead", "receive_overhead",
                                     "agent_cpu"};
const char *const sl_view_names[] = {"host", "offloaded", "loggp"};

static struct sl_cost_line line_of_loggp(const struct sl_loggp *loggp, enum sl_cost cost)
{
    const struct sl_cost_line lines[SL_COST_COUNT] = {
        [SL_COST_LATENCY] = {loggp->send_ns + loggp->latency_ns + loggp->receive_ns,
                             loggp->ns_per_byte},
        [SL_COST_GAP] = {loggp->gap_ns, loggp->ns_per_byte},
        [SL_COST_SEND] = {loggp->send_ns, 0},
        [SL_COST_RECEIVE] = {loggp->receive_ns, 0}};
    return lines[cost];
}

const struct sl_model_range *sl_model_range_of(const struct sl_model *model, int64_t bytes)
{
    const struct sl_model_range *range = &model->ranges[model->range_count - 1];
    while (range > model->ranges && range->from_bytes > bytes)
        range--;
    return range;
}

double sl_model_predict_ns(const struct sl_model *model, enum sl_view view, enum sl_cost cost,
                           int64_t bytes)
{
    const struct sl_model_range *range = sl_model_range_of(model, bytes);
    struct sl_cost_line line =
        view == SL_VIEW_LOGGP ? line_of_loggp(&range->loggp, cost) : range->lines[view][cost];
    return line.ns + line.ns_per_byte * (double)bytes;
}

double sl_cost_scale_ns(enum sl_cost cost, double ns)
{
    return fmax(ns, cost == SL_COST_AGENT ? LEAST_AGENT_NS : LEAST_NS);
}

bool sl_model_test(const struct sl_model *model, enum sl_view view, enum sl_cost cost,
                   struct sl_model_error *error)
{
    double sum = 0, worst = 0;
    int count = 0;
    for (int i = 0; i < model->sample_count; i++) {
        const struct sl_model_sample *sample = &model->samples[i];
        if (sample->is_fitted)
            continue;
        double ns = sample->ns[view == SL_VIEW_LOGGP ? SL_VIEW_HOST : view][cost];
        double miss = fabs(sl_model_predict_ns(model, view, cost, sample->bytes) - ns) /
                      sl_cost_scale_ns(cost, ns);
        sum += miss;
        worst = fmax(worst, miss);
        count++;
    }
    if (count == 0 || (cost == SL_COST_AGENT && view != SL_VIEW_OFFLOADED))
        return false;
    *error = (struct sl_model_error){sum / count, worst};
    return true;
}

static bool pays(const double host[SL_COST_COUNT], const double offloaded[SL_COST_COUNT])
{
    return offloaded[SL_COST_SEND] + offloaded[SL_COST_RECEIVE] <=
           PAYING_PART * (host[SL_COST_SEND] + host[SL_COST_RECEIVE]);
}

static bool is_said_to_pay(const struct sl_model *model, int64_t bytes)
{
    double ns[SL_MEASURED_VIEWS][SL_COST_COUNT];
    for (int view = 0; view < SL_MEASURED_VIEWS; view++)
        for (int cost = 0; cost < SL_COST_COUNT; cost++)
            ns[view][cost] = sl_model_predict_ns(model, view, cost, bytes);
    return pays(ns[SL_VIEW_HOST], ns[SL_VIEW_OFFLOADED]);
}

/* Within a range two lines cross at most once. */
static int64_t find_crossing(const struct sl_model *model, int64_t losing, int64_t paying)
{
    while (paying - losing > 1) {
        int64_t middle = losing + (paying - losing) / 2;
        *(is_said_to_pay(model, middle) ? &paying : &losing) = middle;
    }
    return paying;
}

int64_t sl_model_pays_from(const struct sl_model *model)
{
    if (model->sample_count == 0)
        return SL_NEVER_PAYS;
    int64_t shortest = model->samples[0].bytes, from = SL_NEVER_PAYS;
    int64_t most = model->samples[model->sample_count - 1].bytes;
    for (int i = model->range_count - 1; i >= 0 && most >= shortest; i--) {
        int64_t least = i > 0 ? SL_MAX(model->ranges[i].from_bytes, shortest) : shortest;
        if (least > most)
            continue;
        if (!is_said_to_pay(model, most))
            break;
        if (!is_said_to_pay(model, least))
            return find_crossing(model, least, most);
        from = least;
        most = least - 1;
    }
    return from;
}

int64_t sl_samples_pay_from(const struct sl_model *model)
{
    int64_t from = SL_NEVER_PAYS;
    for (int i = model->sample_count - 1; i >= 0; i--) {
        const struct sl_model_sample *sample = &model->samples[i];
        if (!pays(sample->ns[SL_VIEW_HOST], sample->ns[SL_VIEW_OFFLOADED]))
            break;
        from = sample->bytes;
    }
    return from;
}
