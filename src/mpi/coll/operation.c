/* From an operation on a communicator to a schedule. */
#include "mpi/coll/operation.h"

#include "base/memory.h"
#include "mpi/coll/algorithms/algorithms.h"
#include "mpi/coll/plan.h"

#include <stdlib.h>

static void write_between_groups(const struct sl_call *call, const struct sl_comm *comm,
                                 struct sl_schedule *schedule)
{
    sl_between_groups(schedule, call, comm->remote_size);
    if (sl_comm_is_local_first(comm))
        return;
    int *ranks = sl_alloc((size_t)comm->whole->size * sizeof *ranks);
    for (int peer = 0; peer < comm->whole->size; peer++)
        ranks[peer] = peer < comm->size ? comm->remote_size + peer : peer - comm->size;
    sl_schedule_renumber(schedule, 0, ranks);
    free(ranks);
}

void sl_operation_write(const struct sl_operation *operation, const struct sl_forced *forced,
                        struct sl_schedule *schedule)
{
    enum sl_collective collective = operation->collective;
    struct sl_comm *comm =
        collective == SL_BARRIER ? sl_comm_all(operation->comm) : operation->comm;
    const struct sl_comm_plan *plan = sl_plan_of(comm);
    struct sl_call call = {.collective = collective,
                           .rank = comm->rank,
                           .size = comm->size,
                           .root = operation->root,
                           .send = operation->send,
                           .receive = operation->receive,
                           .spread = plan->spread,
                           .map = plan->map,
                           .topology = comm->topology};
    sl_schedule_init(schedule, operation->op);
    if (sl_comm_is_inter(comm)) {
        write_between_groups(&call, comm, schedule);
        return;
    }
    enum sl_method method = sl_select(&call, operation->op, forced->method[collective]);
    sl_algorithms[collective][method](schedule, &call);
}
