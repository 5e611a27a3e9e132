/* Notes lie in an array by the index of their request. A call that may end requests takes their
 * notes out first, as another thread may get those indices before it returns. */
#include "mpi/trace/requests.h"

#include "base/memory.h"
#include "mpi/p2p/request.h"
#include "mpi/trace/hooks.h"

#include <stdlib.h>

static struct sl_request_note *notes;
static int note_count;

uint64_t sl_trace_new_id(void)
{
    static uint64_t last_id;
    return last_id += 2;
}

void sl_trace_forget_requests(void)
{
    free(notes);
    notes = NULL;
    note_count = 0;
}

static struct sl_request_note *note_of(const struct sl_request *request)
{
    int index = (int)request->object.index;
    if (index >= note_count) {
        notes = sl_grow_zeroed(notes, note_count, 2 * index + 1, sizeof *notes);
        note_count = 2 * index + 1;
    }
    return &notes[index];
}

static void record_persistence(const struct sl_request_note *note)
{
    if (note->persistent_id)
        SL_RECORD(ParameterUnsignedInt, SL_AT_ENTRY, SL_PARAMETER_PERSISTENT, note->persistent_id);
}

static void record_start(struct sl_request_note *note)
{
    note->is_active = true;
    if (!note->id || note->persistent_id)
        note->id = sl_trace_new_id();
    record_persistence(note);
    if (note->parts & SL_PART_SEND)
        SL_RECORD(MpiIsend, SL_AT_ENTRY, note->peer, note->comm, note->tag, note->sent_bytes,
                  note->id);
    if (note->parts & SL_PART_RECEIVE)
        SL_RECORD(MpiIrecvRequest, SL_AT_ENTRY, note->id + 1);
    if (note->parts & SL_PART_COLLECTIVE)
        SL_RECORD(NonBlockingCollectiveRequest, SL_AT_ENTRY, note->id);
}

static void record_end(struct sl_request_note *note, const struct sl_outcome *outcome)
{
    note->is_active = false;
    if (note->parts & SL_PART_SEND && outcome->cancelled)
        SL_RECORD(MpiRequestCancelled, SL_AT_PRESENT, note->id);
    else if (note->parts & SL_PART_SEND)
        SL_RECORD(MpiIsendComplete, SL_AT_PRESENT, note->id);
    if (note->parts & SL_PART_RECEIVE && (outcome->cancelled || outcome->source < 0))
        SL_RECORD(MpiRequestCancelled, SL_AT_PRESENT, note->id + 1);
    else if (note->parts & SL_PART_RECEIVE)
        SL_RECORD(MpiIrecv, SL_AT_PRESENT, (uint32_t)outcome->source, note->comm,
                  (uint32_t)outcome->tag, (uint64_t)outcome->bytes, note->id + 1);
    if (note->parts & SL_PART_COLLECTIVE)
        SL_RECORD(NonBlockingCollectiveComplete, SL_AT_PRESENT, note->op, note->comm, note->peer,
                  note->sent_bytes, note->received_bytes, note->id);
    if (note->parts & SL_PART_ACCESS)
        SL_RECORD(RmaOpCompleteNonBlocking, SL_AT_PRESENT, note->comm, note->id);
}

void sl_trace_note_request(struct sl_request *request, struct sl_request_note note)
{
    struct sl_request_note *kept = note_of(request);
    bool is_second_part = request->kind == SL_EXCHANGE && kept->is_active;
    if (is_second_part)
        note.id = kept->id;
    if (request->persistent) {
        note.persistent_id = sl_trace_new_id();
        record_persistence(&note);
    } else {
        record_start(&note);
    }
    if (request == &sl_finished_send)
        record_end(&note, &request->outcome);
    else if (is_second_part)
        kept->parts |= note.parts;
    else
        *kept = note;
}

void sl_trace_start_request(struct sl_request *request)
{
    record_start(note_of(request));
}

void sl_trace_start_requests(int count, struct sl_request **requests)
{
    for (int i = 0; i < count; i++)
        sl_trace_start_request(requests[i]);
}

/* ---- The calls that end requests. ---- */

enum { INLINE_REQUESTS = 8 };

struct ending {
    int count;
    struct sl_request **requests;
    struct sl_request_note *notes, inline_notes[INLINE_REQUESTS];
    struct sl_outcome *own_outcomes;
};

static void begin(struct ending *ending, int count, struct sl_request **requests)
{
    ending->count = count;
    ending->requests = requests;
    ending->own_outcomes = NULL;
    ending->notes = count <= INLINE_REQUESTS ? ending->inline_notes
                                             : sl_resize(NULL, (size_t)count, sizeof *notes);
    for (int i = 0; i < count; i++) {
        ending->notes[i] = requests[i] ? *note_of(requests[i]) : (struct sl_request_note){0};
        if (requests[i])
            *note_of(requests[i]) = (struct sl_request_note){0};
    }
}

