#include "mpi/partitioned/transfer.h"

#include "mpi/blame/blame.h"
#include "mpi/partitioned/partitioned.h"
#include "mpi/wait/await.h"

#include <inttypes.h>

sl_status sl_partitions_open(struct sl_partitions *partitions, const struct sl_task_class *class,
                             void *state, const void *buffer, int count, sl_count elements_each,
                             struct sl_datatype *type, int rank, struct sl_comm *comm)
{
    sl_count bytes_each = elements_each * type->size, bytes;
    if (__builtin_mul_overflow(bytes_each, count, &bytes))
        return sl_fail(SL_ERR_COUNT,
                       "%d partitions of %" PRId64 " bytes are more than 64 bits hold", count,
                       bytes_each);
    struct sl_request *task = sl_task_new(class, state, comm);
    task->buffer = (char *)buffer;
    task->bytes = (size_t)bytes;
    task->type = type;
    sl_datatype_retain(type);
    task->peer = rank == SL_PROC_NULL ? rank : sl_group_peer(comm->remote, rank);
    *partitions = (struct sl_partitions){task, count, (size_t)bytes_each};
    return SL_OK;
}

sl_status sl_partitions_check(const struct sl_partitions *partitions, int partition)
{
    if (partition >= 0 && partition < partitions->count)
        return SL_OK;
    sl_blame(partitions->task->comm);
    return sl_fail(SL_ERR_ARG, "there is no partition %d, as the request has %d", partition,
                   partitions->count);
}

struct sl_body sl_piece_body(const struct sl_request *task, size_t offset, size_t bytes,
                             void (*move)(struct sl_body *, size_t, void *, size_t))
{
    struct sl_body body = sl_request_body(task, bytes, move);
    if (!body.move)
        body.start = sl_displace(body.start, (sl_count)offset);
    return body;
}

void sl_partitions_visit_needs(const struct sl_request *task, struct sl_need_visitor *visitor)
{
    visitor->visit(
        visitor,
        (struct sl_need){.kind = SL_NEED_PARTITIONS, .peer = task->peer, .comm = task->comm});
}

sl_status sl_partitions_fail_no_memory(int count)
{
    return sl_fail(SL_ERR_NO_MEM, "no memory to keep track of %d partitions", count);
}

void sl_partitioned_start(void)
{
    sl_handlers[SL_HANDLER_INTRODUCE] = sl_on_introduce;
    sl_handlers[SL_HANDLER_CLEAR] = sl_on_clear;
    sl_handlers[SL_HANDLER_PIECE] = sl_on_partition;
}

void sl_partitioned_stop(void)
{
    sl_partitioned_receives_stop();
}
