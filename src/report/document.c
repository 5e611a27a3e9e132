#include "report/document.h"

#include "base/memory.h"
#include "report/destination.h"
#include "report/findings.h"
#include "report/json_text.h"

#include <stdlib.h>
#include <string.h>

enum { VERSION = 1, LISTED_PAIRS = 50 };

static const char *const PORT_COUNTER_NAMES[SL_PORT_COUNTERS] = {"sent_bytes", "received_bytes",
                                                                 "wait_ticks", "drops", "errors"};

static json_t *count_json(uint64_t count)
{
    return json_integer((json_int_t)SL_MIN(count, (uint64_t)INT64_MAX));
}

static json_t *text_json(const char *text)
{
    return sl_json_text(text, strlen(text));
}

static json_t *counts_json(const uint64_t *counts, int length)
{
    json_t *array = json_array();
    for (int i = 0; i < length; i++)
        json_array_append_new(array, count_json(counts[i]));
    return array;
}

static json_t *map_json(const struct sl_report *report, const uint64_t *map)
{
    json_t *rows = json_array();
    int side = report->rank_blocks.count;
    for (int row = 0; row < side; row++)
        json_array_append_new(rows, counts_json(map + row * side, side));
    return rows;
}

static json_t *series_json(const struct sl_report *report, enum sl_series name)
{
    const struct sl_timeline *series = &report->series[name];
    json_t *rows = json_array();
    for (int row = 0; row < series->row_count; row++)
        json_array_append_new(
            rows, counts_json(sl_timeline_row(series, row), sl_report_interval_count(report)));
    return rows;
}

static json_t *port_series_json(const struct sl_report *report, enum sl_port_counter counter)
{
    const struct sl_timeline *gaps = &report->series[SL_HOSTS_PORT_GAPS + counter];
    json_t *rows = series_json(report, SL_HOSTS_PORTS + counter);
    for (int row = 0; row < gaps->row_count; row++)
        for (int interval = 0; interval < sl_report_interval_count(report); interval++)
            if (sl_timeline_row(gaps, row)[interval])
                json_array_set_new(json_array_get(rows, (size_t)row), (size_t)interval,
                                   json_null());
    return rows;
}

static json_t *hosts_by_time(const struct sl_report *report)
{
    json_t *ports = json_object();
    for (enum sl_port_counter counter = 0; counter < SL_PORT_COUNTERS; counter++)
        json_object_set_new(ports, PORT_COUNTER_NAMES[counter], port_series_json(report, counter));
    return json_pack("{si so so so so}", "block", report->host_blocks.size, "moved_bytes",
                     series_json(report, SL_HOSTS_MOVED), "in_mpi_ns",
                     series_json(report, SL_HOSTS_IN_MPI), "stalled_ns",
                     series_json(report, SL_HOSTS_STALLED), "ports", ports);
}

static json_t *ranks_by_time(const struct sl_report *report)
{
    return json_pack("{si so so so so so}", "block", report->rank_blocks.size, "sent_bytes",
                     series_json(report, SL_RANKS_SENT), "received_bytes",
                     series_json(report, SL_RANKS_RECEIVED), "in_mpi_ns",
                     series_json(report, SL_RANKS_IN_MPI), "stalled_ns",
                     series_json(report, SL_RANKS_STALLED), "stall_caused_ns",
                     series_json(report, SL_RANKS_STALL_CAUSED));
}

static json_t *timeline_json(const struct sl_report *report)
{
    return json_pack("{sI si so so s{si so so}}", "interval_ns",
                     (json_int_t)sl_interval_for(report->duration_ns), "intervals",
                     sl_report_interval_count(report), "hosts", hosts_by_time(report), "ranks",
                     ranks_by_time(report), "pairs", "block", report->frame_blocks.size, "bytes",
                     series_json(report, SL_FRAMES_BYTES), "stall_ns",
                     series_json(report, SL_FRAMES_STALL));
}

/* Appends to one of a table's columns, and takes the value's reference. */
static void put(json_t *table, const char *name, json_t *value)
{
    if (!json_object_get(table, name))
        json_object_set_new(table, name, json_array());
    json_array_append_new(json_object_get(table, name), value);
}

