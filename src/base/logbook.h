/* The logbook: what a rank keeps where others can read it, whether it computes, hangs or is dead.
 *
 * It is an ordinary variable, and so costs a plain store to write. In MPI_Init its pages become
 * those of a memfd, which the launcher holds too (base/shelf.h). A page costs nothing until it is
 * written. Nothing here is a pointer, a payload or a secret.
 *
 * The writer owns the engine. Readers take no lock, so a copy may be torn: they check each count
 * and index, and trust no text to end. The layout is private to one release. */
#ifndef SL_BASE_LOGBOOK_H
#define SL_BASE_LOGBOOK_H
#include "base/status.h"
#include "base/waits.h"

#include <stdbool.h>
#include <stdint.h>

#if defined(__x86_64__)
enum { SL_LARGEST_PAGE = 4 * SL_KIB };
#else
enum { SL_LARGEST_PAGE = 64 * SL_KIB };
#endif

enum {
    SL_LOGGED_COUNTERS = 48,
    SL_LOGGED_EVENTS = 64,
    SL_LOGGED_TRANSFERS = 16, /* Of each queue. */
    SL_LOGGED_PEERS = 16,
    SL_LOGGED_OBJECTS = 4,
    SL_LOGGED_NAME_BYTES = 72
};

struct sl_logged_event {
    int64_t at_ns;
    int64_t type; /* enum sl_event_type */
    int64_t elements[3];
};

/* A posted receive, a kept message or an unfinished send. */
struct sl_logged_transfer {
    uint64_t context, bytes;
    int32_t peer, tag; /* Each is negative for a wildcard. */
    int32_t stage;     /* enum sl_logged_stage */
};

enum sl_logged_stage {
    SL_STAGE_POSTED,
    SL_STAGE_KEPT,
    SL_STAGE_BODY_AT_SENDER,
    SL_STAGE_NO_CREDIT,
    SL_STAGE_OFFERED,
    SL_STAGE_MOVING,
    SL_STAGE_COUNT
};

struct sl_logged_queue {
    uint32_t count, listed_count;
    struct sl_logged_transfer some[SL_LOGGED_TRANSFERS];
};

enum sl_logged_queue_kind { SL_LOGGED_RECEIVES, SL_LOGGED_KEPT, SL_LOGGED_SENDS, SL_LOGGED_QUEUES };

struct sl_logged_credit {
    int32_t peer;
    int32_t own_envelopes, own_bytes; /* What this rank may still send to the peer. */
    int32_t lent_envelopes, lent_bytes;
    int64_t held_envelopes, held_bytes;
};

enum sl_link_state { SL_LINK_CONNECTING, SL_LINK_OPEN, SL_LINK_ENDED, SL_LINK_STATE_COUNT };

struct sl_logged_connection {
    int32_t peer;
    int32_t state;        /* enum sl_link_state */
    int64_t unsent_bytes; /* Accepted, and not yet given to the network (UDP: acknowledged). */
};

/* What lies in the heap, as it was when the rank last waited in vain, or failed. */
struct sl_snapshot {
    int64_t taken_ns; /* Zero before the first. */
    struct sl_logged_queue queues[SL_LOGGED_QUEUES];
    uint32_t credit_count, connection_count; /* In all. The most telling are listed. */
    struct sl_logged_credit credits[SL_LOGGED_PEERS];
    struct sl_logged_connection connections[SL_LOGGED_PEERS];
};

/* All that a failure freezes. */
struct sl_moment {
    struct sl_call_note call;
    struct sl_waits waits;
    uint64_t counters[SL_LOGGED_COUNTERS]; /* By enum sl_counter. */
    uint64_t event_count;                  /* Ever. */
    struct sl_snapshot snapshot;
    struct sl_logged_event events[SL_LOGGED_EVENTS]; /* A ring. */
};

enum sl_cause {
    SL_NO_FAILURE,
    SL_CAUSE_ERROR, /* One that ends the job, and has no cause of its own below. */
    SL_CAUSE_ABORT,
    SL_CAUSE_DEADLOCK,
    SL_CAUSE_LOST_PEER,
    SL_CAUSE_CORRUPT_FRAME,
    SL_CAUSE_OUT_OF_MEMORY,
    SL_CAUSE_COUNT
};

