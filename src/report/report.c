#include "report/report.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* In a job too large for a cell a pair: of each rank, this many by bytes and as many by stall. */
enum { HEAVIEST_PEERS = 4 };

static int row_count_of(const struct sl_report *report, enum sl_series series)
{
    if (series < SL_HOSTS_MOVED)
        return report->rank_blocks.count;
    return series < SL_FRAMES_BYTES ? report->host_blocks.count
                                    : report->frame_blocks.count * report->frame_blocks.count;
}

static void take_shape(struct sl_report *report, const struct sl_digest_head *head)
{
    report->rank_count = head->rank_count;
    report->host_count = head->host_count;
    report->rank_blocks = sl_folding_of(head->rank_count, SL_MAP_SIDE);
    report->host_blocks = sl_folding_of(head->host_count, SL_MAP_SIDE);
    report->frame_blocks = sl_folding_of(report->rank_blocks.count, SL_FRAME_SIDE);
    report->frame_blocks.size *= report->rank_blocks.size;
    report->ranks = sl_alloc_zeroed((size_t)head->rank_count, sizeof *report->ranks);
    report->hosts = sl_alloc_zeroed((size_t)head->host_count, sizeof *report->hosts);
    size_t side = (size_t)report->rank_blocks.count;
    report->map_bytes = sl_alloc_zeroed(side * side, sizeof *report->map_bytes);
    report->map_stall_ns = sl_alloc_zeroed(side * side, sizeof *report->map_stall_ns);
    for (enum sl_series series = 0; series < SL_SERIES_COUNT; series++)
        report->series[series] = sl_timeline_new(row_count_of(report, series));
}

static void add_head(struct sl_report *report, const struct sl_digest_head *head)
{
    struct sl_rank_report *rank = &report->ranks[head->rank];
    rank->has_answered = true;
    rank->host = head->host;
    rank->other_jobs_bytes = head->other_jobs_bytes;
    rank->in_mpi_ns = head->in_mpi_ns;
    rank->stalled_ns = head->stalled_ns;
    memcpy(rank->counters, head->counters, sizeof rank->counters);
    memcpy(rank->queues, head->queues, sizeof rank->queues);
    if (report->answer_count++ == 0 || head->rank == 0)
        memcpy(report->program, head->program, sizeof report->program);
    report->duration_ns = SL_MAX(report->duration_ns, head->duration_ns);
}

static void add_host(struct sl_report *report, const struct sl_digest *digest)
{
    struct sl_host_report *host = &report->hosts[digest->head->host];
    host->rank_count++;
    memcpy(host->name, digest->head->host_name, sizeof host->name);
    if (digest->head->port_count == 0)
        return;
    host->port_count = (int)digest->head->port_count;
    host->ports = sl_resize(host->ports, (size_t)host->port_count, sizeof *host->ports);
    memcpy(host->ports, digest->ports, (size_t)host->port_count * sizeof *host->ports);
}

static int call_named(struct sl_report *report, const char name[SL_LABEL_BYTES])
{
    for (int place = 0; place < report->call_count; place++)
        if (strcmp(report->calls[place].name, name) == 0)
            return place;
    report->calls = sl_grow_zeroed(report->calls, report->call_count, report->call_count + 1,
                                   sizeof *report->calls);
    memcpy(report->calls[report->call_count].name, name, SL_LABEL_BYTES);
    return report->call_count++;
}

static void add_calls(struct sl_report *report, const struct sl_digest *digest)
{
    struct sl_rank_report *rank = &report->ranks[digest->head->rank];
    uint64_t longest_ns = 0;
    rank->longest_call = -1;
    for (uint32_t i = 0; i < digest->head->call_count; i++) {
        uint64_t ns = digest->calls[i].ns;
        int place = call_named(report, digest->calls[i].name);
        struct sl_call_report *call = &report->calls[place];
        call->ns += ns;
        if (ns > call->most_ns) {
            call->most_ns = ns;
            call->most_rank = digest->head->rank;
        }
        if (ns > longest_ns) {
            longest_ns = ns;
            rank->longest_call = place;
        }
    }
}

