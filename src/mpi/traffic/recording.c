#include "mpi/traffic/recording.h"

#include "base/call.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "report/digest.h"
#include "report/timeline.h"

#include <stdio.h>
#include <stdlib.h>

static const enum sl_counter LENGTHS[SL_QUEUE_NAMES] = {
    [SL_POSTED_QUEUE] = SL_POSTED_RECEIVES, [SL_UNEXPECTED_QUEUE] = SL_UNEXPECTED_MESSAGES};

struct sl_recording {
    int64_t began_ns;
    int64_t sampled_ns, counters_read_ns, ports_read_ns; /* These count from the beginning. */
    uint32_t call;
    uint64_t *ns_by_call;
    double length_by_ns[SL_QUEUE_NAMES];
    uint64_t totals[SL_ROW_COUNT]; /* Of the counters' rows, when they were last read. */
    struct sl_timeline timeline;
    struct sl_port_watch *ports; /* On the first rank of each host. */
};

struct sl_recording *sl_recording_begin(void)
{
    struct sl_recording *recording = sl_alloc_zeroed(1, sizeof *recording);
    recording->began_ns = sl_now_ns();
    recording->call = SL_NO_CALL;
    recording->ns_by_call = sl_alloc_zeroed(sl_call_limit, sizeof *recording->ns_by_call);
    recording->timeline = sl_timeline_new(SL_ROW_COUNT);
    if (sl_first_rank_on(sl_job.host_of[sl_job.rank]) == sl_job.rank)
        recording->ports = sl_port_watch_open("/sys");
    return recording;
}

void sl_recording_sample(struct sl_recording *recording, int64_t now_ns)
{
    int64_t from_ns = recording->sampled_ns, to_ns = now_ns - recording->began_ns;
    uint64_t ns = recording->call == SL_NO_CALL ? 0 : (uint64_t)(to_ns - from_ns);
    recording->ns_by_call[recording->call] += ns;
    sl_timeline_add(&recording->timeline, SL_ROW_IN_MPI_NS, from_ns, to_ns, ns);
    recording->sampled_ns = to_ns;
    recording->call = sl_call_now().number;
}

int64_t sl_recording_interval_ns(const struct sl_recording *recording)
{
    return sl_interval_for(recording->counters_read_ns + 1);
}

int64_t sl_recording_due_ns(const struct sl_recording *recording)
{
    int64_t interval_ns = sl_recording_interval_ns(recording);
    return recording->began_ns + (recording->counters_read_ns / interval_ns + 1) * interval_ns;
}

void sl_recording_read_counters(struct sl_recording *recording, int64_t now_ns)
{
    int64_t from_ns = recording->counters_read_ns, to_ns = now_ns - recording->began_ns;
    int block_size = sl_folding_of(sl_job.size, SL_MAP_SIDE).size;
    uint64_t totals[SL_ROW_COUNT] = {[SL_ROW_STALLED_NS] =
                                         sl_stopwatch_read(sl_logbook.traffic.stalled, now_ns)};
    for (int peer = 0; peer < sl_job.size; peer++) {
        uint64_t *of_block = totals + peer / block_size;
        of_block[SL_ROW_SENT] += sl_by_peer.sent_bytes[peer];
        of_block[SL_ROW_FETCHED] += sl_by_peer.fetched_bytes[peer];
        of_block[SL_ROW_STALL_NS] += sl_stopwatch_read(sl_by_peer.stalls[peer], now_ns);
    }
    for (int row = 0; row < SL_ROW_COUNT; row++) {
        sl_timeline_add(&recording->timeline, row, from_ns, to_ns,
                        totals[row] - recording->totals[row]);
        recording->totals[row] = totals[row];
    }
    for (enum sl_queue_name queue = 0; queue < SL_QUEUE_NAMES; queue++)
        recording->length_by_ns[queue] +=
            (double)sl_counter_read(LENGTHS[queue]) * (double)(to_ns - from_ns);
    recording->counters_read_ns = to_ns;
}

