/* The memory that a host's ranks share, and where everything is in it.
 *
 * Each rank has a mailbox, an inbox that all may write to, a fixed number of rings that it lends
 * to one sender each, and a stock of trays. A page costs nothing until it is used. */
#ifndef SL_TRANSPORT_SHM_SEGMENT_H
#define SL_TRANSPORT_SHM_SEGMENT_H
#include "transport/host.h"
#include "transport/presence.h"
#include "transport/shm/ring.h"

#include <sched.h>

/* What a sleeper may want to hear of from one particular rank: that it has made space, or that it
 * has written to one of the annex's parts, whose events are numbered from SL_FIRST_ANNEX_EVENT. */
enum { SL_EVENT_SPACE, SL_FIRST_ANNEX_EVENT, SL_EVENT_COUNT = 12 };

enum { SL_LENT_RINGS = 4, SL_BELL_NAME_BYTES = 6 };
enum { SL_TRAYS_EACH = 16, SL_TRAY_BYTES = 32 * SL_KIB };

/* A process, and a word of its own memory by which to recognise it. */
struct sl_process_mark {
    pid_t pid;
    void *place;
    uint64_t token;
};

struct sl_mailbox {
    /* Read at every message, and seldom written. */
    _Alignas(SL_APART) _Atomic uint32_t bell;  /* Odd while the rank sleeps, or is about to. */
    _Atomic uint32_t lent_rings;               /* A bit for each. */
    _Atomic bool watched[SL_EVENT_COUNT];      /* A sleeper awaits this of the rank. */
    _Atomic uint64_t watching[SL_EVENT_COUNT]; /* The ranks that this one awaits, modulo 64. */
    char bell_name[SL_BELL_NAME_BYTES];        /* Of its socket, if it has one. */

    _Alignas(SL_APART) _Atomic struct sl_position inbox_written;
    _Atomic struct sl_position inbox_read; /* As a writer last saw it: most need not look. */
    _Atomic int inbox_claimant;   /* One more than the rank that is taking a cell: see send.c. */
    _Atomic uint32_t drawn_trays; /* A bit for each of its stock that is out. */

    /* Written at every turn of the engine, and seldom read. */
    _Alignas(SL_APART) struct sl_presence presence;
    struct sl_process_mark mark;
};

/* Where the ranks count their CPUs. */
struct sl_cpu_count {
    _Alignas(SL_APART) _Atomic uint32_t verdict;
    _Atomic int ranks_counted;
    _Atomic uint64_t cpus[CPU_SETSIZE / 64]; /* The union of their affinity masks. */
};

struct sl_segment {
    char *start;
    size_t bytes;
    /* For region.h: the file, or -1 on a lone rank, and how much of it lies past the segment. */
    int fd;
    _Atomic size_t *region_bytes;
    struct sl_cpu_count *cpu_count;
    struct sl_cpu_note *cpu_notes; /* CPU_SETSIZE of them. */
    struct sl_mailbox *mailboxes;
    char *annex;
    char *inboxes, *rings, *trays;
    int ring_count; /* For each rank. */
    uint32_t ring_cells, ring_circle_bytes;
    bool rings_are_static; /* Ring i is rank i's for good. */
};

extern struct sl_segment sl_segment;

/* Collective over the host, after sl_share_prepare and its barrier. */
sl_status sl_segment_open(size_t annex_bytes);
void sl_segment_close(void);

struct sl_ring sl_segment_inbox(int receiver);
struct sl_ring sl_segment_ring(int receiver, int number);

#endif
