/* Requests: the state of one send, receive or task, whether the program or the library began it. */
#ifndef SL_MPI_P2P_REQUEST_H
#define SL_MPI_P2P_REQUEST_H
#include "mpi/comm/comm.h"
#include "mpi/comm/health.h"
#include "mpi/datatype/datatype.h"
#include "mpi/p2p/match.h"
#include "mpi/p2p/p2p.h"
#include "stream/agent.h"
#include "stream/engine.h"

enum sl_request_kind {
    SL_RECEIVE,
    SL_STANDARD_SEND,
    SL_BLOCKING_SEND, /* A standard send whose caller does nothing else until it is done. */
    SL_SYNCHRONOUS_SEND,
    SL_RECEIPT, /* See receipt.h. */
    SL_EXCHANGE,
    SL_TASK /* See task.h. */
};

enum sl_request_state {
    SL_INACTIVE,
    SL_DONE,
    SL_POSTED,  /* A receive that nothing has matched. */
    SL_QUEUED,  /* A send that waits for an envelope. */
    SL_OFFERED, /* A send that waits for the receiver's answer. */
    SL_MOVING
};

struct sl_request {
    struct sl_object object;
    uint8_t kind;  /* enum sl_request_kind */
    uint8_t state; /* enum sl_request_state */
    bool persistent;
    bool with_agent;
    int peer; /* Or SL_PROC_NULL, or SL_ANY_SOURCE. */
    struct sl_outcome outcome;
    char *buffer;
    size_t bytes;
    struct sl_datatype *type;
    struct sl_comm *comm;
    /* Where set, nobody waits for the request: this runs when it is done, and owns it. */
    void (*on_done)(struct sl_request *request);
    void *owner; /* For on_done. */
    union {
        struct {
            struct sl_key key;
            uint32_t number; /* Of its message, in the peer's tally. */
            bool is_cancelling;
            bool is_held;       /* It counts as a stall: see base/traffic.h. */
            uint64_t signature; /* Only in a collective, as is a receive's. */
            struct sl_parcel parcel;
        } send;
        struct {
            struct sl_entry entry;
            struct sl_sink sink;
            size_t message_bytes;
            uint64_t signature;    /* Of the message that it has matched. */
            struct sl_link needed; /* For stall.h. */
        } receive;
        struct {
            int halves_left;
            void *copy;
            size_t message_bytes;
        } exchange;
        struct {
            const struct sl_task_class *class;
            void *state;
            const struct sl_batch *batch; /* If set, it cannot end before these transfers do. */
        } task;
    };
};

/* Stands for any operation that was done before its call returned, and cannot be cancelled. */
extern struct sl_request sl_finished_send;

/* Counts requests that have become done, so that a wait for any of many need not look at all. */
extern uint32_t sl_completions;

#define SL_EMPTY_OUTCOME ((struct sl_outcome){.source = SL_ANY_SOURCE, .tag = SL_ANY_TAG})
#define SL_PROC_NULL_OUTCOME ((struct sl_outcome){.source = SL_PROC_NULL, .tag = SL_ANY_TAG})

/* An inactive request. `rank` is a member's, SL_PROC_NULL or SL_ANY_SOURCE. */
SL_INLINE struct sl_request *sl_request_new(enum sl_request_kind kind, const void *buffer,
                                            sl_count count, struct sl_datatype *type, int rank,
                                            struct sl_comm *comm)
{
    struct sl_request *request = sl_table_new(&sl_requests);
    request->kind = (uint8_t)kind;
    request->state = SL_INACTIVE;
    request->persistent = request->with_agent = false;
    request->peer = rank < 0 ? rank : sl_group_peer(comm->remote, rank);
    request->buffer = (char *)buffer;
    request->bytes = (size_t)(count * type->size);
    request->type = type;
    request->comm = comm;
    request->on_done = NULL;
    sl_datatype_retain(type);
    sl_comm_retain(comm);
    return request;
}

SL_INLINE void sl_request_destroy(struct sl_request *request)
{
    sl_datatype_release(request->type);
    sl_comm_release(request->comm);
    sl_table_delete(&sl_requests, request);
}

static inline bool sl_request_is_pending(const struct sl_request *request)
{
    return request->state > SL_DONE;
}

/* A receive from any source that a failure may have left without one. It stays pending, but no wait
 * for it goes on. */
SL_INLINE bool sl_request_is_held_up(const struct sl_request *request)
{
    return request->state == SL_POSTED && SL_UNLIKELY(request->peer == SL_ANY_SOURCE) &&
           sl_wildcards_are_held_up(request->comm);
}

SL_INLINE bool sl_request_ends_wait(const struct sl_request *request)
{
    return !sl_request_is_pending(request) || sl_request_is_held_up(request);
}

/* For a transfer that has not begun: completes it, and returns true, if it is bound to fail. */
SL_COLD bool sl_request_try_refusing(struct sl_request *request, uint64_t context);

/* The outcome is in place. The request may be gone on return. */
SL_INLINE void sl_request_complete(struct sl_request *request)
{
    request->state = SL_DONE;
    sl_completions++;
    if (SL_UNLIKELY(request->with_agent)) {
        request->with_agent = false;
        sl_agent_remove_work();
    }
    if (request->on_done)
        request->on_done(request);
}

/* The program is about to leave this request alone: if it is unfinished, the agent may help. */
static inline void sl_request_leave_to_agent(struct sl_request *request)
{
    if (sl_request_is_pending(request) && !request->with_agent) {
        request->with_agent = true;
        sl_agent_add_operation(request->bytes);
    }
}

/* Sets on_done, or runs it now if the request is done. */
void sl_request_hand_over(struct sl_request *request, void (*on_done)(struct sl_request *),
                          void *owner);

/* The request's data as a body of `bytes`. `move` is used only if the type has gaps. */
SL_INLINE struct sl_body sl_request_body(const struct sl_request *request, size_t bytes,
                                         void (*move)(struct sl_body *, size_t, void *, size_t))
{
    if (request->type->dense)
        return (struct sl_body){sl_displace(request->buffer, request->type->true_lb), bytes, NULL};
    return (struct sl_body){NULL, bytes, move};
}

void sl_request_wait_slowly(struct sl_request *request);

/* For a blocking call, in which a receive that is held up fails. */
SL_INLINE void sl_request_wait(struct sl_request *request)
{
    if (sl_request_is_pending(request))
        sl_request_wait_slowly(request);
}

/* Whether a transfer's failure came from outside. Only a receive can fail of itself. */
static inline bool sl_is_interruption(sl_status failure)
{
    return failure != SL_ERR_TYPE && failure != SL_ERR_TRUNCATE;
}

/* Names the request's communicator to sl_blame, if it has one. */
SL_COLD void sl_request_blame(const struct sl_request *request);

/* Describes a done request's failure, names its communicator to sl_blame, and returns it. */
SL_COLD sl_status sl_request_fail(const struct sl_request *request);

/* Reports on a done request, and leaves it as it is. */
SL_INLINE sl_status sl_request_report(const struct sl_request *request, struct sl_outcome *outcome)
{
    if (outcome)
        *outcome = request->outcome;
    return SL_UNLIKELY(request->outcome.error != SL_OK) ? sl_request_fail(request) : SL_OK;
}

/* The end of a blocking call: waits for the request, reports on it and destroys it. */
SL_INLINE sl_status sl_request_finish(struct sl_request *request, struct sl_outcome *outcome)
{
    sl_request_wait(request);
    sl_status status = sl_request_report(request, outcome);
    sl_request_destroy(request);
    return status;
}

#endif
