/* Deadlock diagnosis. A rank that has waited long enough holds an inquiry, in three rounds:
 *
 *     ASK      whom it waits for, then whom those wait for, until nobody new is named;
 *     FLUSH    has each of them make sure that all it ever sent to the others has arrived;
 *     CONFIRM  has each say that it has neither sent nor finished anything since it was asked.
 *
 * A round begins when the last has ended everywhere. If all three succeed, there was a moment at
 * which all were blocked on each other with nothing in flight, and that lasts for ever. No timeout
 * is part of the proof: a rank that is slow does not answer, and then nothing follows.
 *
 * An inquiry ends at the first rank that is running, or that is senior and so holds its own. As
 * seniority is random, a job of n blocked ranks asks about n log n questions.
 *
 * Whoever has a proof petitions rank 0, which repeats it with every rank that will answer, so that
 * there is one report. If rank 0 is computing, the petitioner reports by itself. */
#ifndef SL_MPI_DEADLOCK_H
#define SL_MPI_DEADLOCK_H
#include <stdbool.h>
#include <stdint.h>

void sl_deadlock_start(void);

/* After the engine has stopped. */
void sl_deadlock_stop(void);

/* For sl_engine_on_stall, and returns as that does. */
int64_t sl_deadlock_watch(void);

/* As sl_vote, for a rank that is finalizing, and so waits for all that are not. */
bool sl_vote_to_finalize(bool yes);

#endif
