#include "report/json_text.h"
#include "sim/scenario/trial.h"

#include <string.h>

static void set_text(json_t *object, const char *key, const char *text)
{
    json_object_set_new(object, key, sl_json_text(text, strlen(text)));
}

static void set_whole(json_t *object, const char *key, int64_t value)
{
    json_object_set_new(object, key, json_integer(value));
}

static void set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_real(value));
}

static void add_deliveries(json_t *figures, const struct sim_deliveries *deliveries)
{
    set_real(figures, "mean_latency_ns", sim_mean_latency_ns(deliveries));
    set_real(figures, "mean_hops", sim_mean_hops(deliveries));
    set_real(figures, "detoured_fraction", sim_detoured_fraction(deliveries));
    set_whole(figures, "measured_packets", deliveries->packets);
}

static void add_busiest_link(json_t *figures, const struct sim_result *result)
{
    const struct sim_topology *topology = result->topology;
    int busiest = -1;
    double most = 0;
    for (int port = 0; port < topology->port_count; port++) {
        if (sim_link_load(result, port) > most) {
            most = sim_link_load(result, port);
            busiest = port;
        }
    }
    if (busiest < 0)
        return;
    char from[SIM_NAME_BYTES], to[SIM_NAME_BYTES], link[3 * SIM_NAME_BYTES];
    snprintf(link, sizeof link, "%s -> %s",
             sim_device_name(topology, sim_port_device(topology, busiest), from),
             sim_device_name(topology, topology->links[busiest].to_device, to));
    set_text(figures, "busiest_link", link);
    /* A packet counts when it starts, so the last may overhang the end. */
    set_real(figures, "busiest_link_load", SL_MIN(most, 1));
}

static json_t *timeline_of(const struct sim_trial *trial)
{
    json_t *timeline = json_array();
    for (int i = 0; i < trial->setup.interval_count; i++) {
        json_t *interval = json_object();
        set_real(interval, "start_ns", (double)(i * trial->setup.interval_ps) / SIM_NS);
        add_deliveries(interval, &trial->result.timeline[i]);
        json_array_append_new(timeline, interval);
    }
    return timeline;
}

json_t *sim_network_figures(const struct sim_scenario *scenario,
                            const struct sim_topology *topology)
{
    json_t *figures = json_object();
    set_text(figures, "topology", scenario->topology);
    set_whole(figures, "nodes", topology->node_count);
    set_whole(figures, "switches", topology->device_count - topology->node_count);
    set_text(figures, "routing", sim_scenario_routing(scenario, topology));
    set_whole(figures, "seed", scenario->seed);
    return figures;
}

json_t *sim_trial_figures(const struct sim_trial *trial)
{
    const struct sim_result *result = &trial->result;
    const struct sim_workload *workload = trial->setup.workload;
    json_t *figures = sim_network_figures(&trial->scenario, trial->topology);
    if (workload->report)
        workload->report(workload, figures);

    struct sim_loads loads = sim_accepted_loads(result);
    set_real(figures, "accepted_load", loads.mean);
    set_real(figures, "least_accepted_load", loads.least);
    set_real(figures, "fairness", loads.fairness);
    set_real(figures, "median_latency_ns", sim_latency_quantile_ns(result, 0.5));
    set_real(figures, "p99_latency_ns", sim_latency_quantile_ns(result, 0.99));
    add_deliveries(figures, &result->counts.measured);
    set_real(figures, "measured_ns", (double)result->measured_ps / SIM_NS);
    add_busiest_link(figures, result);

    set_whole(figures, "injected_packets", result->counts.injected);
    set_whole(figures, "delivered_packets", result->counts.delivered);
    set_whole(figures, "dropped_packets", result->counts.dropped);
    set_whole(figures, "packets_in_flight", result->counts.in_flight);
    set_whole(figures, "packet_hops", result->counts.hops);
    if (trial->setup.interval_count)
        json_object_set_new(figures, "timeline", timeline_of(trial));
    return figures;
}
