/* What the trace keeps of a request, from the call that makes it until the one that ends it. */
#ifndef SL_MPI_TRACE_REQUESTS_H
#define SL_MPI_TRACE_REQUESTS_H
#include "mpi/trace/recorder.h"

enum sl_request_part {
    SL_PART_SEND = 1,
    SL_PART_RECEIVE = 2, /* An exchange has both. */
    SL_PART_COLLECTIVE = 4,
    SL_PART_ACCESS = 8
};

struct sl_request_note {
    uint8_t parts; /* None, for a request that the trace does not show. */
    bool is_active;
    OTF2_CollectiveOp op;
    uint32_t comm;
    uint32_t peer, tag; /* Of a send; the peer of a collective is its root. */
    uint64_t sent_bytes, received_bytes;
    uint64_t id;            /* A receive has the next one. */
    uint64_t persistent_id; /* Ties a persistent request's starts to its making. */
};

/* One that no other request or access of this rank has. */
uint64_t sl_trace_new_id(void);

/* Keeps the note of a request that has just been made, and unless that is persistent, records its
 * start. An access brings its own id. An exchange is noted twice, once for each part. */
void sl_trace_note_request(struct sl_request *request, struct sl_request_note note);

void sl_trace_forget_requests(void);

#endif
