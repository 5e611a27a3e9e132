/* What a rank's threads wait for, as plain data that can be copied to another process. */
#ifndef SL_BASE_WAITS_H
#define SL_BASE_WAITS_H
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { SL_NO_CALL };

/* See base/call.h. */
struct sl_call_note {
    uint32_t number;
    uint64_t site; /* Where the call returns to. It outlasts the call. */
};

enum sl_need_kind {
    SL_NEED_UNKNOWN,    /* What takes only time, or depends on more than the job's ranks. */
    SL_NEED_MESSAGE,    /* From the peer. */
    SL_NEED_RECEIVE,    /* By the peer, of a message that it has been offered. */
    SL_NEED_CREDIT,     /* From the peer, before a message can go at all. */
    SL_NEED_COLLECTIVE, /* The peer's part in one. */
    SL_NEED_PARTITIONS, /* The peer's side of a partitioned transfer. */
    SL_NEED_LOCK,       /* On the peer's part of a window. */
    SL_NEED_POST,       /* The peer's MPI_Win_post. */
    SL_NEED_COMPLETE,   /* The MPI_Win_complete of a window's origins. */
    SL_NEED_FINALIZE,   /* That all other ranks finalize too. */
    SL_NEED_KIND_COUNT
};

enum { SL_WAIT_ANY = -1, SL_WAIT_NAME_BYTES = 64, SL_NOTED_WAITS = 4 };

/* One thread's wait, and the first of its needs. */
struct sl_wait_note {
    struct sl_call_note call;
    int64_t since_ns;
    uint64_t context;
    int32_t kind;      /* enum sl_need_kind */
    int32_t peer;      /* A rank of the job, an outsider, or SL_WAIT_ANY. */
    int32_t comm_rank; /* The same process, as the communicator numbers it. */
    int32_t tag;       /* Or SL_WAIT_ANY. */
    int32_t other_needs;
    int32_t needs_all;             /* Zero if any one of the needs ends the wait. */
    char comm[SL_WAIT_NAME_BYTES]; /* In words; or a window's, or empty. */
};

/* The oldest waits that have lasted for some milliseconds. */
struct sl_waits {
    uint32_t count;
    struct sl_wait_note notes[SL_NOTED_WAITS];
};

/* Writes a clause, such as "in MPI_Recv, for a message from rank 1 with tag 7 on MPI_COMM_WORLD".
 * `peer_words`, unless it is NULL, stands in place of "rank 1". The note may be torn. */
void sl_wait_note_print(FILE *out, const struct sl_wait_note *note, const char *peer_words);

#endif