void sl_recording_read_ports(struct sl_recording *recording)
{
    if (!recording->ports)
        return;
    int64_t from_ns = recording->ports_read_ns, to_ns = recording->counters_read_ns;
    struct sl_port_counts counts = sl_port_watch_read(recording->ports);
    for (int counter = 0; counter < SL_PORT_COUNTERS; counter++) {
        sl_timeline_add(&recording->timeline, SL_ROW_PORTS + counter, from_ns, to_ns,
                        counts.of[counter]);
        if (counts.gaps & 1U << counter)
            sl_timeline_add(&recording->timeline, SL_ROW_PORT_GAPS + counter, from_ns, to_ns,
                            (uint64_t)(to_ns - from_ns));
    }
    recording->ports_read_ns = to_ns;
}

static struct sl_call_total *list_calls(const struct sl_recording *recording,
                                        struct sl_digest_head *head)
{
    struct sl_call_total *calls = sl_alloc_zeroed(sl_call_limit, sizeof *calls);
    for (uint32_t number = 0; number < sl_call_limit; number++) {
        if (recording->ns_by_call[number] == 0)
            continue;
        struct sl_call_total *call = &calls[head->call_count++];
        snprintf(call->name, sizeof call->name, "%s", sl_call_name(number));
        call->ns = recording->ns_by_call[number];
        head->in_mpi_ns += call->ns;
    }
    return calls;
}

static struct sl_timeline_cell *list_cells(struct sl_timeline *timeline,
                                           struct sl_digest_head *head)
{
    struct sl_timeline_cell *cells = sl_resize(NULL, SL_ROW_COUNT * SL_INTERVALS, sizeof *cells);
    sl_timeline_reach(timeline, head->duration_ns);
    for (uint32_t row = 0; row < SL_ROW_COUNT; row++) {
        const uint64_t *amounts = sl_timeline_row(timeline, (int)row);
        for (uint32_t interval = 0; interval < SL_INTERVALS; interval++)
            if (amounts[interval])
                cells[head->cell_count++] =
                    (struct sl_timeline_cell){row, interval, amounts[interval]};
    }
    return cells;
}

static void complete_head(const struct sl_recording *recording, struct sl_digest_head *head)
{
    head->host = sl_job.host_of[sl_job.rank];
    head->host_count = sl_job.host_count;
    head->duration_ns = recording->counters_read_ns;
    for (enum sl_counter counter = 0; counter < SL_COUNTER_COUNT; counter++)
        head->counters[counter] = sl_counter_read(counter);
    for (enum sl_queue_name queue = 0; queue < SL_QUEUE_NAMES; queue++)
        head->queues[queue].mean_length_thousandths =
            (uint64_t)(1000 * recording->length_by_ns[queue] /
                       (double)SL_MAX(head->duration_ns, 1));
}

void *sl_recording_end(struct sl_recording *recording, size_t *length)
{
    int64_t now_ns = sl_now_ns();
    sl_recording_sample(recording, now_ns);
    sl_recording_read_counters(recording, now_ns);
    sl_recording_read_ports(recording);

    struct sl_digest_head head = {0};
    struct sl_peer_total *peers = sl_digest_read_logbook(&head, &sl_logbook, &sl_by_peer, now_ns);
    complete_head(recording, &head);
    struct sl_call_total *calls = list_calls(recording, &head);
    struct sl_timeline_cell *cells = list_cells(&recording->timeline, &head);
    struct sl_digest digest = {.head = &head, .peers = peers, .calls = calls, .cells = cells};
    if (recording->ports)
        head.port_count = (uint32_t)sl_port_watch_totals(recording->ports, &digest.ports);
    void *bytes = sl_digest_pack(&digest, length);

    free(peers);
    free(calls);
    free(cells);
    sl_port_watch_close(recording->ports);
    sl_timeline_free(&recording->timeline);
    free(recording->ns_by_call);
    free(recording);
    return bytes;
}
