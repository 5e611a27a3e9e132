/* From the recorded events of one rank's MPI calls to its operations.
 *
 * The time between calls is computing, and so is that in a call which neither communicates nor
 * waits. docs/tracing.md has the conventions that the events follow. */
#ifndef SL_SIM_TRACE_CALLS_H
#define SL_SIM_TRACE_CALLS_H
#include "sim/trace/building.h"

#define SIM_NO_REQUEST UINT64_MAX

/* What a call's name tells. */
enum sim_call_traits {
    SIM_CALL_WAITS = 1,
    SIM_CALL_POLLS = 2,
    SIM_CALL_SYNCHRONOUS = 4,
    SIM_CALL_BUFFERED = 8,
    SIM_CALL_NEIGHBOURS = 16,
    SIM_CALL_INIT = 32,
    SIM_CALL_FINALIZE = 64
};

enum sim_record_kind {
    SIM_RECORD_ENTER,
    SIM_RECORD_LEAVE,
    SIM_RECORD_PAUSE,      /* For `ps`, while the trace was written. */
    SIM_RECORD_PERSISTENT, /* The call makes or starts that request. */
    SIM_RECORD_BLOCK,      /* Of the next collective, for the member `peer`. */
    /* The rest communicate. */
    SIM_RECORD_SEND,
    SIM_RECORD_ACCESS,
    SIM_RECORD_RECEIVE_POSTED,
    SIM_RECORD_COLLECTIVE_POSTED,
    SIM_RECORD_RECEIVE, /* These two describe what was posted, unless they have no request. */
    SIM_RECORD_COLLECTIVE,
    SIM_RECORD_COMPLETE,
    SIM_RECORD_CANCELLED
};

struct sim_record {
    int64_t time_ps;
    size_t position; /* Among the rank's. */
    uint64_t request;
    union {
        int64_t bytes, ps;
    };
    int32_t peer; /* A rank of the trace, or for a collective, its root among the members. */
    union {
        int32_t tag, member;
        uint32_t fetched_bytes;
    };
    uint32_t context, group;
    struct sim_span remote;
    uint16_t thread;
    uint8_t kind;
    union {
        uint8_t traits, collective;
    };
};

int sim_call_traits(const char *name);

/* Each thread's records are in order. It sorts them all by time. */
sl_status sim_build_calls(struct sim_builder *builder, int rank, struct sim_record *records,
                          size_t count, int thread_count);

/* When all ranks are built: puts the parts from this one on together, and checks that they fit. */
sl_status sim_join_collectives(struct sim_builder *builder, size_t first_part);

#endif
