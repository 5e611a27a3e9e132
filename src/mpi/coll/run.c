/* The interpreter of schedules, and the scratch memory that it lends them. */
#include "mpi/coll/run.h"

#include "base/memory.h"
#include "mpi/check/mismatch.h"
#include "mpi/comm/health.h"
#include "mpi/op/op.h"
#include "mpi/wait/await.h"
#include "transport/transport.h"

#include <stdlib.h>

/* One block outlives its run, so that a loop of long reductions takes no page faults. */
enum { MAX_SPARE_BYTES = SL_MIB };
static struct {
    char *memory;
    size_t bytes;
} spare;

static void take_scratch(struct sl_run *run, size_t bytes)
{
    run->scratch_bytes = bytes;
    if (bytes <= sizeof run->inline_scratch) {
        run->scratch = run->inline_scratch;
    } else if (bytes <= spare.bytes) {
        run->scratch = spare.memory;
        run->scratch_bytes = spare.bytes;
        spare.memory = NULL;
        spare.bytes = 0;
    } else {
        run->scratch = sl_alloc(bytes);
    }
}

void sl_run_close(struct sl_run *run)
{
    if (run->scratch == run->inline_scratch)
        return;
    if (run->scratch_bytes > spare.bytes && run->scratch_bytes <= MAX_SPARE_BYTES) {
        free(spare.memory);
        spare.memory = run->scratch;
        spare.bytes = run->scratch_bytes;
    } else {
        free(run->scratch);
    }
}

void sl_run_rewind(struct sl_run *run)
{
    run->next_step = 0;
    run->batch = (struct sl_batch){.can_abort = true, .signature = run->batch.signature};
    run->batch.status = sl_collective_fault(run->comm);
    run->batch.is_aborted = run->batch.status != SL_OK;
}

void sl_run_open(struct sl_run *run, const struct sl_schedule *schedule, int tag,
                 struct sl_comm *comm)
{
    run->schedule = schedule;
    run->comm = comm;
    run->tag = tag;
    run->is_watched = false;
    sl_run_sign(run, 0, comm);
    sl_run_rewind(run);
    take_scratch(run, schedule->scratch_bytes);
}

static void *locate(const struct sl_run *run, const struct sl_data *data)
{
    return sl_displace(data->in_scratch ? run->scratch : NULL, (sl_count)data->address);
}

static void copy(struct sl_run *run, const struct sl_data *from, const struct sl_data *to)
{
    sl_count bytes = sl_data_bytes(*from);
    sl_batch_measure(&run->batch, run->comm->rank, bytes, sl_data_bytes(*to));
    bytes = SL_MIN(bytes, sl_data_bytes(*to));
    if (bytes > 0)
        sl_datatype_copy(from->type, locate(run, from), to->type, locate(run, to), bytes);
}

SL_COLD static void expect_copies(const struct sl_run *run, const struct sl_step *first)
{
    const struct sl_data *from = &first->from;
    if (!from->type->dense || !sl_job_has_network())
        return;
    for (int i = 0; i < first->copies; i++)
        sl_transport_expect_copy(sl_group_peer(run->comm->remote, first[i].peer),
                                 sl_displace(locate(run, from), from->type->true_lb),
                                 (size_t)sl_data_bytes(*from));
}

/* Returns false if the step cannot be taken yet. */
static bool take_step(struct sl_run *run, const struct sl_step *step)
{
    const struct sl_data *from = &step->from, *to = &step->to;
    switch (step->action) {
    case SL_STEP_SEND:
        if (SL_UNLIKELY(step->copies))
            expect_copies(run, step);
        sl_batch_send(&run->batch, locate(run, from), from->count, from->type, step->peer, run->tag,
                      run->comm);
        break;
    case SL_STEP_RECEIVE:
        sl_batch_receive(&run->batch, locate(run, to), to->count, to->type, step->peer, run->tag,
                         run->comm);
        break;
    case SL_STEP_COPY:
        copy(run, from, to);
        break;
    case SL_STEP_REDUCE:
        sl_op_apply(run->schedule->op, to->type, locate(run, from), locate(run, &step->right),
                    locate(run, to), to->count);
        break;
    case SL_STEP_WAIT:
        return run->batch.pending == 0;
    }
    return true;
}

bool sl_run_advance(struct sl_run *run)
{
    for (; run->next_step < run->schedule->step_count && !run->batch.is_aborted; run->next_step++)
        if (!take_step(run, &run->schedule->steps[run->next_step]))
            return false;
    return run->batch.pending == 0;
}

sl_status sl_run_status(const struct sl_run *run)
{
    const struct sl_batch *batch = &run->batch;
    if (sl_is_fault(batch->status))
        return sl_fail_for_fault(batch->status, run->comm, SL_ANY_SOURCE);
    if (batch->mismatch.is_found)
        return sl_fail_mismatch(run->callers_comm, batch->signature, batch->mismatch.rank,
                                batch->mismatch.signature);
    if (batch->is_aborted)
        return sl_fail_as_interrupted(batch->status);
    if (batch->misfit.bytes != batch->misfit.room)
        return sl_fail_length(run->callers_comm, batch->signature, batch->misfit.rank,
                              batch->misfit.bytes, batch->misfit.room);
    return batch->status;
}
