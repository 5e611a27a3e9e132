/* Bringing every rank's digest to rank 0, on no communicator and with no credit, so that neither a
 * failure nor a flood stands in the way.
 *
 * Digests go up a binomial tree, so no rank needs many connections; in a job that survives
 * failures, all ranks hang from rank 0. A parent asks for one at a time, so no rank ever holds
 * many. */
#ifndef SL_MPI_TRAFFIC_CONVOY_H
#define SL_MPI_TRAFFIC_CONVOY_H
#include <stddef.h>

/* Before any rank can call sl_convoy_run. */
void sl_convoy_start(void);

/* All ranks call it. On rank 0, `take` gets the digest of each rank that has not failed. */
void sl_convoy_run(const void *own, size_t length, void (*take)(const void *, size_t));

#endif