struct sl_logged_failure {
    int64_t at_ns;
    int32_t cause;        /* enum sl_cause */
    int32_t peer;         /* The other rank that it concerns, or -1. */
    int64_t memory_limit; /* The process's own, or 0. */
    char text[4 * SL_FAILURE_TEXT_BYTES];
};

/* Where a program or library that calls MPI has its code, for finding a site's source line. */
struct sl_logged_object {
    uint64_t start, bytes, bias;
    char path[232];
};

/* Filled in by whoever copies the logbook, on the rank's host. */
struct sl_reading {
    int64_t at_ns, at_unix_ns; /* One instant, on the logbook's clock and on the calendar. */
    int64_t ended_ns;          /* Zero unless the launcher has seen the process end. */
    int32_t wait_status;
    int32_t state; /* The letter of /proc/PID/stat, or zero if the process has gone. */
    /* Zero unless it seems to have been killed for memory; then its group's, or INT64_MAX. */
    int64_t memory_limit;
};

/* Nanoseconds in all. While it runs it is less the time of its start, and so negative: being one
 * word, it is never seen half started. */
typedef int64_t sl_stopwatch;

enum sl_queue_name { SL_POSTED_QUEUE, SL_UNEXPECTED_QUEUE, SL_QUEUE_NAMES };
enum { SL_DEPTH_CLASSES = 16, SL_LOGGED_COLUMN_ITEMS = 16384 };

/* How far from the head of a queue matches were. The head has depth 1. */
struct sl_depths {
    uint64_t matches[SL_DEPTH_CLASSES]; /* At depth 1, at 2 or 3, at 4 to 7, and so on. */
    uint64_t sum, most;
};

/* See base/traffic.h. */
struct sl_logged_traffic {
    int32_t peer_count;
    sl_stopwatch stalled;                    /* On any peer. */
    struct sl_depths depths[SL_QUEUE_NAMES]; /* Less most of the matches at the head. */
};

struct sl_logged_columns {
    uint64_t sent_bytes[SL_LOGGED_COLUMN_ITEMS], fetched_bytes[SL_LOGGED_COLUMN_ITEMS];
    sl_stopwatch stalls[SL_LOGGED_COLUMN_ITEMS];
};

struct sl_logbook {
    _Alignas(SL_LARGEST_PAGE) uint64_t layout; /* SL_LOGBOOK_LAYOUT, or zero before MPI_Init. */
    int32_t rank, size, pid;
    bool is_finalized;
    uint64_t job_id; /* Zero until MPI_Init has nearly finished. */
    int64_t began_ns;
    char host[SL_LOGGED_NAME_BYTES], program[SL_LOGGED_NAME_BYTES];
    struct sl_reading reading;
    char settings[1536]; /* Lines of NAME=value. */
    struct sl_logged_object objects[SL_LOGGED_OBJECTS];

    struct sl_moment now;
    struct sl_logged_traffic traffic;

    struct sl_logged_failure failure; /* The first. */
    struct sl_moment frozen;          /* As `now` was then. */

    /* What grows with the job's size goes last, and is copied only for those who ask for it. */
    _Alignas(SL_CACHE_LINE) struct sl_logged_columns by_peer;
};

#define SL_LOGBOOK_LAYOUT (UINT64_C(0x51c1ce01) << 32 | sizeof(struct sl_logbook))

/* Hidden, so that no access goes through a table. */
extern struct sl_logbook sl_logbook __attribute__((visibility("hidden")));

/* Publishes the logbook, once the settings are loaded. `launcher_records` is true under Sluice's
 * mpiexec. It may come again, as MPI may start again. */
void sl_logbook_open(int rank, int size, bool launcher_records);

/* Notes the object that holds the code at this address, if there is room. */
void sl_logbook_note_code(uintptr_t address);

/* Notes this rank's first failure and freezes its state; later calls do nothing. Call it before
 * any cleanup. If the job goes on to fail, its record tells of the earliest. `peer` may be -1. */
SL_COLD void sl_logbook_fail(enum sl_cause cause, int peer, const char *text);

/* This process is about to end for a failure. Has the record written, unless mpiexec will. */
SL_COLD void sl_logbook_end(void);

/* Brings `now.snapshot` up to date. Set while the layers run. It allocates nothing. */
extern void (*sl_logbook_refresh)(void);

#endif