static json_t *ranks_json(const struct sl_report *report)
{
    json_t *table = json_object();
    for (int i = 0; i < report->rank_count; i++) {
        const struct sl_rank_report *rank = &report->ranks[i];
        put(table, "host", rank->has_answered ? json_integer(rank->host) : json_null());
        put(table, "sent_bytes", count_json(rank->sent_bytes));
        put(table, "received_bytes", count_json(rank->received_bytes));
        put(table, "in_mpi_ns", count_json(rank->in_mpi_ns));
        put(table, "stalled_ns", count_json(rank->stalled_ns));
        put(table, "stall_caused_ns", count_json(rank->stall_caused_ns));
        put(table, "arrivals", count_json(sl_arrivals_in(rank->counters)));
    }
    return table;
}

static json_t *counters_json(const struct sl_report *report)
{
    json_t *table = json_object();
    for (int rank = 0; rank < report->rank_count; rank++)
        for (enum sl_counter counter = 0; counter < SL_COUNTER_COUNT; counter++)
            put(table, sl_counter_table[counter].name,
                count_json(report->ranks[rank].counters[counter]));
    return table;
}

static json_t *queue_json(const struct sl_report *report, enum sl_queue_name name)
{
    json_t *table = json_object();
    uint64_t matches[SL_DEPTH_CLASSES] = {0};
    for (int rank = 0; rank < report->rank_count; rank++) {
        const struct sl_queue_summary *queue = &report->ranks[rank].queues[name];
        put(table, "mean_length", json_real((double)queue->mean_length_thousandths / 1000));
        put(table, "matches", count_json(sl_depths_count(&queue->depths)));
        put(table, "depth_sum", count_json(queue->depths.sum));
        put(table, "greatest_depth", count_json(queue->depths.most));
        for (int i = 0; i < SL_DEPTH_CLASSES; i++)
            matches[i] += queue->depths.matches[i];
    }
    json_object_set_new(table, "matches_by_depth", counts_json(matches, SL_DEPTH_CLASSES));
    return table;
}

static json_t *port_json(const struct sl_port_total *port)
{
    bool is_infiniband = port->kind == SL_PORT_INFINIBAND;
    json_t *gaps = json_array();
    json_t *object =
        json_pack("{so ss so so}", "name", text_json(port->name), "kind",
                  is_infiniband ? "infiniband" : "ethernet", "bits_per_s",
                  port->bits_per_s ? count_json(port->bits_per_s) : json_null(), "gaps", gaps);
    for (enum sl_port_counter counter = 0; counter < SL_PORT_COUNTERS; counter++) {
        bool exists = is_infiniband || counter != SL_PORT_WAIT_TICKS;
        json_object_set_new(object, PORT_COUNTER_NAMES[counter],
                            exists ? count_json(port->counts.of[counter]) : json_null());
        if (port->counts.gaps & 1U << counter)
            json_array_append_new(gaps, json_string(PORT_COUNTER_NAMES[counter]));
    }
    return object;
}

static json_t *hosts_json(const struct sl_report *report)
{
    json_t *hosts = json_array();
    for (int i = 0; i < report->host_count; i++) {
        const struct sl_host_report *host = &report->hosts[i];
        json_t *ports = json_array();
        for (int port = 0; port < host->port_count; port++)
            json_array_append_new(ports, port_json(&host->ports[port]));
        json_array_append_new(hosts, json_pack("{so si so}", "name", text_json(host->name), "ranks",
                                               host->rank_count, "ports", ports));
    }
    return hosts;
}

static json_t *calls_json(const struct sl_report *report)
{
    json_t *calls = json_array();
    for (int i = 0; i < report->call_count; i++) {
        const struct sl_call_report *call = &report->calls[i];
        json_array_append_new(calls,
                              json_pack("{so so so si}", "name", text_json(call->name), "ns",
                                        count_json(call->ns), "most_ns", count_json(call->most_ns),
                                        "most_rank", call->most_rank));
    }
    return calls;
}

