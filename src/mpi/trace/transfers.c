/* Sends and receives. Those with MPI_PROC_NULL are no events. */
#include "mpi/trace/hooks.h"
#include "mpi/trace/objects.h"
#include "mpi/trace/requests.h"
#include "mpi/trace/trace.h"

void sl_trace_send(sl_count count, const struct sl_datatype *type, int dest, int tag,
                   struct sl_comm *comm, struct sl_request *request)
{
    struct sl_request_note note = {.parts = SL_PART_SEND,
                                   .comm = sl_trace_comm(comm),
                                   .peer = (uint32_t)dest,
                                   .tag = (uint32_t)tag,
                                   .sent_bytes = (uint64_t)(count * type->size)};
    if (dest == SL_PROC_NULL || note.comm == SL_UNTRACED)
        return;
    if (request)
        sl_trace_note_request(request, note);
    else
        SL_RECORD(MpiSend, SL_AT_ENTRY, note.peer, note.comm, note.tag, note.sent_bytes);
}

void sl_trace_partitioned_send(int partitions, sl_count count, const struct sl_datatype *type,
                               int dest, int tag, struct sl_comm *comm, struct sl_request *request)
{
    sl_trace_send(partitions * count, type, dest, tag, comm, request);
}

static void record_receipt(const struct sl_outcome *outcome, uint32_t comm)
{
    if (comm != SL_UNTRACED && outcome->source >= 0)
        SL_RECORD(MpiRecv, SL_AT_PRESENT, (uint32_t)outcome->source, comm, (uint32_t)outcome->tag,
                  (uint64_t)outcome->bytes);
}

void sl_trace_receipt(struct sl_outcome outcome, struct sl_comm *comm)
{
    record_receipt(&outcome, sl_trace_comm(comm));
}

static void note_receive(uint32_t comm, struct sl_request *request)
{
    if (comm != SL_UNTRACED)
        sl_trace_note_request(request,
                              (struct sl_request_note){.parts = SL_PART_RECEIVE, .comm = comm});
}

void sl_trace_receive(int source, struct sl_comm *comm, struct sl_request *request)
{
    if (source != SL_PROC_NULL)
        note_receive(sl_trace_comm(comm), request);
}

static uint32_t comm_of(const struct sl_message *message)
{
    struct sl_comm *comm = sl_message_comm(message);
    return comm ? sl_trace_comm(comm) : SL_UNTRACED;
}

sl_status sl_traced_mrecv(void *buffer, sl_count count, struct sl_datatype *type,
                          struct sl_message **message, struct sl_outcome *outcome)
{
    uint32_t comm = comm_of(*message);
    sl_status status = sl_mrecv(buffer, count, type, message, outcome);
    if (sl_trace_applies(status))
        record_receipt(outcome, comm);
    return status;
}

sl_status sl_traced_imrecv(void *buffer, sl_count count, struct sl_datatype *type,
                           struct sl_message **message, struct sl_request **request)
{
    uint32_t comm = comm_of(*message);
    sl_status status = sl_imrecv(buffer, count, type, message, request);
    if (status == SL_OK)
        note_receive(comm, *request);
    return status;
}
