/* Running a schedule, without ever blocking. The caller owns the engine. */
#ifndef SL_MPI_COLL_RUN_H
#define SL_MPI_COLL_RUN_H
#include "mpi/coll/schedule.h"
#include "mpi/p2p/batch.h"

#include <stdalign.h>

enum { SL_INLINE_SCRATCH_BYTES = 2 * SL_KIB };

/* It stays put while it is open, as do its schedule and all that the schedule names. */
struct sl_run {
    const struct sl_schedule *schedule;
    size_t next_step;
    struct sl_comm *comm;
    int tag;
    struct sl_batch batch;
    char *scratch;
    size_t scratch_bytes;
    alignas(max_align_t) char inline_scratch[SL_INLINE_SCRATCH_BYTES];
};

/* All members pass the same tag, which no other open run on `comm` has. */
void sl_run_open(struct sl_run *run, const struct sl_schedule *schedule, int tag,
                 struct sl_comm *comm);
void sl_run_close(struct sl_run *run);

/* Readies a run that is over to be done again. */
void sl_run_rewind(struct sl_run *run);

/* Takes every step that it can. Returns true when the run is over; otherwise there is nothing
 * more to do until no transfer of `run->batch` is pending. */
bool sl_run_advance(struct sl_run *run);

/* How a run that is over went. A failure does not cut a run short, because the other members rely
 * on its messages. */
sl_status sl_run_status(const struct sl_run *run);

#endif
