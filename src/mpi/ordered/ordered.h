/* The totally ordered broadcast.
 *
 * Rank 0 numbers the broadcasts, and a number is the tag with which its sender then sends the data
 * to every member. Receiving the tags in turn delivers the one sequence.
 *
 *     sender                   rank 0
 *     ASK_NUMBERS(count)   ->
 *                          <-  NUMBERS(first)
 *     messages to all members, rank 0 and itself among them
 *
 * A sender has one question open at most, and the data is ordinary messages, so credits bound the
 * memory. No data passes through a third rank, and a handler answers, which the agent runs while
 * rank 0 computes. So no delivery waits for another member's program. */
#ifndef SL_MPI_ORDERED_H
#define SL_MPI_ORDERED_H
#include "mpi/types.h"

/* As sl_comm_dup of an intracommunicator, for one that takes ordered broadcasts. */
sl_status sl_comm_dup_ordered(struct sl_comm *comm, struct sl_comm **result);

/* The request completes as standard-mode sends to all members would. */
sl_status sl_ibcast_ordered(const void *buffer, sl_count count, struct sl_datatype *type,
                            struct sl_comm *comm, struct sl_request **request);

#endif
