#include "sim/engine/result.h"

#include "sim/base/ratio.h"

#include <math.h>
#include <stdlib.h>

void sim_result_destroy(struct sim_result *result)
{
    free(result->links);
    free(result->source_bytes);
    free(result->timeline);
    *result = (struct sim_result){0};
}

double sim_mean_latency_ns(const struct sim_deliveries *deliveries)
{
    return sim_ratio((double)deliveries->latency_ns + (double)deliveries->latency_rest_ps / SIM_NS,
                     (double)deliveries->packets);
}

double sim_mean_hops(const struct sim_deliveries *deliveries)
{
    return sim_ratio((double)deliveries->hops, (double)deliveries->packets);
}

double sim_detoured_fraction(const struct sim_deliveries *deliveries)
{
    return sim_ratio((double)deliveries->detours, (double)deliveries->packets);
}

static double middle_of_bin_ps(int bin)
{
    int shift = SL_MAX(0, (bin >> SIM_BIN_BITS) - 1);
    return ldexp(bin - (shift << SIM_BIN_BITS) + 0.5, shift);
}

double sim_latency_quantile_ns(const struct sim_result *result, double fraction)
{
    int64_t seen = 0;
    for (int bin = 0; bin < SIM_LATENCY_BINS; bin++) {
        seen += result->counts.latency_bins[bin];
        if (seen > 0 && (double)seen >= fraction * (double)result->counts.measured.packets)
            return middle_of_bin_ps(bin) / SIM_NS;
    }
    return 0;
}

static double load_of(const struct sim_result *result, int port, int64_t bytes)
{
    double gbps = result->topology->links[port].gbps;
    return bytes > 0 ? sim_ratio((double)bytes * sim_ps_per_byte(gbps), (double)result->measured_ps)
                     : 0;
}

/* What was delivered of a node's packets, as a fraction of its first link. */
static double source_load(const struct sim_result *result, int node)
{
    return load_of(result, result->topology->first_port[node], result->source_bytes[node]);
}

struct sim_loads sim_accepted_loads(const struct sim_result *result)
{
    double count = 0, sum = 0, squares = 0, least = 0;
    for (int node = 0; node < result->topology->node_count; node++) {
        if (result->source_bytes[node] < 0)
            continue;
        double load = source_load(result, node);
        least = count++ > 0 ? fmin(least, load) : load;
        sum += load;
        squares += load * load;
    }
    return (struct sim_loads){sim_ratio(sum, count), least, sim_ratio(sum * sum, count * squares)};
}

double sim_link_load(const struct sim_result *result, int port)
{
    return load_of(result, port, result->links[port].bytes);
}