static void add_to_map(struct sl_report *report, struct sl_pair pair)
{
    int size = report->rank_blocks.size;
    int cell = pair.from / size * report->rank_blocks.count + pair.to / size;
    report->map_bytes[cell] += pair.bytes;
    report->map_stall_ns[cell] += pair.stall_ns;
    report->ranks[pair.from].sent_bytes += pair.bytes;
    report->ranks[pair.to].received_bytes += pair.bytes;
    report->ranks[pair.to].stall_caused_ns += pair.stall_ns;
}

static void append_pair(struct sl_report *report, struct sl_pair pair)
{
    if (pair.bytes == 0 && pair.stall_ns == 0)
        return;
    if (report->pair_count == report->pair_capacity) {
        report->pair_capacity = 2 * report->pair_capacity + SL_MAP_SIDE;
        report->pairs = sl_resize(report->pairs, report->pair_capacity, sizeof *report->pairs);
    }
    report->pairs[report->pair_count++] = pair;
    add_to_map(report, pair);
}

static void keep_heaviest_pairs(struct sl_report *report, size_t first)
{
    struct sl_pair *pairs = report->pairs;
    size_t end = SL_MIN(first + 2 * HEAVIEST_PEERS, report->pair_count);
    for (size_t place = first; place < end; place++) {
        bool by_stall = place < first + HEAVIEST_PEERS;
        size_t best = place;
        for (size_t i = place + 1; i < report->pair_count; i++)
            if (by_stall ? pairs[i].stall_ns > pairs[best].stall_ns
                         : pairs[i].bytes > pairs[best].bytes)
                best = i;
        struct sl_pair displaced = pairs[place];
        pairs[place] = pairs[best];
        pairs[best] = displaced;
    }
    report->pair_count = end;
}

static void add_peers(struct sl_report *report, const struct sl_digest *digest)
{
    size_t first = report->pair_count;
    int rank = digest->head->rank;
    for (uint32_t i = 0; i < digest->head->peer_count; i++) {
        const struct sl_peer_total *total = &digest->peers[i];
        int peer = (int)total->peer;
        append_pair(report, (struct sl_pair){rank, peer, total->sent_bytes, total->stall_ns});
        append_pair(report, (struct sl_pair){peer, rank, total->fetched_bytes, 0});
    }
    if (report->rank_blocks.size > 1)
        keep_heaviest_pairs(report, first);
}

/* An amount on its way from a rank's timeline to the report's series. */
struct entry {
    struct sl_report *report;
    uint32_t interval; /* The report's. */
    uint64_t amount;
};

static void enter(const struct entry *entry, enum sl_series series, int row)
{
    sl_timeline_row(&entry->report->series[series], row)[entry->interval] += entry->amount;
}

static int frame_cell(const struct sl_report *report, int from_block, int to_block)
{
    int blocks_each = report->frame_blocks.size / report->rank_blocks.size;
    return from_block / blocks_each * report->frame_blocks.count + to_block / blocks_each;
}

static void enter_bytes(const struct entry *entry, int host_block, int from_block, int to_block)
{
    enter(entry, SL_HOSTS_MOVED, host_block);
    enter(entry, SL_RANKS_SENT, from_block);
    enter(entry, SL_RANKS_RECEIVED, to_block);
    enter(entry, SL_FRAMES_BYTES, frame_cell(entry->report, from_block, to_block));
}

static void add_cell(const struct entry *entry, const struct sl_digest_head *head, int row)
{
    int own = head->rank / entry->report->rank_blocks.size;
    int host = head->host / entry->report->host_blocks.size;
    if (row == SL_ROW_IN_MPI_NS) {
        enter(entry, SL_RANKS_IN_MPI, own);
        enter(entry, SL_HOSTS_IN_MPI, host);
    } else if (row == SL_ROW_STALLED_NS) {
        enter(entry, SL_RANKS_STALLED, own);
        enter(entry, SL_HOSTS_STALLED, host);
    } else if (row < SL_ROW_SENT) {
        enter(entry, SL_HOSTS_PORTS + row - SL_ROW_PORTS, host);
    } else if (row < SL_ROW_FETCHED) {
        enter_bytes(entry, host, own, row - SL_ROW_SENT);
    } else if (row < SL_ROW_STALL_NS) {
        enter_bytes(entry, host, row - SL_ROW_FETCHED, own);
    } else {
        enter(entry, SL_RANKS_STALL_CAUSED, row - SL_ROW_STALL_NS);
        enter(entry, SL_FRAMES_STALL, frame_cell(entry->report, own, row - SL_ROW_STALL_NS));
    }
}

