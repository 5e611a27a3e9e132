/* Schedules: one rank's part in a collective, as a list of steps.
 *
 * Steps begin in order. A copy or a reduction is over at once, while a transfer is over only after
 * the next wait; the end of the schedule is one too. Messages between two ranks match in order.
 *
 * Writing a schedule does no I/O and touches no buffer, so it can be written for any rank of any
 * job. Running one does not change it, so it can be run again. */
#ifndef SL_MPI_COLL_SCHEDULE_H
#define SL_MPI_COLL_SCHEDULE_H
#include "mpi/coll/data.h"

enum sl_action { SL_STEP_SEND, SL_STEP_RECEIVE, SL_STEP_COPY, SL_STEP_REDUCE, SL_STEP_WAIT };

struct sl_step {
    enum sl_action action;
    int peer;
    int copies; /* Of a send: if not zero, so many from this one on have the same data. */
    struct sl_data from, to; /* A send has only the first, and a receive only the second. */
    struct sl_data right;    /* A reduction makes `to` of `from` op `right`. */
};

enum { SL_INLINE_STEPS = 32 };

/* It points into itself, so it stays put. */
struct sl_schedule {
    struct sl_step *steps;
    size_t step_count, step_room;
    const struct sl_op *op;
    size_t scratch_bytes;       /* What a run needs. */
    size_t scratch_taken_bytes; /* What the steps being written use. */
    struct sl_step inline_steps[SL_INLINE_STEPS];
};

/* `op` is what the reductions apply, or NULL if there will be none. */
void sl_schedule_init(struct sl_schedule *schedule, const struct sl_op *op);
void sl_schedule_destroy(struct sl_schedule *schedule);

void sl_schedule_send(struct sl_schedule *schedule, struct sl_data from, int dest);

/* To every other of `size` ranks at once, which lets a network send the data just once. */
void sl_schedule_send_to_all(struct sl_schedule *schedule, struct sl_data from, int rank, int size);
void sl_schedule_receive(struct sl_schedule *schedule, struct sl_data to, int source);
void sl_schedule_wait(struct sl_schedule *schedule);

/* A receive, a send and a wait. */
void sl_schedule_exchange(struct sl_schedule *schedule, struct sl_data from, int dest,
                          struct sl_data to, int source);

/* The two are the same data, or do not overlap. What does not fit is a truncation. */
void sl_schedule_copy(struct sl_schedule *schedule, struct sl_data from, struct sl_data to);

/* out = left op right. `out` may be either operand; if it is `left`, `right` may be overwritten. */
void sl_schedule_reduce(struct sl_schedule *schedule, struct sl_data left, struct sl_data right,
                        struct sl_data out);

/* Scratch memory for `count` elements, laid out as their type says. */
struct sl_data sl_schedule_scratch(struct sl_schedule *schedule, sl_count count,
                                   struct sl_datatype *type);

/* A wait, after which scratch memory may be handed out anew, back to where `scratch_taken_bytes`
 * was `mark`. */
void sl_schedule_recycle_scratch(struct sl_schedule *schedule, size_t mark);

/* Moves the steps from `first_step` on to other ranks: peer i becomes ranks[i]. */
void sl_schedule_renumber(struct sl_schedule *schedule, size_t first_step, const int *ranks);

/* Calls `visit` on the datatype of each piece of data in each step. */
void sl_schedule_visit_types(const struct sl_schedule *schedule,
                             void (*visit)(struct sl_datatype *type));

#endif
