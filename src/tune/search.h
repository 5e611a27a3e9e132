/* From times to rules. */
#ifndef SL_TUNE_SEARCH_H
#define SL_TUNE_SEARCH_H
#include "mpi/coll/choice/table.h"
#include "tune/contest.h"

/* Measures each power of two of bytes, then narrows down where the fastest method changes. */
void sl_search(const struct sl_team *team, enum sl_collective collective, struct sl_tuning *tuning);

#endif
