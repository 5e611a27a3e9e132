/* A rank's part in any inquiry, its own included: answering, and doing as the outcome says. */
#ifndef SL_MPI_DEADLOCK_WITNESS_H
#define SL_MPI_DEADLOCK_WITNESS_H
#include "mpi/deadlock/mail.h"

struct sl_verdict {
    uint64_t last_await; /* The number of the rank's newest wait that it concerns. */
    int32_t rank_count;
    bool is_proven;
    bool is_spared; /* Another rank's error is about to end the job, and one message will do. */
};

/* Takes any letter but an answer or a petition. */
void sl_witness_read(struct sl_letter *letter);

/* Fails the calling thread's wait, if a verdict has condemned it. */
void sl_witness_obey(void);

void sl_witness_stop(void);

#endif
