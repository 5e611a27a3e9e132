/* The user's living ranks on this host, whoever has launched them. They are found by their
 * descriptors in /proc, which the kernel shows to no other user. */
#ifndef SL_INSPECT_NEARBY_H
#define SL_INSPECT_NEARBY_H
#include "inspect/inbox.h"

struct sl_nearby_rank {
    pid_t pid;
    uint64_t job_id;
    int rank;
    struct sl_slot slot; /* Open during the visit. */
};

/* Leaves out ranks that have not finished MPI_Init, and those of another release. */
void sl_nearby_visit(void (*visit)(void *context, const struct sl_nearby_rank *rank),
                     void *context);

/* Gives the inbox the logbooks of one job. Returns how many there were. */
int sl_nearby_read(uint64_t job_id, struct sl_inbox *inbox);

#endif
