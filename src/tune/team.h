/* The sets of ranks that are measured: the whole job, and smaller ones, as programs split it. */
#ifndef SL_TUNE_TEAM_H
#define SL_TUNE_TEAM_H
#include "mpi/coll/plan.h"
#include "mpi/phase/phase.h"

/* A range of ints can be halved no more often than this, in three series. */
enum { SL_MOST_TEAMS = 3 * 32 };

/* Those within one host come first, then those with one rank a host, then those with both levels,
 * whose node-aware algorithms are made of the others'. Returns how many there are. */
int sl_list_teams(struct sl_spread spreads[SL_MOST_TEAMS]);

struct sl_team {
    struct sl_spread spread;
    struct sl_comm *comm;    /* For the calls that are timed. NULL on a rank that is no member. */
    struct sl_comm *control; /* For agreeing on the times. */
    char *out, *in;
    sl_count *counts, *displacements;
};

/* Collective over the job. */
struct sl_team sl_team_open(struct sl_spread spread);
void sl_team_close(struct sl_team *team);

/* The longest `bytes` that the buffers have room for. */
sl_count sl_team_most_bytes(const struct sl_team *team, enum sl_collective collective);

/* SL_NO_METHOD leaves the choice to the rules. */
void sl_team_force(const struct sl_team *team, enum sl_method method);

/* Calls the collective so many times, with each rank as the root in turn. `bytes` is as a rule
 * counts them, and a multiple of 8. */
void sl_team_call(const struct sl_team *team, enum sl_collective collective, sl_count bytes,
                  long call_count);

#endif
