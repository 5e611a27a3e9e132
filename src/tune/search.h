/* From times to rules. */
#ifndef SL_TUNE_SEARCH_H
#define SL_TUNE_SEARCH_H
#include "mpi/coll/choice/table.h"
#include "tune/contest.h"

/* A call that takes longer is all bandwidth, and longer ones would show nothing new. */
#define SL_LONGEST_CALL_SECONDS 0.05

/* Measures each power of two of bytes, then narrows down where the fastest method changes. */
void sl_search(const struct sl_team *team, enum sl_collective collective, struct sl_tuning *tuning);

/* Prints how the rules' choice compares with the fastest method, at lengths that sl_search never
 * measures. sl_check_finish prints the sum of it. */
void sl_check(const struct sl_team *team, enum sl_collective collective);
void sl_check_finish(void);

#endif