/* The trace needs the outcomes, even where the program does not. */
static struct sl_outcome *room_for(struct ending *ending, struct sl_outcome *outcomes)
{
    if (!outcomes)
        outcomes = ending->own_outcomes = sl_alloc_zeroed((size_t)ending->count, sizeof *outcomes);
    return outcomes;
}

static void note_if_ended(struct ending *ending, int index, const struct sl_outcome *outcome)
{
    const struct sl_request *request = ending->requests[index];
    if (ending->notes[index].is_active && (!request || request->state == SL_INACTIVE))
        record_end(&ending->notes[index], outcome);
}

static sl_status end(struct ending *ending, sl_status status)
{
    for (int i = 0; i < ending->count; i++)
        if (ending->requests[i] && ending->notes[i].parts)
            *note_of(ending->requests[i]) = ending->notes[i];
    if (ending->notes != ending->inline_notes)
        free(ending->notes);
    free(ending->own_outcomes);
    return status;
}

static sl_status end_one(struct ending *ending, sl_status status, const struct sl_outcome *outcome)
{
    for (int i = 0; i < ending->count; i++)
        note_if_ended(ending, i, outcome);
    return end(ending, status);
}

static sl_status end_all(struct ending *ending, sl_status status, const struct sl_outcome *outcomes)
{
    for (int i = 0; i < ending->count; i++)
        note_if_ended(ending, i, &outcomes[i]);
    return end(ending, status);
}

/* A send that is freed is over for the program. What a freed receive gets is never known. */
sl_status sl_traced_request_free(struct sl_request **request)
{
    struct ending ending;
    begin(&ending, 1, request);
    sl_status status = sl_request_free(request);
    if (!*request)
        ending.notes->parts &= (uint8_t)~SL_PART_RECEIVE;
    return end_one(&ending, status, &SL_EMPTY_OUTCOME);
}

sl_status sl_traced_wait(struct sl_request **request, struct sl_outcome *outcome)
{
    struct ending ending;
    begin(&ending, 1, request);
    return end_one(&ending, sl_wait(request, outcome), outcome);
}

sl_status sl_traced_test(struct sl_request **request, int *done, struct sl_outcome *outcome)
{
    struct ending ending;
    begin(&ending, 1, request);
    return end_one(&ending, sl_test(request, done, outcome), outcome);
}

sl_status sl_traced_waitany(int count, struct sl_request **requests, int *index,
                            struct sl_outcome *outcome)
{
    struct ending ending;
    begin(&ending, count, requests);
    return end_one(&ending, sl_waitany(count, requests, index, outcome), outcome);
}

sl_status sl_traced_testany(int count, struct sl_request **requests, int *index, int *done,
                            struct sl_outcome *outcome)
{
    struct ending ending;
    begin(&ending, count, requests);
    return end_one(&ending, sl_testany(count, requests, index, done, outcome), outcome);
}

sl_status sl_traced_waitall(int count, struct sl_request **requests, struct sl_outcome *outcomes)
{
    struct ending ending;
    begin(&ending, count, requests);
    outcomes = room_for(&ending, outcomes);
    return end_all(&ending, sl_waitall(count, requests, outcomes), outcomes);
}

sl_status sl_traced_testall(int count, struct sl_request **requests, int *done,
                            struct sl_outcome *outcomes)
{
    struct ending ending;
    begin(&ending, count, requests);
    outcomes = room_for(&ending, outcomes);
    return end_all(&ending, sl_testall(count, requests, done, outcomes), outcomes);
}

static sl_status end_some(__typeof__(sl_waitsome) *call, int count, struct sl_request **requests,
                          int *done_count, int *indices, struct sl_outcome *outcomes)
{
    struct ending ending;
    begin(&ending, count, requests);
    outcomes = room_for(&ending, outcomes);
    *done_count = 0;
    sl_status status = call(count, requests, done_count, indices, outcomes);
    for (int i = 0; i < *done_count; i++)
        note_if_ended(&ending, indices[i], &outcomes[i]);
    return end(&ending, status);
}

sl_status sl_traced_waitsome(int count, struct sl_request **requests, int *done_count, int *indices,
                             struct sl_outcome *outcomes)
{
    return end_some(sl_waitsome, count, requests, done_count, indices, outcomes);
}

sl_status sl_traced_testsome(int count, struct sl_request **requests, int *done_count, int *indices,
                             struct sl_outcome *outcomes)
{
    return end_some(sl_testsome, count, requests, done_count, indices, outcomes);
}
