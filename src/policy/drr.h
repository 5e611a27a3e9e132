/* Deficit round robin, with or without adaptive weight control (DRR-AWC): whose turn it is at an
 * output that several queues share. The queues' packets are the caller's.
 *
 * A queue is served while its deficit is positive, and pays afterwards, so nobody needs to know the
 * length of its next packet. One that rests keeps what is left of its turn, and uses that first
 * when it wakes: a queue that sends little seldom waits for one that sends much.
 *
 * A packet's cost is whatever the output counts: bytes, cells or frames. Only bytes give fair
 * shares of bytes. Adaptive control restores those, by scaling each queue's quantum with the cost
 * of its recent bytes. No I/O, clock or allocation. Zeroed structures are ready, but for the
 * weight. */
#ifndef SL_POLICY_DRR_H
#define SL_POLICY_DRR_H
#include "base/list.h"

#include <stdbool.h>
#include <stdint.h>

struct sl_drr_queue {
    struct sl_link link;
    int32_t weight; /* Its part of each round, above zero: in bytes if adaptive, else in cost. */
    bool awake;
    int64_t deficit;               /* This and the next in 1/65536 of the cost's unit. */
    int64_t byte_cost;             /* Smoothed. Zero until it has sent. */
    int64_t turn_cost, turn_bytes; /* Since it last got a quantum. */
};

struct sl_drr {
    struct sl_list awake;
    bool adaptive;
};

/* The queue has a packet that may leave. Harmless if it is awake. */
void sl_drr_wake(struct sl_drr *drr, struct sl_drr_queue *queue);
/* It is empty, or paused. Harmless if it rests. */
void sl_drr_rest(struct sl_drr *drr, struct sl_drr_queue *queue);

/* The queue that sends next, or NULL if all rest. The caller then charges it or lets it rest. */
struct sl_drr_queue *sl_drr_next(struct sl_drr *drr);
void sl_drr_charge(struct sl_drr_queue *queue, int32_t cost, int32_t bytes);

#endif
