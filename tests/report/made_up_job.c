#include "report/made_up_job.h"

#include "report/digest.h"
#include "report/timeline.h"
#include "support/random.h"

#include <stdio.h>

enum { RANKS_EACH = 8, INTERVALS = 100, FLOOD_INTERVALS = 30, STEP = 5, MOST_PEERS = 7 };

#define INTERVAL_NS (INT64_C(4096) * SL_FIRST_INTERVAL_NS)

struct parts {
    struct sl_digest_head head;
    struct sl_peer_total peers[MOST_PEERS];
    struct sl_call_total calls[2];
    struct sl_port_total port;
    struct sl_timeline_cell cells[8 * INTERVALS];
};

static void add_cell(struct parts *parts, int row, int interval, uint64_t amount)
{
    parts->cells[parts->head.cell_count++] =
        (struct sl_timeline_cell){(uint32_t)row, (uint32_t)interval, amount};
}

static void add_neighbour(struct parts *parts, int peer, uint64_t *seed)
{
    struct sl_peer_total *total = &parts->peers[parts->head.peer_count++];
    total->peer = peer % MADE_UP_RANKS;
    for (int interval = random_below(seed, STEP); interval < INTERVALS; interval += STEP) {
        uint64_t bytes = (uint64_t)(100 + random_below(seed, 50)) * SL_MIB;
        add_cell(parts, SL_ROW_SENT + (int)total->peer * SL_MAP_SIDE / MADE_UP_RANKS, interval,
                 bytes);
        total->sent_bytes += bytes;
    }
}

static void add_flood(struct parts *parts)
{
    const uint64_t bytes = UINT64_C(1) << 32;
    int block = MADE_UP_HOT_RANK * SL_MAP_SIDE / MADE_UP_RANKS;
    parts->head.stalled_ns = FLOOD_INTERVALS * INTERVAL_NS;
    parts->peers[parts->head.peer_count++] = (struct sl_peer_total){
        MADE_UP_HOT_RANK, FLOOD_INTERVALS * bytes, 0, parts->head.stalled_ns};
    for (int interval = INTERVALS / 2; interval < INTERVALS / 2 + FLOOD_INTERVALS; interval++) {
        add_cell(parts, SL_ROW_SENT + block, interval, bytes);
        add_cell(parts, SL_ROW_STALL_NS + block, interval, INTERVAL_NS);
        add_cell(parts, SL_ROW_STALLED_NS, interval, INTERVAL_NS);
    }
}

static void add_port(struct parts *parts, bool floods)
{
    parts->head.port_count = 1;
    parts->port = (struct sl_port_total){.name = "<i>mlx5_0</i>:1",
                                         .kind = SL_PORT_INFINIBAND,
                                         .bits_per_s = UINT64_C(100000000000)};
    for (int interval = 0; interval < INTERVALS; interval++) {
        add_cell(parts, SL_ROW_PORTS + SL_PORT_SENT_BYTES, interval, UINT64_C(1) << 30);
        parts->port.counts.of[SL_PORT_SENT_BYTES] += UINT64_C(1) << 30;
    }
    if (floods) {
        parts->port.counts.of[SL_PORT_WAIT_TICKS] = 5000;
        parts->port.counts.gaps = 1U << SL_PORT_WAIT_TICKS;
        add_cell(parts, SL_ROW_PORTS + SL_PORT_WAIT_TICKS, INTERVALS / 2, 5000);
        add_cell(parts, SL_ROW_PORT_GAPS + SL_PORT_WAIT_TICKS, INTERVALS / 2 + 1, 1);
    }
}

void *made_up_digest(int rank, size_t *length, uint64_t *sent_bytes)
{
    uint64_t seed = (uint64_t)rank;
    struct parts parts = {.head = {.release = SL_VERSION,
                                   .rank = rank,
                                   .rank_count = MADE_UP_RANKS,
                                   .host = rank / RANKS_EACH,
                                   .host_count = MADE_UP_RANKS / RANKS_EACH,
                                   .call_count = SL_COUNT_OF(parts.calls),
                                   .program = "</script><img src=x onerror=alert(1)> & \"é\" <!--",
                                   .duration_ns = INTERVALS * INTERVAL_NS}};
    snprintf(parts.head.host_name, SL_LABEL_BYTES, rank < RANKS_EACH ? "<u>\xff%d" : "node%03d",
             parts.head.host);
    parts.calls[0] = (struct sl_call_total){"MPI_Waitall", 32 * INTERVAL_NS};
    parts.calls[1] = (struct sl_call_total){"MPI_Allreduce",
                                            (uint64_t)(1 + random_below(&seed, 5)) * INTERVAL_NS};
    parts.head.in_mpi_ns = parts.calls[0].ns + parts.calls[1].ns;
    for (int step = 1; step < MADE_UP_RANKS; step *= MADE_UP_EDGE) {
        add_neighbour(&parts, rank + step, &seed);
        add_neighbour(&parts, rank + MADE_UP_RANKS - step, &seed);
    }
    bool floods = rank >= MADE_UP_FIRST_FLOODER && rank < MADE_UP_FIRST_FLOODER + MADE_UP_FLOODERS;
    if (floods)
        add_flood(&parts);
    if (rank % RANKS_EACH == 0)
        add_port(&parts, floods);
    for (uint32_t i = 0; i < parts.head.peer_count; i++)
        *sent_bytes += parts.peers[i].sent_bytes;
    return sl_digest_pack(
        &(struct sl_digest){&parts.head, parts.peers, parts.calls, &parts.port, parts.cells},
        length);
}
