#include "base/memory.h"
#include "mpi/coll/coll.h"
#include "mpi/op/op.h"
#include "mpi/p2p/p2p.h"
#include "mpi/phase/phase.h"
#include "sim/command/command.h"

#include <stdlib.h>

static void exchange(const struct sim_peers *peers, const struct sim_parcel *out,
                     struct sim_parcel *in)
{
    int count = peers->count, request_count = 0;
    size_t *out_sizes = sl_alloc_zeroed(2 * (size_t)count, sizeof *out_sizes),
           *in_sizes = out_sizes + count;
    struct sl_request **requests = sl_alloc_zeroed(2 * (size_t)count, sizeof *requests);
    for (int rank = 0; rank < count; rank++)
        out_sizes[rank] = out[rank].size;
    sl_insist(sl_alltoall(out_sizes, sizeof *out_sizes, SL_BYTE, in_sizes, sizeof *in_sizes,
                          SL_BYTE, SL_COMM_WORLD));
    for (int step = 1; step < count; step++) {
        int from = (peers->rank + count - step) % count, to = (peers->rank + step) % count;
        sl_insist(sl_irecv(sim_parcel_extend(&in[from], in_sizes[from]), (sl_count)in_sizes[from],
                           SL_BYTE, from, 0, SL_COMM_WORLD, &requests[request_count++]));
        sl_insist(sl_isend(out[to].bytes, (sl_count)out[to].size, SL_BYTE, to, 0, SL_COMM_WORLD,
                           &requests[request_count++]));
    }
    sl_insist(sl_waitall(request_count, requests, NULL));
    free(requests);
    free(out_sizes);
}

static void sum(SL_UNUSED const struct sim_peers *peers, int64_t *numbers, size_t count)
{
    sl_insist(sl_allreduce(SL_IN_PLACE, numbers, (sl_count)count,
                           &sl_predefined_datatypes[SL_TYPE_INT64_T], &sl_predefined_ops[SL_OP_SUM],
                           SL_COMM_WORLD));
}

struct sim_peers sim_job_peers(void)
{
    return (struct sim_peers){SL_COMM_WORLD->rank, SL_COMM_WORLD->size, exchange, sum};
}
