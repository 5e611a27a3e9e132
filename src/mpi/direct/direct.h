/* Blocking collectives that go straight through shared memory, with no messages.
 *
 * Each call needs a communicator that has a board. All members decide alike whether to use one,
 * so the decision may rest only on what they share: the size, byte counts, the operation. The
 * arguments are MPI's, SL_IN_PLACE included. */
#ifndef SL_MPI_DIRECT_H
#define SL_MPI_DIRECT_H
#include "mpi/types.h"

struct sl_board;

/* Members agree on a board in two steps. Each reserves a slot, or gets SL_NO_SLOT. They gather
 * all the answers in rank order, and each opens the board, which is NULL if any had no slot; the
 * slot is then free again. A communicator of one rank needs no board. */
enum { SL_NO_SLOT = -1 };
int sl_board_reserve(const struct sl_comm *comm);
struct sl_board *sl_board_open(struct sl_comm *comm, const int *slots);
void sl_board_close(struct sl_board *board);

/* The most that one rank can put on a board in one step. */
enum { SL_BOARD_STEP_BYTES = 64 * SL_KIB };

/* These take data of any length. */
sl_status sl_direct_barrier(struct sl_comm *comm);
sl_status sl_direct_bcast(void *buffer, sl_count count, struct sl_datatype *type, int root,
                          struct sl_comm *comm);
sl_status sl_direct_allgather(const void *send_buffer, sl_count send_count,
                              struct sl_datatype *send_type, void *receive_buffer,
                              sl_count receive_count, struct sl_datatype *receive_type,
                              struct sl_comm *comm);
sl_status sl_direct_scatter(const void *send_buffer, sl_count send_count,
                            struct sl_datatype *send_type, void *receive_buffer,
                            sl_count receive_count, struct sl_datatype *receive_type, int root,
                            struct sl_comm *comm);
sl_status sl_direct_alltoall(const void *send_buffer, sl_count send_count,
                             struct sl_datatype *send_type, void *receive_buffer,
                             sl_count receive_count, struct sl_datatype *receive_type,
                             struct sl_comm *comm);

/* The type is dense, and it and the operation are predefined. Every rank gets the same bits. */
sl_status sl_direct_allreduce(const void *send_buffer, void *receive_buffer, sl_count count,
                              struct sl_datatype *type, const struct sl_op *op,
                              struct sl_comm *comm);
sl_status sl_direct_reduce(const void *send_buffer, void *receive_buffer, sl_count count,
                           struct sl_datatype *type, const struct sl_op *op, int root,
                           struct sl_comm *comm);

/* A block is at most SL_BOARD_STEP_BYTES. */
sl_status sl_direct_gather(const void *send_buffer, sl_count send_count,
                           struct sl_datatype *send_type, void *receive_buffer,
                           sl_count receive_count, struct sl_datatype *receive_type, int root,
                           struct sl_comm *comm);

#endif
