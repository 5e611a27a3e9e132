/* `sluice sim routes` and `sluice sim flow`: what a job does to each link, with no packets. */
#include "base/text.h"
#include "sim/base/array.h"
#include "sim/command/command.h"
#include "sim/flow_model/study.h"
#include "sim/page/page.h"
#include "sim/routing/contention.h"
#include "sim/routing/opensm.h"
#include "sim/topology/figures.h"

#include <limits.h>
#include <stdlib.h>

enum { FORMAT_VERSION = 1 };

struct settings {
    int link_count;
    const char *tables;
    struct sim_outputs outputs;
};

#define AT(member) offsetof(struct settings, member)

static const struct sim_option OPTIONS[] = {
    {"worst", "N", SIM_WHOLE, AT(link_count), 1, INT_MAX, "5", "list so many of the worst links"},
    {0}};

static const struct sim_option ROUTES_OPTIONS[] = {
    {"opensm", "FILE", SIM_TEXT, AT(tables), .help = "write tables for opensm -R file -U FILE"},
    {"json", NULL, SIM_FLAG, AT(outputs.is_json), .help = "print the figures as JSON"},
    {0}};

/* It counts flows, whatever they carry and how fast. */
static const char *const NOT_FOR_ROUTES[] = {"rate", "bytes", NULL};

static int by_score(const void *a, const void *b, void *scores)
{
    int one = *(const int *)a, other = *(const int *)b;
    double lead = ((const double *)scores)[other] - ((const double *)scores)[one];
    return lead != 0 ? (lead > 0) - (lead < 0) : one - other;
}

/* The ports with a score above 0, the highest first. */
static int *rank_ports(const struct sim_topology *topology, double *scores, int *count)
{
    int *ports = SIM_ZEROED(int, topology->port_count);
    for (int port = 0; port < topology->port_count; port++)
        if (scores[port] > 0)
            ports[(*count)++] = port;
    qsort_r(ports, (size_t)*count, sizeof *ports, by_score, scores);
    return ports;
}

static struct sim_contention *count_contention(const struct sim_study *study)
{
    struct sim_pair *pairs = SIM_ZEROED(struct sim_pair, study->demand.transfer_count + 1);
    size_t count = 0;
    for (int i = 0; i < study->demand.transfer_count; i++) {
        struct sim_transfer transfer = study->demand.transfers[i];
        pairs[count] = (struct sim_pair){study->nodes[transfer.from], study->nodes[transfer.to],
                                         (uint32_t)transfer.from};
        count += pairs[count].source != pairs[count].destination;
    }
    struct sim_contention *contention =
        sim_contention_count(study->routing, pairs, count, study->venue.show_progress);
    free(pairs);
    return contention;
}

static json_t *route_figures(const struct sim_study *study, int link_count)
{
    const struct sim_topology *topology = study->topology;
    struct sim_contention *contention = count_contention(study);
    double *scores = SIM_ZEROED(double, topology->port_count);
    int most_flows = 0, risk = 0, at_risk = 0, used = 0;
    for (int port = 0; port < topology->port_count; port++) {
        scores[port] = (double)sim_risk(contention[port]) * INT_MAX + contention[port].flows;
        most_flows = SL_MAX(most_flows, contention[port].flows);
        risk = SL_MAX(risk, sim_risk(contention[port]));
        at_risk += sim_risk(contention[port]) > 1;
    }
    int *ports = rank_ports(topology, scores, &used);
    json_t *links = json_array();
    for (int i = 0; i < SL_MIN(used, link_count); i++) {
        struct sim_contention link = contention[ports[i]];
        json_t *row = json_pack("{s:i, s:i, s:i, s:i}", "risk", sim_risk(link), "flows", link.flows,
                                "sources", link.sources, "destinations", link.destinations);
        json_object_update_new(row, sim_link_figures(topology, ports[i]));
        json_array_append_new(links, row);
    }
    free(ports);
    free(scores);
    free(contention);
    return json_pack("{s:i, s:i, s:i, s:i, s:o}", "congestion_risk", risk, "most_flows_on_a_link",
                     most_flows, "used_links", used, "links_at_risk", at_risk, "links", links);
}

static json_t *flow_figures(const struct sim_topology *topology, const struct sim_flow_loads *loads,
                            int link_count)
{
    double *shares = SIM_ZEROED(double, topology->port_count), sum = 0;
    for (int port = 0; port < topology->port_count; port++)
        sum += shares[port] = sim_flow_share(topology, loads, port);
    int used = 0, *ports = rank_ports(topology, shares, &used);
    json_t *links = json_array();
    for (int i = 0; i < SL_MIN(used, link_count); i++) {
        json_t *row =
            json_pack("{s:f, s:f}", "load", shares[ports[i]], "bytes", loads->link_bytes[ports[i]]);
        json_object_update_new(row, sim_link_figures(topology, ports[i]));
        json_array_append_new(links, row);
    }
    free(ports);
    free(shares);
    return json_pack("{s:f, s:f, s:f, s:i, s:f, s:o}", "network_bytes", loads->bytes,
                     "least_time_ns", loads->time_ps / SIM_NS, "mean_hops",
                     used ? loads->hop_bytes / loads->bytes : 0, "used_links", used,
                     "mean_link_load", sum / SL_MAX(used, 1), "links", links);
}

