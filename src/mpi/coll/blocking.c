/* Waiting on schedules, and getting a board for a communicator that has shown a use for one. */
#include "mpi/coll/blocking.h"

#include "base/memory.h"
#include "mpi/coll/run.h"
#include "mpi/direct/direct.h"

#include <stdlib.h>

/* Boards are few and cost an allgather, which a short-lived communicator would not earn back. */
enum { MISSES_BEFORE_BOARD = 8 };

static sl_status run_once(struct sl_schedule *schedule, int tag, struct sl_comm *comm)
{
    struct sl_run run;
    sl_run_start(&run, schedule, tag, comm);
    while (!sl_run_advance(&run))
        sl_batch_wait(&run.batch);
    sl_schedule_destroy(schedule);
    return sl_run_finish(&run);
}

static sl_status select_and_run(enum sl_collective collective, sl_count bytes, struct sl_call *call,
                                const struct sl_op *op, struct sl_comm *comm)
{
    struct sl_schedule schedule;
    call->rank = comm->rank;
    call->size = comm->size;
    sl_schedule_init(&schedule, op);
    sl_select(collective, comm->size, bytes)(&schedule, call);
    return run_once(&schedule, sl_begin_collective(comm), comm);
}

static SL_COLD void seek_board(struct sl_comm *comm)
{
    int *slots = sl_alloc((size_t)comm->size * sizeof *slots);
    slots[comm->rank] = sl_board_reserve(comm);
    struct sl_call call = {.send.base = sl_user_data(SL_IN_PLACE, 0, NULL),
                           .receive.base = sl_user_data(slots, sizeof *slots, SL_BYTE)};
    if (select_and_run(SL_ALLGATHER, sizeof *slots, &call, NULL, comm) != SL_OK)
        sl_die("the members of a communicator have called different collectives");
    comm->board = sl_board_open(comm, slots);
    free(slots);
}

/* Counts a miss. The attempts are ever further apart: at each power of two. */
static bool is_time_to_seek_board(struct sl_comm *comm)
{
    uint64_t misses = ++comm->board_misses;
    return misses >= MISSES_BEFORE_BOARD && (misses & (misses - 1)) == 0;
}

sl_status sl_run_collective(enum sl_collective collective, sl_count bytes, struct sl_call *call,
                            const struct sl_op *op, struct sl_comm *comm)
{
    if (!comm->board && comm->size > 1 && sl_prefers_direct(collective, comm->size, bytes) &&
        is_time_to_seek_board(comm))
        seek_board(comm);
    return select_and_run(collective, bytes, call, op, comm);
}

sl_status sl_bcast_within(void *buffer, sl_count bytes, const struct sl_group *group,
                          const int *ranks, int tag, struct sl_comm *comm)
{
    struct sl_call call = {.rank = group->rank,
                           .size = group->size,
                           .receive.base = sl_user_data(buffer, bytes, SL_BYTE)};
    struct sl_schedule schedule;
    sl_schedule_init(&schedule, NULL);
    sl_select(SL_BCAST, call.size, bytes)(&schedule, &call);
    sl_schedule_renumber(&schedule, ranks);
    return run_once(&schedule, tag, comm);
}
