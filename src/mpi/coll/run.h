/* Running a schedule, without ever blocking. The caller owns the engine. */
#ifndef SL_MPI_COLL_RUN_H
#define SL_MPI_COLL_RUN_H
#include "mpi/check/signature.h"
#include "mpi/coll/schedule.h"
#include "mpi/p2p/batch.h"
#include "mpi/p2p/match.h"

#include <stdalign.h>

enum { SL_INLINE_SCRATCH_BYTES = 2 * SL_KIB };

/* It stays put while it is open, as do its schedule and all that the schedule names. */
struct sl_run {
    const struct sl_schedule *schedule;
    size_t next_step;
    struct sl_comm *comm;
    int tag;
    struct sl_batch batch;
    const struct sl_comm *callers_comm; /* If it is signed: perhaps an intercommunicator. */
    struct sl_entry watch;              /* These three are for watch.h. */
    bool is_watched, has_had_grace;
    char *scratch;
    size_t scratch_bytes;
    alignas(max_align_t) char inline_scratch[SL_INLINE_SCRATCH_BYTES];
};

/* All members pass the same tag, which no other open run on `comm` has. */
void sl_run_open(struct sl_run *run, const struct sl_schedule *schedule, int tag,
                 struct sl_comm *comm);
void sl_run_close(struct sl_run *run);

/* Has a run that is yet to begin compare its members' calls. */
static inline void sl_run_sign(struct sl_run *run, sl_signature signature,
                               const struct sl_comm *callers_comm)
{
    run->batch.signature = signature;
    run->callers_comm = callers_comm;
}

/* Readies a run that is over to be done again. */
void sl_run_rewind(struct sl_run *run);

/* Takes every step that it can. Returns true when the run is over; otherwise there is nothing
 * more to do until no transfer of `run->batch` is pending. */
bool sl_run_advance(struct sl_run *run);

/* How a run that is over went. A failure does not cut a run short, because the other members rely
 * on its messages; but see watch.h. */
sl_status sl_run_status(const struct sl_run *run);

#endif
