/* What the two sides of a partitioned transfer share.
 *
 *     INTRODUCE(key, length)  ->                             once, at the sender's init
 *                             <-  CLEAR(length that fits)    at each start of the matched receive
 *     PIECE(offset) + body    ->                             for each run of ready partitions
 *
 * A round with no data has one empty piece, when all its partitions are ready.
 * A piece goes only when its receive is waiting for it, so it needs no credit and no staging copy.
 * Offsets are in the packed form, which is the same however each side has cut it. */
#ifndef SL_MPI_PARTITIONED_TRANSFER_H
#define SL_MPI_PARTITIONED_TRANSFER_H
#include "mpi/p2p/protocol.h"
#include "mpi/p2p/task.h"

/* The head of INTRODUCE and CLEAR. */
struct sl_handshake {
    struct sl_key key;
    uint32_t send, receive;
    uint64_t bytes;
};

struct sl_piece_head {
    uint64_t receive;
    uint64_t offset;
};

/* One side's data. The task holds the buffer, the type, the peer and the length of all. */
struct sl_partitions {
    struct sl_request *task;
    int count;
    size_t bytes_each;
};

/* Makes the task, unless the partitions add up to too much. */
sl_status sl_partitions_open(struct sl_partitions *partitions, const struct sl_task_class *class,
                             void *state, const void *buffer, int count, sl_count elements_each,
                             struct sl_datatype *type, int rank, struct sl_comm *comm);

sl_status sl_partitions_check(const struct sl_partitions *partitions, int partition);

/* Bytes [offset, offset + bytes) of the task's data. `move` is used only if the type has gaps. */
struct sl_body sl_piece_body(const struct sl_request *task, size_t offset, size_t bytes,
                             void (*move)(struct sl_body *, size_t, void *, size_t));

/* For the class of either side's task. */
void sl_partitions_visit_needs(const struct sl_request *task, struct sl_need_visitor *visitor);

SL_COLD sl_status sl_partitions_fail_no_memory(int count);

sl_handler sl_on_introduce, sl_on_clear, sl_on_partition;
void sl_partitioned_receives_stop(void);

#endif