static sl_status show_flow(const struct sim_study *study, const struct settings *settings)
{
    struct sim_flow_loads loads = sim_study_model(study, study->nodes);
    json_t *figures = sim_study_figures(study);
    json_object_update_new(figures, flow_figures(study->topology, &loads, settings->link_count));
    sim_outputs_print(&settings->outputs, "flow", FORMAT_VERSION, figures);
    sl_status status = SL_OK;
    if (sim_outputs_has_page(&settings->outputs, study->venue))
        status = sim_flow_page_write(settings->outputs.page, figures, study->topology, &loads);
    json_decref(figures);
    free(loads.link_bytes);
    return status;
}

static sl_status write_tables(const struct sim_study *study, const char *path)
{
    sl_status status = sim_opensm_check(study->routing);
    if (status == SL_OK && study->venue.peers->rank == 0)
        status = sim_opensm_write(path, study->routing);
    return status;
}

static sl_status show_routes(const struct sim_study *study, const struct settings *settings)
{
    sl_status status = settings->tables ? write_tables(study, settings->tables) : SL_OK;
    if (status != SL_OK)
        return status;
    json_t *figures = sim_study_figures(study);
    json_object_update_new(figures, route_figures(study, settings->link_count));
    sim_outputs_print(&settings->outputs, "routes", FORMAT_VERSION, figures);
    json_decref(figures);
    return SL_OK;
}

static sl_status run(bool is_routes, int count, char **words, struct sim_venue venue)
{
    struct sim_study study = sim_study_default(venue);
    study.scenario.cabling.most_ports = SIM_MOST_PORTS;
    struct settings settings = {0};
    struct sim_option_group groups[] = {
        {sim_network_options, &study.scenario},
        {sim_study_options, &study},
        {sim_seating_options, &study.scenario.replay.seating},
        {OPTIONS, &settings},
        is_routes ? (struct sim_option_group){ROUTES_OPTIONS, &settings}
                  : (struct sim_option_group){sim_output_options, &settings.outputs},
        {0}};
    sim_options_preset(groups);
    sl_status status = sim_options_read(groups, count, words);
    if (status == SL_OK && is_routes)
        status = sim_refuse_in_command("routes", NOT_FOR_ROUTES, count, words);
    if (status == SL_OK)
        status = sim_refuse_needless(&study.scenario, count, words);
    if (status == SL_OK)
        status = sim_study_open(&study);
    if (status == SL_OK)
        status = sim_check_output(is_routes ? settings.tables : settings.outputs.page, venue);
    if (status == SL_OK)
        status = (is_routes ? show_routes : show_flow)(&study, &settings);
    sim_study_destroy(&study);
    return status;
}

static void print_options(bool is_routes)
{
    const struct sim_option *tables[] = {sim_network_options, sim_study_options,
                                         sim_seating_options, OPTIONS,
                                         is_routes ? ROUTES_OPTIONS : sim_output_options};
    for (size_t i = 0; i < SL_COUNT_OF(tables); i++)
        for (const struct sim_option *option = tables[i]; option->name; option++)
            if (!is_routes || sl_find_word(option->name, NOT_FOR_ROUTES) < 0)
                sim_option_print(option, stdout);
}

static void print_routes_help(void)
{
    puts("Usage: sluice sim routes --topology NAME:SIZES [OPTION...]\n\n"
         "Counts the flows on each link. A link's risk of congestion is the number of their\n"
         "sources or of their destinations, whichever is less; 1 is none.\n");
    print_options(true);
    puts("\nExample: sluice sim routes --topology ibnetdiscover:fabric.txt --opensm lfts.dump");
}

static void print_flow_help(void)
{
    puts("Usage: sluice sim flow --topology NAME:SIZES [OPTION...]\n\n"
         "Estimates the bytes on each link, without packets. A load of 1 is the busiest link's.\n");
    print_options(false);
    puts("\nExample: sluice sim flow --topology pgft:m=48x48x48 --traffic stencil:48x48x48");
}

static sl_status run_routes(int count, char **words, struct sim_venue venue)
{
    return run(true, count, words, venue);
}

static sl_status run_flow(int count, char **words, struct sim_venue venue)
{
    return run(false, count, words, venue);
}

const struct sim_command sim_routes_command = {
    "Judge a routing's congestion, and write its tables for OpenSM", print_routes_help, run_routes};
const struct sim_command sim_flow_command = {"Estimate the load on each link of a large network",
                                             print_flow_help, run_flow};
