/* OTF2's callbacks for one thread's events, which check them and make records of them. */
#include "mpi/coll/call.h"
#include "sim/trace/otf2/archive.h"

#include <math.h>

static OTF2_CallbackCode refuse(struct sim_archive *archive, const char *cause)
{
    return sim_conclude(archive, sl_fail(SL_ERR_OTHER, "%s", cause));
}

static int64_t ps_of(const struct sim_archive *archive, uint64_t from_tick, uint64_t to_tick)
{
    double ticks = to_tick > from_tick ? (double)(to_tick - from_tick) : 0;
    return (int64_t)fmin(ticks * archive->tick_ps, SIM_MOST_COMPUTING_PS);
}

static OTF2_CallbackCode keep(struct sim_archive *archive, OTF2_TimeStamp time,
                              struct sim_record record)
{
    archive->time_ps = SL_MAX(archive->time_ps, ps_of(archive, archive->first_tick, time));
    record.time_ps = archive->time_ps;
    record.position = archive->records.count;
    record.thread = archive->thread;
    SIM_APPEND(archive->records) = record;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode keep_sized(struct sim_archive *archive, OTF2_TimeStamp time,
                                    uint64_t bytes, struct sim_record record)
{
    record.bytes = (int64_t)bytes;
    return bytes > SIM_MOST_MESSAGE_BYTES ? refuse(archive, "a message has 1 TiB or more")
                                          : keep(archive, time, record);
}

/* A communicator, as this rank sees it. */
struct view {
    uint32_t context;
    int64_t group;
    int member, size;
    const int *peers; /* Those of the other side, in an intercommunicator. */
    int peer_count, first_peer;
};

static bool find_view(const struct sim_archive *archive, enum sim_defined what, uint32_t number,
                      struct view *view)
{
    const struct sim_entry *found = sim_defined(archive, what, number);
    if (!found)
        return false;
    struct sim_comm comm = archive->comms.items[found->number];
    *view = (struct view){2 * (uint32_t)found->number, comm.group, 0, 1, &archive->rank, 1, 0};
    if (comm.group == SIM_SELF_GROUP)
        return true;
    found = sim_defined(archive, SIM_DEFINED_MEMBER, sim_member_number(comm.group, archive->rank));
    if (!found)
        return false;
    const struct sim_trace *trace = archive->builder->trace;
    struct sim_span group = trace->groups.items[comm.group];
    view->member = (int)found->number;
    view->size = view->peer_count = (int)group.count;
    view->peers = &trace->members.items[group.first];
    if (view->member < comm.first_size) {
        view->peers += view->first_peer = comm.first_size;
        view->peer_count -= comm.first_size;
    } else if (comm.first_size) {
        view->peer_count = comm.first_size;
    }
    return true;
}

static OTF2_CallbackCode keep_transfer(struct sim_archive *archive, OTF2_TimeStamp time,
                                       enum sim_record_kind kind, uint32_t peer, uint32_t comm,
                                       uint64_t tag, uint64_t bytes, uint64_t request)
{
    struct view view;
    bool is_access = kind == SIM_RECORD_ACCESS;
    if (!find_view(archive, is_access ? SIM_DEFINED_WINDOW : SIM_DEFINED_COMM, comm, &view) ||
        peer >= (uint32_t)view.peer_count)
        return refuse(archive, "a message has an unknown communicator or peer");
    if (tag > INT32_MAX)
        return refuse(archive, is_access ? "an access fetches 2 GiB or more" : "a tag is negative");
    return keep_sized(archive, time, bytes,
                      (struct sim_record){.kind = kind,
                                          .request = request,
                                          .peer = view.peers[peer],
                                          .tag = (int32_t)tag,
                                          .context = view.context});
}

/* A member's block is what it sent or received, which may be a sum over all members. Whatever is
 * not here, such as making a communicator, counts as a barrier. */
static const struct {
    enum sl_collective collective;
    bool is_received, is_sum;
} COLLECTIVES[UINT8_MAX + 1] = {
    [OTF2_COLLECTIVE_OP_BCAST] = {SL_BCAST, true, false},
    [OTF2_COLLECTIVE_OP_GATHER] = {SL_GATHER, false, false},
    [OTF2_COLLECTIVE_OP_GATHERV] = {SL_GATHERV, false, false},
    [OTF2_COLLECTIVE_OP_SCATTER] = {SL_SCATTER, true, false},
    [OTF2_COLLECTIVE_OP_SCATTERV] = {SL_SCATTERV, true, false},
    [OTF2_COLLECTIVE_OP_ALLGATHER] = {SL_ALLGATHER, false, true},
    [OTF2_COLLECTIVE_OP_ALLGATHERV] = {SL_ALLGATHERV, false, true},
    [OTF2_COLLECTIVE_OP_ALLTOALL] = {SL_ALLTOALL, false, true},
    [OTF2_COLLECTIVE_OP_ALLTOALLV] = {SL_ALLTOALLV, false, true},
    [OTF2_COLLECTIVE_OP_ALLTOALLW] = {SL_ALLTOALLV, false, true},
    [OTF2_COLLECTIVE_OP_REDUCE] = {SL_REDUCE, false, false},
    [OTF2_COLLECTIVE_OP_ALLREDUCE] = {SL_ALLREDUCE, false, true},
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER] = {SL_REDUCE_SCATTER, true, true},
    [OTF2_COLLECTIVE_OP_REDUCE_SCATTER_BLOCK] = {SL_REDUCE_SCATTER, true, true},
    [OTF2_COLLECTIVE_OP_SCAN] = {SL_SCAN, false, true},
    [OTF2_COLLECTIVE_OP_EXSCAN] = {SL_EXSCAN, false, true},
};

