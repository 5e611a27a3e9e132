/* A digest: what one rank has counted over a stretch of time, as one run of bytes.
 *
 * It goes from a rank to whoever makes a report, and is never stored, so it is in the host's own
 * byte order and only this release reads it. Its times count from the start of the stretch. */
#ifndef SL_REPORT_DIGEST_H
#define SL_REPORT_DIGEST_H
#include "base/status.h"
#include "base/traffic.h"
#include "report/ports.h"

enum { SL_LABEL_BYTES = SL_LOGGED_NAME_BYTES, SL_MAP_SIDE = 128, SL_MOST_REPORTED_RANKS = 1 << 20 };

/* Subtracts, but not below zero: two counts that a live rank keeps may be of different instants. */
static inline uint64_t sl_less(uint64_t whole, uint64_t part)
{
    return whole > part ? whole - part : 0;
}

/* Many things, in blocks of consecutive ones. The last block may be short. */
struct sl_folding {
    int count, size;
};

static inline struct sl_folding sl_folding_of(int things, int most_blocks)
{
    int size = (things + most_blocks - 1) / most_blocks;
    return (struct sl_folding){(things + size - 1) / size, size};
}

struct sl_queue_summary {
    uint64_t mean_length_thousandths;
    struct sl_depths depths; /* Of every match. */
};

/* The rows of a rank's timeline. */
enum {
    SL_ROW_IN_MPI_NS,
    SL_ROW_STALLED_NS,
    SL_ROW_PORTS,                                       /* One for each enum sl_port_counter. */
    SL_ROW_PORT_GAPS = SL_ROW_PORTS + SL_PORT_COUNTERS, /* Likewise. Not zero where one is. */
    SL_ROW_SENT = SL_ROW_PORT_GAPS + SL_PORT_COUNTERS, /* These have one for each block of peers. */
    SL_ROW_FETCHED = SL_ROW_SENT + SL_MAP_SIDE,
    SL_ROW_STALL_NS = SL_ROW_FETCHED + SL_MAP_SIDE,
    SL_ROW_COUNT = SL_ROW_STALL_NS + SL_MAP_SIDE
};

struct sl_digest_head {
    char release[16]; /* SL_VERSION */
    int32_t rank, rank_count, host, host_count;
    uint32_t peer_count, call_count, port_count, cell_count;
    char program[SL_LABEL_BYTES], host_name[SL_LABEL_BYTES];
    int64_t duration_ns;
    uint64_t in_mpi_ns, stalled_ns;
    uint64_t other_jobs_bytes;
    uint64_t counters[SL_COUNTER_COUNT]; /* Levels and peaks are as they stand at the end. */
    struct sl_queue_summary queues[SL_QUEUE_NAMES];
};

struct sl_peer_total {
    int64_t peer;
    uint64_t sent_bytes, fetched_bytes, stall_ns;
};

struct sl_call_total {
    char name[SL_LABEL_BYTES];
    uint64_t ns;
};

/* Of a timeline that reaches the head's duration. */
struct sl_timeline_cell {
    uint32_t row, interval;
    uint64_t amount;
};

/* The parts, in the order of their bytes. */
struct sl_digest {
    const struct sl_digest_head *head;
    const struct sl_peer_total *peers;
    const struct sl_call_total *calls;
    const struct sl_port_total *ports;
    const struct sl_timeline_cell *cells;
};

/* Of a rank's counters: the messages that have come for a receive, a collective's included. */
static inline uint64_t sl_arrivals_in(const uint64_t counters[SL_COUNTER_COUNT])
{
    return sl_less(counters[SL_MESSAGES_RECEIVED], counters[SL_PACKETS_RECEIVED]);
}

/* Fills in all of a zeroed head that a logbook knows, as of `now_ns` on its clock, and as if the
 * job had one host. Returns the totals by peer, which the caller frees. */
struct sl_peer_total *sl_digest_read_logbook(struct sl_digest_head *head,
                                             const struct sl_logbook *logbook,
                                             const struct sl_peer_columns *columns, int64_t now_ns);

/* Returns the bytes, which the caller frees. */
void *sl_digest_pack(const struct sl_digest *digest, size_t *length);

/* Checks the bytes, which are aligned as by malloc, and points into them. */
sl_status sl_digest_unpack(const void *bytes, size_t length, struct sl_digest *digest);

#endif