static int compare_pairs(const void *left, const void *right, void *by_stall)
{
    const struct sl_pair *a = left, *b = right;
    uint64_t of_a = *(bool *)by_stall ? a->stall_ns : a->bytes;
    uint64_t of_b = *(bool *)by_stall ? b->stall_ns : b->bytes;
    return (of_a < of_b) - (of_a > of_b);
}

/* Those with the most bytes, and then those of the rest with the longest stalls. */
static json_t *pairs_json(const struct sl_report *report)
{
    json_t *listed = json_array();
    size_t count = report->pair_count;
    if (count == 0)
        return listed;
    struct sl_pair *pairs =
        memcpy(sl_resize(NULL, count, sizeof *pairs), report->pairs, count * sizeof *pairs);
    for (size_t i = 0; i < SL_MIN(count, 2 * LISTED_PAIRS); i++) {
        if (i % LISTED_PAIRS == 0)
            qsort_r(pairs + i, count - i, sizeof *pairs, compare_pairs, &(bool){i > 0});
        json_array_append_new(listed, json_pack("{si si so so}", "from", pairs[i].from, "to",
                                                pairs[i].to, "bytes", count_json(pairs[i].bytes),
                                                "stall_ns", count_json(pairs[i].stall_ns)));
    }
    free(pairs);
    return listed;
}

static json_t *findings_json(const struct sl_report *report)
{
    struct sl_findings *findings = sl_alloc(sizeof *findings);
    sl_findings_of(report, "the run", findings);
    json_t *listed = json_array();
    for (int i = 0; i < findings->count; i++) {
        const struct sl_traffic_finding *finding = &findings->each[i];
        json_t *rank = finding->rank == SL_OF_NO_RANK ? json_null() : json_integer(finding->rank);
        json_array_append_new(listed, json_pack("{ss so so}", "kind", finding->kind, "rank", rank,
                                                "text", text_json(finding->text)));
    }
    free(findings);
    return listed;
}

static json_t *bytes_json(const struct sl_report *report)
{
    struct sl_rank_report sum = sl_report_sum(report);
    uint64_t total = sum.sent_bytes + sum.other_jobs_bytes;
    uint64_t one_sided = sum.counters[SL_ONE_SIDED_BYTES];
    /* A collective counts a message when it begins, and a failure may keep that from leaving. */
    uint64_t collective = SL_MIN(sum.counters[SL_COLLECTIVE_BYTES], sl_less(total, one_sided));
    return json_pack("{so so so so so}", "total", count_json(total), "point_to_point",
                     count_json(sl_less(total, collective + one_sided)), "collective",
                     count_json(collective), "one_sided", count_json(one_sided), "other_jobs",
                     count_json(sum.other_jobs_bytes));
}

json_t *sl_report_document(const struct sl_report *report, int64_t began_s)
{
    json_t *document = json_pack(
        "{ss si ss so sI sI si}", "format", SL_TRAFFIC_FORMAT, "version", VERSION, "sluice",
        SL_VERSION, "program", text_json(report->program), "began_s", (json_int_t)began_s,
        "duration_ns", (json_int_t)report->duration_ns, "rank_count", report->rank_count);
    json_object_set_new(document, "findings", findings_json(report));
    json_object_set_new(document, "bytes", bytes_json(report));
    json_object_set_new(document, "calls", calls_json(report));
    json_object_set_new(document, "hosts", hosts_json(report));
    json_object_set_new(document, "heaviest_pairs", pairs_json(report));
    json_object_set_new(document, "ranks", ranks_json(report));
    json_object_set_new(document, "counters", counters_json(report));
    json_object_set_new(document, "queues",
                        json_pack("{so so}", "posted", queue_json(report, SL_POSTED_QUEUE),
                                  "unexpected", queue_json(report, SL_UNEXPECTED_QUEUE)));
    json_object_set_new(document, "map",
                        json_pack("{si so so}", "block", report->rank_blocks.size, "bytes",
                                  map_json(report, report->map_bytes), "stall_ns",
                                  map_json(report, report->map_stall_ns)));
    json_object_set_new(document, "timeline", timeline_json(report));
    return document;
}
