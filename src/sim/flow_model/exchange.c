#include "sim/flow_model/exchange.h"

#include "sim/base/array.h"

#include <math.h>
#include <stdlib.h>

/* A node's unfinished transfers form a ring. */
struct stream {
    int to, next;
    uint32_t flow;
    int64_t bytes;
};

struct exchange {
    struct sim_workload workload;
    struct stream *streams;
    int *latest; /* By node: the stream before the one whose turn it is, or -1. */
    double started_bytes, sent_bytes;
    int node_count;
    int64_t *received_ps; /* By node: when its last packet came. */
    int64_t end_ps;
};

static void send_next(struct exchange *exchange, struct sim_network *network, int node)
{
    if (exchange->latest[node] < 0)
        return;
    struct stream *before = &exchange->streams[exchange->latest[node]];
    struct stream *stream = &exchange->streams[before->next];
    int bytes = (int)SL_MIN(stream->bytes, sim_packet_limit(network));
    sim_send(network, &(struct sim_packet){.born_ps = sim_now(network),
                                           .source = node,
                                           .destination = stream->to,
                                           .bytes = bytes,
                                           .flow = stream->flow});
    exchange->sent_bytes += bytes;
    stream->bytes -= bytes;
    if (stream->bytes > 0)
        exchange->latest[node] = before->next;
    else if (stream == before)
        exchange->latest[node] = -1;
    else
        before->next = stream->next;
}

static void start(struct sim_workload *workload, struct sim_network *network, int node)
{
    struct exchange *exchange = (struct exchange *)workload;
    for (int last = exchange->latest[node], i = last; i >= 0;) {
        exchange->started_bytes += (double)exchange->streams[i].bytes;
        i = exchange->streams[i].next == last ? -1 : exchange->streams[i].next;
    }
    send_next(exchange, network, node);
}

static void on_sent(struct sim_workload *workload, struct sim_network *network, int node,
                    SL_UNUSED const struct sim_packet *packet)
{
    send_next((struct exchange *)workload, network, node);
}

static void on_delivery(struct sim_workload *workload, struct sim_network *network, int node,
                        SL_UNUSED const struct sim_packet *packet)
{
    ((struct exchange *)workload)->received_ps[node] = sim_now(network);
}

static sl_status finish(struct sim_workload *workload, struct sim_network *network)
{
    struct exchange *exchange = (struct exchange *)workload;
    sim_sum(network, exchange->received_ps, (size_t)exchange->node_count);
    for (int node = 0; node < exchange->node_count; node++)
        exchange->end_ps = SL_MAX(exchange->end_ps, exchange->received_ps[node]);
    return SL_OK;
}

static void report(const struct sim_workload *workload, json_t *figures)
{
    double end_ps = (double)((const struct exchange *)workload)->end_ps;
    json_object_set_new(figures, "run_time_ns", json_real(end_ps / SIM_NS));
}

static double progress(const struct sim_workload *workload)
{
    const struct exchange *exchange = (const struct exchange *)workload;
    return exchange->sent_bytes / fmax(exchange->started_bytes, 1);
}

static void destroy(struct sim_workload *workload)
{
    struct exchange *exchange = (struct exchange *)workload;
    free(exchange->streams);
    free(exchange->latest);
    free(exchange->received_ps);
    free(exchange);
}

struct sim_workload *sim_exchange_make(const struct sim_demand *demand, const int *nodes,
                                       int node_count)
{
    struct stream *streams = SIM_ZEROED(struct stream, demand->transfer_count + 1);
    int *latest = SIM_ZEROED(int, node_count);
    for (int node = 0; node < node_count; node++)
        latest[node] = -1;
    for (int i = 0; i < demand->transfer_count; i++) {
        const struct sim_transfer *transfer = &demand->transfers[i];
        if (nodes[transfer->from] == nodes[transfer->to])
            continue;
        int *last = &latest[nodes[transfer->from]];
        streams[i] = (struct stream){nodes[transfer->to], *last < 0 ? i : streams[*last].next,
                                     (uint32_t)transfer->from, (int64_t)ceil(transfer->bytes)};
        if (*last >= 0)
            streams[*last].next = i;
        *last = i;
    }
    struct exchange *exchange = sl_alloc(sizeof *exchange);
    *exchange = (struct exchange){.workload = {.start = start,
                                               .on_sent = on_sent,
                                               .on_delivery = on_delivery,
                                               .progress = progress,
                                               .finish = finish,
                                               .report = report,
                                               .destroy = destroy},
                                  .streams = streams,
                                  .latest = latest,
                                  .node_count = node_count,
                                  .received_ps = SIM_ZEROED(int64_t, node_count)};
    return &exchange->workload;
}