static uint64_t block_of(OTF2_CollectiveOp op, const struct view *view, bool is_remote_root,
                         uint64_t sent, uint64_t received)
{
    enum sl_collective collective = COLLECTIVES[op].collective;
    uint64_t bytes = COLLECTIVES[op].is_received != is_remote_root ? received : sent;
    if (COLLECTIVES[op].is_sum || is_remote_root)
        bytes /= (uint64_t)view->peer_count;
    /* Between groups the trace has only the whole, which is taken to be shared evenly. */
    if (collective == SL_REDUCE_SCATTER && view->peer_count < view->size)
        bytes /= (uint64_t)(view->size - view->peer_count);
    return collective == SL_BARRIER ? 0 : bytes;
}

static bool find_root(uint32_t root, int peer_count, bool is_between, int32_t *out)
{
    *out = root == OTF2_COLLECTIVE_ROOT_SELF         ? SL_ROOT
           : root == OTF2_COLLECTIVE_ROOT_THIS_GROUP ? SL_PROC_NULL
                                                     : (int32_t)root;
    return root < (uint32_t)peer_count || (is_between && (root == OTF2_COLLECTIVE_ROOT_SELF ||
                                                          root == OTF2_COLLECTIVE_ROOT_THIS_GROUP));
}

static OTF2_CallbackCode keep_collective(struct sim_archive *archive, OTF2_TimeStamp time,
                                         OTF2_CollectiveOp op, enum sim_defined what, uint32_t comm,
                                         uint32_t root, uint64_t sent, uint64_t received,
                                         uint64_t request)
{
    struct view view;
    enum sl_collective collective = COLLECTIVES[op].collective;
    if (!find_view(archive, what, comm, &view))
        return refuse(archive, "a collective has an unknown communicator");
    if (view.group == SIM_SELF_GROUP)
        return keep(archive, time,
                    (struct sim_record){.kind = SIM_RECORD_CANCELLED, .request = request});
    struct sim_record record = {.kind = SIM_RECORD_COLLECTIVE,
                                .collective = collective,
                                .request = request,
                                .member = view.member,
                                .context = view.context + 1,
                                .group = (uint32_t)view.group};
    bool is_between = view.peer_count != view.size && collective != SL_BARRIER;
    if (is_between)
        record.remote = (struct sim_span){(uint32_t)view.first_peer, (uint32_t)view.peer_count};
    if (sl_has_root(collective) && !find_root(root, view.peer_count, is_between, &record.peer))
        return refuse(archive, "a collective's root is no member");
    if (view.peer_count == 0 || (is_between && sl_is_scan(collective)))
        return refuse(archive, "a collective does not fit its communicator");
    uint64_t bytes = block_of(op, &view, record.peer == SL_ROOT, sent, received);
    if (bytes > SIM_MOST_MESSAGE_BYTES / (uint64_t)view.size)
        return refuse(archive, "a collective's blocks have 1 TiB or more");
    return keep_sized(archive, time, bytes, record);
}

