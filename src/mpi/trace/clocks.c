/* Rank 0 asks the first rank of each other host for its time. An answer is taken to have been made
 * in the middle of its round trip, and the shortest of several trips counts. */
#include "mpi/trace/clocks.h"

#include "base/clock.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "mpi/coll/coll.h"
#include "mpi/p2p/p2p.h"

#include <stdlib.h>

enum { TRIPS = 16, TAG = 0 };

static sl_status ask(int rank, struct sl_comm *comm, struct sl_clock_offset *best)
{
    best->error_ns = INT64_MAX;
    for (int trip = 0; trip < TRIPS; trip++) {
        int64_t asked_ns = sl_now_ns(), their_ns;
        sl_status status = sl_sendrecv(NULL, 0, SL_BYTE, rank, TAG, &their_ns, sizeof their_ns,
                                       SL_BYTE, rank, TAG, comm, NULL);
        if (status != SL_OK)
            return status;
        int64_t half_ns = (sl_now_ns() - asked_ns) / 2;
        if (half_ns < best->error_ns)
            *best = (struct sl_clock_offset){asked_ns + half_ns - their_ns, half_ns};
    }
    return SL_OK;
}

static sl_status answer(struct sl_comm *comm)
{
    sl_status status = SL_OK;
    for (int trip = 0; trip < TRIPS && status == SL_OK; trip++) {
        status = sl_recv(NULL, 0, SL_BYTE, 0, TAG, comm, NULL);
        int64_t now_ns = sl_now_ns();
        if (status == SL_OK)
            status = sl_send(&now_ns, sizeof now_ns, SL_BYTE, 0, TAG, comm);
    }
    return status;
}

sl_status sl_measure_clock_offset(struct sl_comm *comm, struct sl_clock_offset *offset)
{
    int own_host = sl_job.host_of[comm->rank];
    struct sl_clock_offset *offsets = sl_alloc_zeroed((size_t)sl_job.host_count, sizeof *offsets);
    sl_status status = SL_OK;
    for (int host = 1; comm->rank == 0 && host < sl_job.host_count && status == SL_OK; host++)
        status = ask(sl_first_rank_on(host), comm, &offsets[host]);
    if (own_host > 0 && comm->rank == sl_first_rank_on(own_host))
        status = answer(comm);
    if (status == SL_OK)
        status = sl_bcast(offsets, sl_job.host_count * (sl_count)sizeof *offsets, SL_BYTE, 0, comm);
    *offset = offsets[own_host];
    free(offsets);
    return status;
}
