#include "report/digest.h"

#include "base/memory.h"
#include "report/timeline.h"

#include <string.h>

/* Some decades. */
#define LONGEST_DURATION_NS (INT64_C(1) << 60)

/* The hot path does not count its matches, which are all at the head of their queue. */
static void read_depths(struct sl_digest_head *head, const struct sl_logged_traffic *traffic)
{
    uint64_t unexpected = head->counters[SL_UNEXPECTED_ARRIVALS];
    const uint64_t matches[SL_QUEUE_NAMES] = {
        [SL_POSTED_QUEUE] = sl_less(sl_arrivals_in(head->counters), unexpected),
        [SL_UNEXPECTED_QUEUE] = sl_less(unexpected, head->counters[SL_UNEXPECTED_MESSAGES])};
    for (enum sl_queue_name queue = 0; queue < SL_QUEUE_NAMES; queue++) {
        struct sl_depths *depths = &head->queues[queue].depths;
        *depths = traffic->depths[queue];
        sl_depths_add(depths, 1, sl_less(matches[queue], sl_depths_count(depths)));
    }
}

struct sl_peer_total *sl_digest_read_logbook(struct sl_digest_head *head,
                                             const struct sl_logbook *logbook,
                                             const struct sl_peer_columns *columns, int64_t now_ns)
{
    memcpy(head->release, SL_VERSION, sizeof SL_VERSION);
    memcpy(head->program, logbook->program, SL_LABEL_BYTES - 1);
    memcpy(head->host_name, logbook->host, SL_LABEL_BYTES - 1);
    memcpy(head->counters, logbook->now.counters, sizeof head->counters);
    head->rank = logbook->rank;
    head->rank_count = logbook->size;
    head->host_count = 1;
    head->stalled_ns = sl_stopwatch_read(logbook->traffic.stalled, now_ns);
    read_depths(head, &logbook->traffic);

    struct sl_peer_total *peers = sl_resize(NULL, (size_t)columns->count + 1, sizeof *peers);
    for (int peer = 0; peer < columns->count; peer++) {
        struct sl_peer_total total = {peer, columns->sent_bytes[peer], columns->fetched_bytes[peer],
                                      sl_stopwatch_read(columns->stalls[peer], now_ns)};
        if (peer >= head->rank_count)
            head->other_jobs_bytes += total.sent_bytes + total.fetched_bytes;
        else if (total.sent_bytes || total.fetched_bytes || total.stall_ns)
            peers[head->peer_count++] = total;
    }
    return peers;
}

static size_t length_of(const struct sl_digest_head *head)
{
    return sizeof *head + head->peer_count * sizeof(struct sl_peer_total) +
           head->call_count * sizeof(struct sl_call_total) +
           head->port_count * sizeof(struct sl_port_total) +
           head->cell_count * sizeof(struct sl_timeline_cell);
}

static char *append(char *end, const void *items, size_t count, size_t item_bytes)
{
    return count ? mempcpy(end, items, count * item_bytes) : end;
}

void *sl_digest_pack(const struct sl_digest *digest, size_t *length)
{
    const struct sl_digest_head *head = digest->head;
    *length = length_of(head);
    char *bytes = sl_alloc(*length), *end = append(bytes, head, 1, sizeof *head);
    end = append(end, digest->peers, head->peer_count, sizeof *digest->peers);
    end = append(end, digest->calls, head->call_count, sizeof *digest->calls);
    end = append(end, digest->ports, head->port_count, sizeof *digest->ports);
    append(end, digest->cells, head->cell_count, sizeof *digest->cells);
    return bytes;
}

static bool is_index(int64_t index, int64_t count)
{
    return index >= 0 && index < count;
}

static bool head_is_sound(const struct sl_digest_head *head)
{
    return is_index(head->rank, head->rank_count) && is_index(head->host, head->host_count) &&
           head->host_count <= head->rank_count && head->rank_count <= SL_MOST_REPORTED_RANKS &&
           is_index(head->duration_ns, LONGEST_DURATION_NS) && head->port_count <= SL_MOST_PORTS &&
           !head->program[SL_LABEL_BYTES - 1] && !head->host_name[SL_LABEL_BYTES - 1];
}

static bool cell_is_sound(const struct sl_timeline_cell *cell, int block_count)
{
    return cell->interval < SL_INTERVALS && cell->row < SL_ROW_COUNT &&
           (cell->row < SL_ROW_SENT || (int)(cell->row - SL_ROW_SENT) % SL_MAP_SIDE < block_count);
}

static bool parts_are_sound(const struct sl_digest *digest)
{
    const struct sl_digest_head *head = digest->head;
    int block_count = sl_folding_of(head->rank_count, SL_MAP_SIDE).count;
    bool is_sound = true;
    for (uint32_t i = 0; i < head->peer_count; i++)
        is_sound &= is_index(digest->peers[i].peer, head->rank_count);
    for (uint32_t i = 0; i < head->call_count; i++)
        is_sound &= !digest->calls[i].name[SL_LABEL_BYTES - 1];
    for (uint32_t i = 0; i < head->port_count; i++)
        is_sound &= !digest->ports[i].name[SL_PORT_LABEL_BYTES - 1] &&
                    digest->ports[i].kind < SL_PORT_KINDS;
    for (uint32_t i = 0; i < head->cell_count; i++)
        is_sound &= cell_is_sound(&digest->cells[i], block_count);
    return is_sound;
}

sl_status sl_digest_unpack(const void *bytes, size_t length, struct sl_digest *digest)
{
    const struct sl_digest_head *head = bytes;
    if (length < sizeof *head || strncmp(head->release, SL_VERSION, sizeof head->release) != 0 ||
        length != length_of(head))
        return sl_fail(SL_ERR_OTHER, "a rank runs another release of Sluice than " SL_VERSION);
    struct sl_digest parts = {.head = head, .peers = (const void *)(head + 1)};
    parts.calls = (const void *)(parts.peers + head->peer_count);
    parts.ports = (const void *)(parts.calls + head->call_count);
    parts.cells = (const void *)(parts.ports + head->port_count);
    if (!head_is_sound(head) || !parts_are_sound(&parts))
        return sl_fail(SL_ERR_OTHER, "a rank's account of its traffic is damaged");
    *digest = parts;
    return SL_OK;
}
