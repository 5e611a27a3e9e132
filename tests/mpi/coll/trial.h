/* Runs the model's trials through MPI. */
#ifndef TESTS_MPI_COLL_TRIAL_H
#define TESTS_MPI_COLL_TRIAL_H
#include "mpi/coll/model.h"
#include "support/job.h"

/* Calls the collective, and ends the job if this rank's result is wrong. */
void run_trial(const struct trial *trial, MPI_Comm comm);

/* Makes enough calls for the communicator to get a board, if one is free. */
void warm_up(MPI_Comm comm);

/* Calls `test` on communicators of 1, 2, 3, 5, 8 and 13 ranks, as far as the world goes, with
 * the members in reverse order. */
void on_each_size(void (*test)(MPI_Comm comm, int comm_size));

/* An info with this value for sluice_algorithm. */
MPI_Info new_hint(const char *algorithms);

/* Calls `check` on a copy of the world for each method, which is forced on it. */
void on_each_method(void (*check)(MPI_Comm comm));

#endif
