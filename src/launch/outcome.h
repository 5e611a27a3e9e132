/* How a job stands, and whom to blame when it fails. No I/O.
 *
 * The first failure is the cause, and whatever befalls other ranks afterwards its consequence. */
#ifndef SL_LAUNCH_OUTCOME_H
#define SL_LAUNCH_OUTCOME_H
#include "base/status.h"
#include "launch/hostfile.h"
#include "launch/plan.h"

#include <stdbool.h>

struct sl_job_outcome {
    const struct sl_plan *plan; /* Set it to have ranks named with their hosts. */
    struct sl_rank_state {
        int init_count; /* A script may run several MPI programs in turn. */
        bool in_mpi;    /* Between MPI_Init and MPI_Finalize. */
        bool has_exited, is_lost;
    } * ranks;
    int running_count;
    int most_inits;
    int first_out;    /* Of the ranks that have exited, one with the fewest inits; or -1. */
    int interruption; /* The latest signal, meant to end the job, that was passed to the ranks. */

    /* Set this for a job that survives failures. `news` is NULL where it has been told already. */
    void (*on_loss)(struct sl_job_outcome *outcome, int rank, const char *news);
    int lost_count;

    bool failed;        /* The ranks that remain are to be killed. */
    bool has_timed_out; /* And that is the cause. */
    int exit_status;
    char cause[4 * SL_FAILURE_TEXT_BYTES]; /* May be set although the job goes on, or empty. */
};

void sl_outcome_init(struct sl_job_outcome *outcome, int rank_count);

struct sl_rank_name {
    char text[sizeof "spawned rank 16384 on " + SL_HOST_NAME_BYTES];
};

/* "rank 3", or in a job that has other hosts "rank 3 on b". */
struct sl_rank_name sl_outcome_name(const struct sl_job_outcome *outcome, int rank);

/* Fails the job, unless it has failed already. */
void sl_outcome_fail(struct sl_job_outcome *outcome, int exit_status, const char *format, ...)
    SL_PRINTF(3);

void sl_outcome_on_init(struct sl_job_outcome *outcome, int rank);
void sl_outcome_on_finalize(struct sl_job_outcome *outcome, int rank);
void sl_outcome_on_exit(struct sl_job_outcome *outcome, int rank, int wait_status);

/* Nothing more will be heard of these ranks. Only for a job that survives failures. */
void sl_outcome_on_host_lost(struct sl_job_outcome *outcome, const struct sl_ranks *ranks,
                             const char *news);

/* The MPI program behind a rank's wrapper has ended, and the wrapper has not. */
void sl_outcome_on_program_end(struct sl_job_outcome *outcome, int rank);

#endif
