#include "base/order.h"
#include "sim/base/array.h"
#include "sim/base/ratio.h"
#include "sim/flow_workload/state.h"

#include <math.h>
#include <stdlib.h>

static bool is_chosen(const struct sim_flows *flows, struct sim_flow_choice choice, int number)
{
    int64_t bytes = flows->connections[number].flow.bytes;
    return number >= choice.first && (!choice.count || number < choice.first + choice.count) &&
           (!choice.above_bytes || bytes > choice.above_bytes) &&
           (!choice.most_bytes || bytes <= choice.most_bytes);
}

int64_t sim_flows_counted_until_ps(const struct sim_flows *flows)
{
    if (flows->until_ps != SIM_NEVER)
        return flows->until_ps;
    int64_t last_ps = 0;
    for (int i = 0; i < flows->count; i++)
        last_ps = SL_MAX(last_ps, flows->counts[i].finished_ps);
    return last_ps;
}

static double counted_ns(const struct sim_flows *flows)
{
    return (double)(sim_flows_counted_until_ps(flows) - flows->setup->warm_ps) / SIM_NS;
}

static struct sim_flow_figures sum_up_packets(const struct sim_flows *flows,
                                              struct sim_flow_choice choice)
{
    union {
        struct sim_flow_counts counts;
        int64_t numbers[sizeof(struct sim_flow_counts) / sizeof(int64_t)];
    } total = {0}, one;
    double count = 0, squares = 0, base_rtt_ps = 0;
    for (int i = 0; i < flows->count; i++) {
        if (!is_chosen(flows, choice, i))
            continue;
        one.counts = flows->counts[i];
        one.counts.finished_ps = 0;
        for (size_t k = 0; k < SL_COUNT_OF(one.numbers); k++)
            total.numbers[k] += one.numbers[k];
        count++;
        squares += pow((double)one.counts.acked_bytes, 2);
        base_rtt_ps += (double)one.counts.acked * (double)flows->connections[i].base_rtt_ps;
    }
    const struct sim_flow_counts *sum = &total.counts;
    double bytes = (double)sum->acked_bytes, acked = (double)sum->acked;
    return (struct sim_flow_figures){
        .goodput_gbps = sim_ratio(8 * bytes, counted_ns(flows)),
        .fairness = sim_ratio(bytes * bytes, count * squares),
        .rtt_ns = sim_ratio((double)sum->rtt_ns, acked),
        .base_rtt_ns = sim_ratio(base_rtt_ps / SIM_NS, acked),
        .latency_ns = sim_ratio((double)sum->latency_ns, (double)sum->received),
        .lost_fraction = sim_ratio((double)sum->lost, (double)sum->lost + acked),
        .reordered_fraction = sim_ratio((double)sum->reordered, (double)sum->received),
        .marked_fraction = sim_ratio((double)sum->marked, acked),
        .validated_fraction = sim_ratio((double)sum->validated, acked)};
}

struct sim_flow_figures sim_flows_sum_up(const struct sim_workload *workload,
                                         struct sim_flow_choice choice)
{
    const struct sim_flows *flows = (const struct sim_flows *)workload;
    struct sim_flow_figures figures = sum_up_packets(flows, choice);
    double *times_ns = sl_alloc_zeroed((size_t)flows->count + 1, sizeof *times_ns);
    double total_ns = 0, slowdown = 0, late = 0;
    int count = 0;
    for (int i = 0; i < flows->count; i++) {
        const struct sim_connection *connection = &flows->connections[i];
        int64_t finished_ps = flows->counts[i].finished_ps, start_ps = connection->flow.start_ps;
        if (!finished_ps || !is_chosen(flows, choice, i) || !sim_flows_are_counted(flows, start_ps))
            continue;
        total_ns += times_ns[count++] = (double)(finished_ps - start_ps) / SIM_NS;
        slowdown += (double)(finished_ps - start_ps) / (double)connection->alone_ps;
        late += flows->patience > 0 && finished_ps > sim_deadline_ps(flows, connection);
    }
    qsort(times_ns, (size_t)count, sizeof *times_ns, sl_compare_doubles);
    figures.finished_count = count;
    figures.mean_completion_ns = sim_ratio(total_ns, count);
    figures.p99_completion_ns = times_ns[(int)fmax(ceil(0.99 * count) - 1, 0)];
    figures.mean_slowdown = sim_ratio(slowdown, count);
    figures.late_fraction = sim_ratio(late, count);
    free(times_ns);
    return figures;
}

static json_t *completion_of(const struct sim_flow_figures *sum)
{
    return json_pack("{s:i, s:f, s:f, s:f, s:f}", "finished_flows", sum->finished_count,
                     "mean_completion_ns", sum->mean_completion_ns, "p99_completion_ns",
                     sum->p99_completion_ns, "mean_slowdown", sum->mean_slowdown, "late_fraction",
                     sum->late_fraction);
}

static json_t *completion_by_size(const struct sim_workload *workload)
{
    static const struct {
        const char *name;
        struct sim_flow_choice choice;
    } SIZES[] = {{"to 32K", {.most_bytes = 32 * 1024}},
                 {"to 1M", {.above_bytes = 32 * 1024, .most_bytes = SL_MIB}},
                 {"longer", {.above_bytes = SL_MIB}}};
    json_t *rows = json_array();
    for (size_t i = 0; i < SL_COUNT_OF(SIZES); i++) {
        struct sim_flow_figures sum = sim_flows_sum_up(workload, SIZES[i].choice);
        if (!sum.finished_count)
            continue;
        json_t *row = json_pack("{s:s}", "size", SIZES[i].name);
        json_object_update_new(row, completion_of(&sum));
        json_array_append_new(rows, row);
    }
    return rows;
}

void sim_flows_report(const struct sim_workload *workload, json_t *figures)
{
    const struct sim_flows *flows = (const struct sim_flows *)workload;
    struct sim_flow_figures sum = sim_flows_sum_up(workload, (struct sim_flow_choice){0});
    if (flows->pattern)
        json_object_set_new(figures, "traffic", json_string(flows->pattern));
    if (flows->offered_load > 0)
        json_object_set_new(figures, "offered_load", json_real(flows->offered_load));
    json_object_update_new(
        figures, json_pack("{s:i, s:s, s:f, s:f, s:f, s:f, s:f, s:f}", "flows", flows->count,
                           "congestion", flows->controller->name, "goodput_gbps", sum.goodput_gbps,
                           "mean_rtt_ns", sum.rtt_ns, "base_rtt_ns", sum.base_rtt_ns,
                           "lost_fraction", sum.lost_fraction, "reordered_fraction",
                           sum.reordered_fraction, "marked_fraction", sum.marked_fraction));
    if (flows->setup->end_ps != SIM_NEVER) {
        json_object_set_new(figures, "flow_fairness", json_real(sum.fairness));
        return;
    }
    json_object_update_new(figures, completion_of(&sum));
    if (sum.finished_count)
        json_object_set_new(figures, "by_size", completion_by_size(workload));
}