static OTF2_CallbackCode keep_call(struct sim_archive *archive, OTF2_TimeStamp time,
                                   enum sim_record_kind kind, OTF2_RegionRef region)
{
    const struct sim_entry *call = sim_defined(archive, SIM_DEFINED_CALL, region);
    return call ? keep(archive, time,
                       (struct sim_record){.kind = kind, .traits = (uint8_t)call->number})
                : OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode keep_request(struct sim_archive *archive, OTF2_TimeStamp time,
                                      enum sim_record_kind kind, uint64_t request)
{
    return keep(archive, time, (struct sim_record){.kind = kind, .request = request});
}

/* The library dictates the parameters, and all begin with these. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)
#define EVENT                                                                      \
    OTF2_LocationRef location, OTF2_TimeStamp time, uint64_t position, void *data, \
        OTF2_AttributeList *attributes

static OTF2_CallbackCode on_enter(EVENT, OTF2_RegionRef region)
{
    return keep_call(data, time, SIM_RECORD_ENTER, region);
}

static OTF2_CallbackCode on_leave(EVENT, OTF2_RegionRef region)
{
    return keep_call(data, time, SIM_RECORD_LEAVE, region);
}

static OTF2_CallbackCode on_flush(EVENT, OTF2_TimeStamp end)
{
    return keep(data, time,
                (struct sim_record){.kind = SIM_RECORD_PAUSE, .ps = ps_of(data, time, end)});
}

static OTF2_CallbackCode on_parameter(EVENT, OTF2_ParameterRef parameter, uint64_t value)
{
    struct sim_archive *archive = data;
    const struct sim_entry *found = sim_defined(archive, SIM_DEFINED_PARAMETER, parameter);
    if (found && found->number == SIM_PEER_PARAMETER)
        archive->block_peer = SL_MIN(value, INT32_MAX);
    if (found && found->number == SIM_BYTES_PARAMETER)
        return keep_sized(
            archive, time, value,
            (struct sim_record){.kind = SIM_RECORD_BLOCK, .peer = (int32_t)archive->block_peer});
    if (found && found->number == SIM_PERSISTENT_PARAMETER)
        return keep_request(archive, time, SIM_RECORD_PERSISTENT, value);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_send(EVENT, uint32_t to, OTF2_CommRef comm, uint32_t tag,
                                 uint64_t bytes)
{
    return keep_transfer(data, time, SIM_RECORD_SEND, to, comm, tag, bytes, SIM_NO_REQUEST);
}

static OTF2_CallbackCode on_isend(EVENT, uint32_t to, OTF2_CommRef comm, uint32_t tag,
                                  uint64_t bytes, uint64_t request)
{
    return keep_transfer(data, time, SIM_RECORD_SEND, to, comm, tag, bytes, request);
}

static OTF2_CallbackCode on_recv(EVENT, uint32_t from, OTF2_CommRef comm, uint32_t tag,
                                 uint64_t bytes)
{
    return keep_transfer(data, time, SIM_RECORD_RECEIVE, from, comm, tag, bytes, SIM_NO_REQUEST);
}

static OTF2_CallbackCode on_irecv(EVENT, uint32_t from, OTF2_CommRef comm, uint32_t tag,
                                  uint64_t bytes, uint64_t request)
{
    return keep_transfer(data, time, SIM_RECORD_RECEIVE, from, comm, tag, bytes, request);
}

static OTF2_CallbackCode on_irecv_posted(EVENT, uint64_t request)
{
    return keep_request(data, time, SIM_RECORD_RECEIVE_POSTED, request);
}

static OTF2_CallbackCode on_isend_complete(EVENT, uint64_t request)
{
    return keep_request(data, time, SIM_RECORD_COMPLETE, request);
}

static OTF2_CallbackCode on_cancelled(EVENT, uint64_t request)
{
    return keep_request(data, time, SIM_RECORD_CANCELLED, request);
}

static OTF2_CallbackCode on_collective(EVENT, OTF2_CollectiveOp op, OTF2_CommRef comm,
                                       uint32_t root, uint64_t sent, uint64_t received)
{
    return keep_collective(data, time, op, SIM_DEFINED_COMM, comm, root, sent, received,
                           SIM_NO_REQUEST);
}

static OTF2_CallbackCode on_collective_posted(EVENT, uint64_t request)
{
    return keep_request(data, time, SIM_RECORD_COLLECTIVE_POSTED, request);
}

static OTF2_CallbackCode on_collective_complete(EVENT, OTF2_CollectiveOp op, OTF2_CommRef comm,
                                                uint32_t root, uint64_t sent, uint64_t received,
                                                uint64_t request)
{
    return keep_collective(data, time, op, SIM_DEFINED_COMM, comm, root, sent, received, request);
}

static OTF2_CallbackCode on_window_collective(EVENT, OTF2_CollectiveOp op, OTF2_RmaSyncLevel level,
                                              OTF2_RmaWinRef window, uint32_t root, uint64_t sent,
                                              uint64_t received)
{
    return keep_collective(data, time, OTF2_COLLECTIVE_OP_BARRIER, SIM_DEFINED_WINDOW, window, 0, 0,
                           0, SIM_NO_REQUEST);
}

static OTF2_CallbackCode on_put(EVENT, OTF2_RmaWinRef window, uint32_t target, uint64_t bytes,
                                uint64_t request)
{
    return keep_transfer(data, time, SIM_RECORD_ACCESS, target, window, 0, bytes, request);
}

static OTF2_CallbackCode on_get(EVENT, OTF2_RmaWinRef window, uint32_t target, uint64_t bytes,
                                uint64_t request)
{
    return keep_transfer(data, time, SIM_RECORD_ACCESS, target, window, bytes, 0, request);
}

static OTF2_CallbackCode on_atomic(EVENT, OTF2_RmaWinRef window, uint32_t target,
                                   OTF2_RmaAtomicType type, uint64_t sent, uint64_t fetched,
                                   uint64_t request)
{
    return keep_transfer(data, time, SIM_RECORD_ACCESS, target, window, fetched, sent, request);
}

static OTF2_CallbackCode on_access_complete(EVENT, OTF2_RmaWinRef window, uint64_t request)
{
    return keep_request(data, time, SIM_RECORD_COMPLETE, request);
}

// NOLINTEND(misc-unused-parameters)

OTF2_EvtReaderCallbacks *sim_event_callbacks(void)
{
    OTF2_EvtReaderCallbacks *callbacks = OTF2_EvtReaderCallbacks_New();
#define ON(event, callback) OTF2_EvtReaderCallbacks_Set##event##Callback(callbacks, callback)
    ON(Enter, on_enter);
    ON(Leave, on_leave);
    ON(BufferFlush, on_flush);
    ON(ParameterUnsignedInt, on_parameter);
    ON(MpiSend, on_send);
    ON(MpiIsend, on_isend);
    ON(MpiRecv, on_recv);
    ON(MpiIrecv, on_irecv);
    ON(MpiIrecvRequest, on_irecv_posted);
    ON(MpiIsendComplete, on_isend_complete);
    ON(MpiRequestCancelled, on_cancelled);
    ON(MpiCollectiveEnd, on_collective);
    ON(NonBlockingCollectiveRequest, on_collective_posted);
    ON(NonBlockingCollectiveComplete, on_collective_complete);
    ON(RmaCollectiveEnd, on_window_collective);
    ON(RmaPut, on_put);
    ON(RmaGet, on_get);
    ON(RmaAtomic, on_atomic);
    ON(RmaOpCompleteNonBlocking, on_access_complete);
    return callbacks;
}
