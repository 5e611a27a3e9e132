/* How good the rules in force are. */
#ifndef SL_TUNE_CHECK_H
#define SL_TUNE_CHECK_H
#include "tune/team.h"

/* Prints how the rules' choice compares with the fastest method, at lengths that sl_search never
 * measures. sl_check_finish prints the sum of it. */
void sl_check(const struct sl_team *team, enum sl_collective collective);
void sl_check_finish(void);

#endif
