/* Two-phase I/O: ranks whose short runs interleave trade data with aggregators, which make long
 * accesses for them.
 *
 * The file is cut into windows that are dealt to the aggregators in turn. A round covers one window
 * of each, from the lowest byte that anyone still wants, so empty stretches cost nothing. In a
 * round, all ranks tell each other their shares, and then trade pieces and data pair by pair, as
 * many pairs at once as a fixed amount of memory allows. */
#ifndef SL_MPI_IO_TWO_PHASE_H
#define SL_MPI_IO_TWO_PHASE_H
#include "mpi/io/access.h"
#include "mpi/p2p/batch.h"

struct sl_two_phase;

/* All members give the same range. Nothing is wanted before it, and a read stops at its end.
 * `chore` is deferred whenever a batch of it is over. */
struct sl_two_phase *sl_two_phase_new(struct sl_file_access *access, struct sl_file_range range,
                                      struct sl_chore *chore);

/* Takes one step, and returns the batch that must be over before the next. After the last, it
 * frees itself and returns NULL. It leaves the engine only while it has no transfer pending. */
const struct sl_batch *sl_two_phase_step(struct sl_two_phase *run);

#endif