/* The report's intervals are the rank's, or those after some more doublings. */
static void add_cells(struct sl_report *report, const struct sl_digest *digest)
{
    int doublings = __builtin_ctzll((uint64_t)(sl_interval_for(report->duration_ns) /
                                               sl_interval_for(digest->head->duration_ns)));
    for (uint32_t i = 0; i < digest->head->cell_count; i++) {
        const struct sl_timeline_cell *cell = &digest->cells[i];
        uint32_t interval = (uint32_t)((uint64_t)cell->interval >> doublings);
        add_cell(&(struct entry){report, interval, cell->amount}, digest->head, (int)cell->row);
    }
}

static void reach_duration(struct sl_report *report)
{
    for (enum sl_series series = 0; series < SL_SERIES_COUNT; series++)
        sl_timeline_reach(&report->series[series], report->duration_ns);
}

sl_status sl_report_add(struct sl_report *report, const void *bytes, size_t length)
{
    struct sl_digest digest;
    sl_status status = sl_digest_unpack(bytes, length, &digest);
    if (status != SL_OK)
        return status;
    const struct sl_digest_head *head = digest.head;
    if (!report->ranks)
        take_shape(report, head);
    if (head->rank_count != report->rank_count || head->host_count != report->host_count ||
        report->ranks[head->rank].has_answered)
        return sl_fail(SL_ERR_OTHER, "rank %d's account of its traffic does not fit the others'",
                       head->rank);
    add_head(report, head);
    reach_duration(report);
    add_host(report, &digest);
    add_calls(report, &digest);
    add_peers(report, &digest);
    add_cells(report, &digest);
    return SL_OK;
}

static int compare_ends(const void *left, const void *right)
{
    const struct sl_pair *a = left, *b = right;
    return a->from != b->from ? a->from - b->from : a->to - b->to;
}

/* A pair comes twice if one end has sent and the other has fetched. */
void sl_report_finish(struct sl_report *report)
{
    if (report->pair_count == 0)
        return;
    struct sl_pair *pairs = report->pairs, *last = pairs;
    qsort(pairs, report->pair_count, sizeof *pairs, compare_ends);
    for (size_t i = 1; i < report->pair_count; i++) {
        if (compare_ends(last, &pairs[i]) != 0) {
            *++last = pairs[i];
        } else {
            last->bytes += pairs[i].bytes;
            last->stall_ns += pairs[i].stall_ns;
        }
    }
    report->pair_count = (size_t)(last - pairs) + 1;
}

const struct sl_pair *sl_report_find_pair(const struct sl_report *report, int from, int to)
{
    if (report->pair_count == 0)
        return NULL;
    return bsearch(&(struct sl_pair){.from = from, .to = to}, report->pairs, report->pair_count,
                   sizeof *report->pairs, compare_ends);
}

void sl_report_free(struct sl_report *report)
{
    for (enum sl_series series = 0; series < SL_SERIES_COUNT; series++)
        sl_timeline_free(&report->series[series]);
    for (int host = 0; host < report->host_count; host++)
        free(report->hosts[host].ports);
    free(report->ranks);
    free(report->hosts);
    free(report->map_bytes);
    free(report->map_stall_ns);
    free(report->calls);
    free(report->pairs);
    *report = (struct sl_report){0};
}

int sl_report_interval_count(const struct sl_report *report)
{
    return (int)(SL_MAX(report->duration_ns - 1, 0) / sl_interval_for(report->duration_ns)) + 1;
}

struct sl_rank_report sl_report_sum(const struct sl_report *report)
{
    struct sl_rank_report sum = {0};
    for (int i = 0; i < report->rank_count; i++) {
        const struct sl_rank_report *rank = &report->ranks[i];
        sum.sent_bytes += rank->sent_bytes;
        sum.other_jobs_bytes += rank->other_jobs_bytes;
        sum.in_mpi_ns += rank->in_mpi_ns;
        sum.stalled_ns += rank->stalled_ns;
        for (enum sl_counter counter = 0; counter < SL_COUNTER_COUNT; counter++)
            sum.counters[counter] += rank->counters[counter];
    }
    return sum;
}
