/* Collectives. A rank's sizes are the sums of its portions, its own included. */
#include "mpi/coll/portion.h"
#include "mpi/trace/hooks.h"
#include "mpi/trace/objects.h"
#include "mpi/trace/requests.h"

/* OTF2 has no operations for neighbourhoods, so only the call's name tells those apart. */
static const OTF2_CollectiveOp ops[SL_FIRST_PURPOSE] = {
    [SL_FORM_BARRIER] = OTF2_COLLECTIVE_OP_BARRIER,
    [SL_FORM_BCAST] = OTF2_COLLECTIVE_OP_BCAST,
    [SL_FORM_GATHER] = OTF2_COLLECTIVE_OP_GATHER,
    [SL_FORM_GATHERV] = OTF2_COLLECTIVE_OP_GATHERV,
    [SL_FORM_SCATTER] = OTF2_COLLECTIVE_OP_SCATTER,
    [SL_FORM_SCATTERV] = OTF2_COLLECTIVE_OP_SCATTERV,
    [SL_FORM_ALLGATHER] = OTF2_COLLECTIVE_OP_ALLGATHER,
    [SL_FORM_ALLGATHERV] = OTF2_COLLECTIVE_OP_ALLGATHERV,
    [SL_FORM_ALLTOALL] = OTF2_COLLECTIVE_OP_ALLTOALL,
    [SL_FORM_ALLTOALLV] = OTF2_COLLECTIVE_OP_ALLTOALLV,
    [SL_FORM_ALLTOALLW] = OTF2_COLLECTIVE_OP_ALLTOALLW,
    [SL_FORM_REDUCE] = OTF2_COLLECTIVE_OP_REDUCE,
    [SL_FORM_ALLREDUCE] = OTF2_COLLECTIVE_OP_ALLREDUCE,
    [SL_FORM_REDUCE_SCATTER] = OTF2_COLLECTIVE_OP_REDUCE_SCATTER,
    [SL_FORM_REDUCE_SCATTER_BLOCK] = OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK,
    [SL_FORM_SCAN] = OTF2_COLLECTIVE_OP_SCAN,
    [SL_FORM_EXSCAN] = OTF2_COLLECTIVE_OP_EXSCAN,
    [SL_FORM_NEIGHBOR_ALLGATHER] = OTF2_COLLECTIVE_OP_ALLGATHER,
    [SL_FORM_NEIGHBOR_ALLGATHERV] = OTF2_COLLECTIVE_OP_ALLGATHERV,
    [SL_FORM_NEIGHBOR_ALLTOALL] = OTF2_COLLECTIVE_OP_ALLTOALL,
    [SL_FORM_NEIGHBOR_ALLTOALLV] = OTF2_COLLECTIVE_OP_ALLTOALLV,
    [SL_FORM_NEIGHBOR_ALLTOALLW] = OTF2_COLLECTIVE_OP_ALLTOALLW,
};

struct tally {
    struct sl_block_visitor visitor;
    struct sl_request_note note;
    bool lists_peers; /* The ranks' sums do not show who sends what to whom. */
};

static void count_block(struct sl_block_visitor *visitor, int rank, struct sl_data data,
                        bool is_given)
{
    struct tally *tally = SL_CONTAINER_OF(visitor, struct tally, visitor);
    uint64_t bytes = (uint64_t)sl_data_bytes(data);
    *(is_given ? &tally->note.sent_bytes : &tally->note.received_bytes) += bytes;
    if (is_given && tally->lists_peers) {
        SL_RECORD(ParameterUnsignedInt, SL_AT_ENTRY, SL_PARAMETER_PEER, (uint64_t)rank);
        SL_RECORD(ParameterUnsignedInt, SL_AT_ENTRY, SL_PARAMETER_BYTES, bytes);
    }
}

static uint32_t root_of(const struct sl_operation *operation)
{
    if (!sl_has_root(operation->collective))
        return OTF2_COLLECTIVE_ROOT_NONE;
    return operation->root == SL_ROOT        ? OTF2_COLLECTIVE_ROOT_SELF
           : operation->root == SL_PROC_NULL ? OTF2_COLLECTIVE_ROOT_THIS_GROUP
                                             : (uint32_t)operation->root;
}

static void record(struct sl_request_note note, struct sl_request *request)
{
    if (request) {
        note.parts = SL_PART_COLLECTIVE;
        sl_trace_note_request(request, note);
        return;
    }
    SL_RECORD(MpiCollectiveBegin, SL_AT_ENTRY);
    SL_RECORD(MpiCollectiveEnd, SL_AT_PRESENT, note.op, note.comm, note.peer, note.sent_bytes,
              note.received_bytes);
}

void sl_trace_collective(struct sl_operation operation, struct sl_request *request)
{
    struct tally tally = {{count_block},
                          {.op = ops[operation.form],
                           .comm = sl_trace_comm(operation.comm),
                           .peer = root_of(&operation)},
                          operation.collective == SL_ALLTOALLV ||
                              operation.collective >= SL_NEIGHBOR_ALLGATHER};
    if (tally.note.comm == SL_UNTRACED)
        return;
    sl_visit_blocks(&operation, &tally.visitor);
    record(tally.note, request);
}

void sl_trace_creation(struct sl_comm *comm, struct sl_request *request)
{
    struct sl_request_note note = {.op = OTF2_COLLECTIVE_OP_CREATE_HANDLE,
                                   .comm = comm ? sl_trace_comm(comm) : SL_UNTRACED,
                                   .peer = OTF2_COLLECTIVE_ROOT_NONE};
    if (note.comm != SL_UNTRACED)
        record(note, request);
}
