/* Having a job's failure written down.
 *
 * The writer is a program of its own, libexec/sluice-scribe, so that a job which succeeds loads
 * nothing for it, and a rank that has run out of memory needs none. */
#ifndef SL_BASE_SCRIBE_H
#define SL_BASE_SCRIBE_H
#include <stdbool.h>
#include <stdint.h>

/* What the launcher knows, for when no logbook shows a cause. */
enum sl_ending {
    SL_ENDING_BY_RANK, /* The job has failed only if a logbook says so. */
    SL_ENDING_FAILED,
    SL_ENDING_TIMED_OUT,
    SL_ENDING_SIGNALLED
};

struct sl_scribe_orders {
    int logbooks;    /* A file of SL_LOGBOOK messages (launch/link.h), or -1. */
    uint64_t job_id; /* Unless zero, the scribe adds that job's living ranks on this host. */
    enum sl_ending ending;
    const char *verdict; /* In the launcher's words. May be empty. */
};

/* The words that follow the program's name. */
enum { SL_SCRIBE_FOLDER = 1, SL_SCRIBE_JOB, SL_SCRIBE_ENDING, SL_SCRIBE_VERDICT, SL_SCRIBE_WORDS };

/* False if SLUICE_RECORDS is none. */
bool sl_records_are_wanted(void);

/* Runs the scribe, which says on standard error where the record is or why there is none, and
 * waits some seconds at most for it. */
void sl_scribe_run(const struct sl_scribe_orders *orders);

#endif
