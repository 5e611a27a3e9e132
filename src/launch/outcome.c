#include "launch/outcome.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

void sl_outcome_init(struct sl_job_outcome *outcome, int rank_count)
{
    *outcome = (struct sl_job_outcome){
        .ranks = sl_alloc_zeroed((size_t)rank_count, sizeof *outcome->ranks),
        .running_count = rank_count,
        .first_out = -1,
    };
}

struct sl_rank_name sl_outcome_name(const struct sl_job_outcome *outcome, int rank)
{
    const struct sl_plan *plan = outcome->plan;
    const char *kind = plan && plan->parent.is_there ? "spawned " : "";
    struct sl_rank_name name;
    if (plan && plan->here.count < plan->rank_count)
        snprintf(name.text, sizeof name.text, "%srank %d on %s", kind, rank,
                 plan->hosts[plan->host_of[rank]].name);
    else
        snprintf(name.text, sizeof name.text, "%srank %d", kind, rank);
    return name;
}

void sl_outcome_fail(struct sl_job_outcome *outcome, int exit_status, const char *format, ...)
{
    if (outcome->failed)
        return;
    outcome->failed = true;
    outcome->exit_status = exit_status;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(outcome->cause, sizeof outcome->cause, format, arguments);
    va_end(arguments);
}

static void lose(struct sl_job_outcome *outcome, int rank, int exit_status, const char *news)
{
    if (outcome->ranks[rank].is_lost || outcome->failed)
        return;
    outcome->ranks[rank].is_lost = true;
    outcome->lost_count++;
    outcome->on_loss(outcome, rank, news);
    if (outcome->lost_count == outcome->plan->rank_count)
        sl_outcome_fail(outcome, exit_status, "no rank has survived");
}

/* A rank has failed, and with it the job unless that survives failures. */
SL_PRINTF(4)
static void fail_rank(struct sl_job_outcome *outcome, int rank, int exit_status, const char *format,
                      ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *news = sl_vformat(format, arguments);
    va_end(arguments);
    if (outcome->on_loss)
        lose(outcome, rank, exit_status, news);
    else
        sl_outcome_fail(outcome, exit_status, "%s", news);
    free(news);
}

static void check_nobody_is_awaited_in_vain(struct sl_job_outcome *outcome)
{
    int rank = outcome->first_out;
    if (rank >= 0 && outcome->ranks[rank].init_count < outcome->most_inits)
        sl_outcome_fail(outcome, EXIT_FAILURE,
                        "%s exited without calling MPI_Init, where other ranks wait for it",
                        sl_outcome_name(outcome, rank).text);
}

void sl_outcome_on_init(struct sl_job_outcome *outcome, int rank)
{
    struct sl_rank_state *state = &outcome->ranks[rank];
    if (state->in_mpi)
        sl_outcome_fail(outcome, EXIT_FAILURE,
                        "%s started a second MPI program, but its first has not called "
                        "MPI_Finalize",
                        sl_outcome_name(outcome, rank).text);
    state->in_mpi = true;
    state->init_count++;
    outcome->most_inits = SL_MAX(outcome->most_inits, state->init_count);
    check_nobody_is_awaited_in_vain(outcome);
}

void sl_outcome_on_finalize(struct sl_job_outcome *outcome, int rank)
{
    outcome->ranks[rank].in_mpi = false;
}

static void on_killed(struct sl_job_outcome *outcome, int rank, int signal)
{
    int exit_status = SL_EXIT_SIGNAL_BASE + signal;
    if (signal == outcome->interruption)
        sl_outcome_fail(outcome, exit_status, "the job was ended by signal %d (%s)", signal,
                        strsignal(signal));
    else
        fail_rank(outcome, rank, exit_status, "%s was killed by signal %d (%s)",
                  sl_outcome_name(outcome, rank).text, signal, strsignal(signal));
}

static void on_returned(struct sl_job_outcome *outcome, int rank, int status)
{
    const struct sl_rank_state *state = &outcome->ranks[rank];
    if (state->in_mpi) {
        fail_rank(outcome, rank, status ? status : EXIT_FAILURE,
                  "%s exited with status %d without calling MPI_Finalize",
                  sl_outcome_name(outcome, rank).text, status);
    } else if (status != 0 && state->init_count == 0) {
        fail_rank(outcome, rank, status, "%s exited with status %d",
                  sl_outcome_name(outcome, rank).text, status);
    } else if (status != 0 && !*outcome->cause && !outcome->failed) {
        /* Nobody waits for a rank that has finalized, so the others may finish. */
        outcome->exit_status = status;
        snprintf(outcome->cause, sizeof outcome->cause, "%s exited with status %d",
                 sl_outcome_name(outcome, rank).text, status);
    }
}

void sl_outcome_on_exit(struct sl_job_outcome *outcome, int rank, int wait_status)
{
    outcome->running_count--;
    outcome->ranks[rank].has_exited = true;
    if (WIFSIGNALED(wait_status))
        on_killed(outcome, rank, WTERMSIG(wait_status));
    else
        on_returned(outcome, rank, WEXITSTATUS(wait_status));
    if (outcome->ranks[rank].is_lost)
        return;
    if (outcome->first_out < 0 ||
        outcome->ranks[rank].init_count < outcome->ranks[outcome->first_out].init_count)
        outcome->first_out = rank;
    check_nobody_is_awaited_in_vain(outcome);
}

void sl_outcome_on_host_lost(struct sl_job_outcome *outcome, const struct sl_ranks *ranks,
                             const char *news)
{
    for (int i = 0; i < ranks->count; i++) {
        struct sl_rank_state *state = &outcome->ranks[ranks->numbers[i]];
        if (state->has_exited)
            continue;
        outcome->running_count--;
        if (!state->is_lost) {
            lose(outcome, ranks->numbers[i], EXIT_FAILURE, news);
            news = NULL;
        }
    }
}

void sl_outcome_on_program_end(struct sl_job_outcome *outcome, int rank)
{
    if (outcome->ranks[rank].in_mpi)
        fail_rank(outcome, rank, EXIT_FAILURE,
                  "the MPI program of %s ended without calling MPI_Finalize",
                  sl_outcome_name(outcome, rank).text);
}
