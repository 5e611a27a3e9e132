/* Waiting on schedules, and getting a board for a communicator that has shown a use for one. */
#include "base/memory.h"
#include "mpi/coll/agreement.h"
#include "mpi/coll/algorithms/algorithms.h"
#include "mpi/coll/describe.h"
#include "mpi/coll/plan.h"
#include "mpi/coll/run.h"
#include "mpi/coll/watch.h"
#include "mpi/comm/health.h"
#include "mpi/direct/direct.h"

#include <stdlib.h>

/* Boards are few and cost an allgather, which a short-lived communicator would not earn back. */
enum { MISSES_BEFORE_BOARD = 8 };

static sl_status run_once(struct sl_schedule *schedule, sl_signature signature, int tag,
                          struct sl_comm *comm)
{
    struct sl_run run;
    sl_run_open(&run, schedule, tag, sl_comm_all(comm));
    sl_run_sign(&run, signature, comm);
    while (!sl_run_advance_watched(&run))
        sl_batch_wait(&run.batch);
    sl_run_close(&run);
    sl_schedule_destroy(schedule);
    return sl_run_status(&run);
}

static sl_status write_and_run(const struct sl_operation *operation, sl_signature signature)
{
    struct sl_schedule schedule;
    sl_operation_write(operation, &sl_plan_of(operation->comm)->forced, &schedule);
    return run_once(&schedule, signature, sl_begin_collective(sl_comm_all(operation->comm)),
                    operation->comm);
}

static void close_board(struct sl_comm *comm)
{
    sl_board_close(comm->board);
}

/* It goes by the signature of the call that it comes before, as that is what a mismatch is of. */
static SL_COLD sl_status seek_board(struct sl_comm *comm, sl_signature signature)
{
    int *slots = sl_alloc((size_t)comm->size * sizeof *slots), own_slot = sl_board_reserve(comm);
    struct sl_operation gathering =
        sl_allgather_of(&own_slot, sizeof *slots, SL_BYTE, slots, sizeof *slots, SL_BYTE, comm);
    sl_status status = write_and_run(&gathering, signature | SL_SIGN_VARYING_BYTES);
    for (int rank = 0; status != SL_OK && rank < comm->size; rank++)
        slots[rank] = rank == comm->rank ? own_slot : SL_NO_SLOT;
    /* Others may have opened the board, so after a fault the slot must never serve another. */
    if (!sl_is_fault(status))
        comm->board = sl_board_open(comm, slots);
    if (comm->board)
        comm->close_part[SL_BOARD_PART] = close_board;
    sl_plan_forget(comm);
    free(slots);
    return status;
}

/* Counts a miss. The attempts are ever further apart: at each power of two. */
static bool is_time_to_seek_board(struct sl_comm *comm)
{
    uint64_t misses = ++comm->board_misses;
    return misses >= MISSES_BEFORE_BOARD && (misses & (misses - 1)) == 0;
}

static bool misses_board(const struct sl_operation *operation)
{
    struct sl_comm *comm = operation->comm;
    if (comm->board || comm->size == 1 || sl_collective_fault(comm) != SL_OK ||
        sl_comm_is_inter(comm) || !sl_collective_has(operation->collective, SL_DIRECT))
        return false;
    struct sl_call call = {.collective = operation->collective,
                           .rank = comm->rank,
                           .root = operation->root,
                           .send = operation->send,
                           .receive = operation->receive};
    return sl_plan_prefers_direct(comm, call.collective, sl_call_bytes(&call));
}

sl_status sl_operation_run(struct sl_operation operation)
{
    sl_signature signature = sl_operation_sign(&operation, SL_BLOCKING);
    sl_status status = SL_OK;
    if (SL_UNLIKELY(sl_settings.check))
        status = sl_check_operation(&operation, signature);
    else if (misses_board(&operation) && is_time_to_seek_board(operation.comm))
        status = seek_board(operation.comm, signature);
    return status == SL_OK ? write_and_run(&operation, signature) : status;
}

sl_status sl_bcast_within(void *buffer, sl_count bytes, const struct sl_group *group,
                          const int *ranks, int tag, struct sl_comm *comm)
{
    struct sl_call call = {.rank = group->rank,
                           .size = group->size,
                           .receive.base = sl_user_data(buffer, bytes, SL_BYTE)};
    struct sl_schedule schedule;
    sl_schedule_init(&schedule, NULL);
    sl_bcast_knomial(&schedule, &call);
    sl_schedule_renumber(&schedule, 0, ranks);
    return run_once(&schedule, SL_FORM_COMM_CREATE, tag, comm);
}
