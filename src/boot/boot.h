/* Who this process is in its job, and how the ranks find each other before they can talk. */
#ifndef SL_BOOT_BOOT_H
#define SL_BOOT_BOOT_H
#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sl_job {
    int rank, size;
    int application;   /* Which program of a multi-program job this is: MPI_APPNUM. */
    int universe_size; /* Processes that the launcher could run, or 0 if it does not say. */
    int host_count;
    const int *host_of; /* For each rank. Hosts are numbered in the order of their first ranks. */
    uint64_t id;        /* Random, and not zero. It comes with the job's choice of collectives. */
    int absent_count;   /* How many of the roll (roll.h) were dead at the last barrier. */
    bool is_reported;   /* Rank 0 has SLUICE_REPORT. This comes with the id. */
    bool is_traced;     /* Likewise, SLUICE_TRACE. */
    bool is_spawned;    /* And has yet to meet its parents: see spawning.h. */
    bool
        has_live_store; /* A value can be read as soon as it is put, and any rank can replace it. */
};

/* Valid after sl_boot_start. */
extern struct sl_job sl_job;

int sl_first_rank_on(int host);

/* Meets the launcher. Without one, this is a job of one rank, and the calls below still work.
 * It may come again after sl_boot_finish. */
sl_status sl_boot_start(void);

enum { SL_BOOT_VALUE_BYTES = 768 };

/* A value is a short word with no blank or '=', and only one rank, its owner, puts a given key.
 * Others can read it from the next barrier until they finish. A get of a key that was never put
 * fails, under PMIx only after sl_patience_ns. Any thread may call these, one at a time. */
sl_status sl_boot_put(const char *key, const char *value);
sl_status sl_boot_barrier(void);
sl_status sl_boot_get(int owner, const char *key, char value[SL_BOOT_VALUE_BYTES]);

/* The same for a value that any rank may have one of. Its key is sluice-TOPIC-RANK. */
sl_status sl_boot_put_own(const char *topic, const char *value);
sl_status sl_boot_get_of(int rank, const char *topic, char value[SL_BOOT_VALUE_BYTES]);

/* Calls `publish` on the leader. In a job that survives failures, this is collective, and goes on
 * until a leader has lived to finish. A barrier must follow. */
sl_status sl_boot_lead(sl_status (*publish)(void));

/* In a job that survives failures: casts this rank's ballot in a vote that mpiexec counts, and
 * whose outcome it puts on the roll. */
sl_status sl_boot_cast(bool yes);

/* Returns false unless the launcher knows the name of the rank's host. Asks no other host. */
bool sl_boot_host_name(int rank, char name[SL_BOOT_VALUE_BYTES]);

/* Tells the launcher that this rank has finalized, so that its exit is no failure. */
sl_status sl_boot_finish(void);

/* Asks the launcher, if there is one, to end the job with this code, and ends this process. */
_Noreturn void sl_boot_abort(int exit_code);

#endif
