/* For a call that has failed and has more to do. What it does next may fail too, or run a callback
 * whose own calls do, and would then replace its failure's text or go to its handler. */
#ifndef SL_MPI_BLAME_POSTPONED_H
#define SL_MPI_BLAME_POSTPONED_H
#include "base/compiler.h"

struct sl_postponed;

/* Takes this thread's failure aside. `earlier` is NULL, or what this has returned for the same
 * call: the first text, and the first object to have been blamed, are then the ones kept. */
SL_COLD struct sl_postponed *sl_postpone_failure(struct sl_postponed *earlier);

/* Makes it this thread's failure again, and frees it. */
SL_COLD void sl_resume_failure(struct sl_postponed *postponed);

#endif
