/* Timing methods against each other. All members of the team take part, and get the same times. */
#ifndef SL_TUNE_CONTEST_H
#define SL_TUNE_CONTEST_H
#include "tune/team.h"

/* A set of methods, with bit m for method m. */
typedef unsigned sl_methods;

/* Those that the team could use for the collective. */
sl_methods sl_candidates(const struct sl_team *team, enum sl_collective collective);

/* Seconds a call: the median, over batches, of the slowest rank's. INFINITY if it did not run. */
struct sl_times {
    double of[SL_METHOD_COUNT];
};

enum { SL_MOST_ROUNDS = 31 };

/* A call that takes longer is all bandwidth, and longer ones would show nothing new. */
#define SL_LONGEST_CALL_SECONDS 0.05

/* The methods take turns, so that a slow spell of the machine falls on all alike. One that is far
 * behind another schedule drops out early. */
struct sl_times sl_hold_contest(const struct sl_team *team, enum sl_collective collective,
                                sl_count bytes, sl_methods methods, int round_count);

enum sl_method sl_fastest(const struct sl_times *times, sl_methods among);

#endif
