#include "policy/drr.h"

#include "base/compiler.h"

enum { UNIT = 1 << 16, GAIN = 8 };

static void adapt(struct sl_drr_queue *queue)
{
    if (queue->turn_bytes == 0)
        return;
    int64_t seen = SL_MAX(queue->turn_cost * UNIT / queue->turn_bytes, 1);
    int64_t step = seen - queue->byte_cost;
    /* Rounded away from zero, so that it arrives. */
    queue->byte_cost += queue->byte_cost ? (step + (step < 0 ? 1 - GAIN : GAIN - 1)) / GAIN : step;
}

static void begin_waiting(struct sl_drr *drr, struct sl_drr_queue *queue)
{
    if (drr->adaptive) {
        adapt(queue);
        /* Before anything is known, a turn is one packet. */
        queue->deficit += SL_MAX(queue->weight * queue->byte_cost, 1);
    } else {
        queue->deficit += (int64_t)queue->weight * UNIT;
    }
    queue->turn_cost = queue->turn_bytes = 0;
    sl_list_append(&drr->awake, &queue->link);
}

void sl_drr_wake(struct sl_drr *drr, struct sl_drr_queue *queue)
{
    if (queue->awake)
        return;
    queue->awake = true;
    if (queue->deficit > 0)
        sl_list_insert_after(&drr->awake, NULL, &queue->link);
    else
        begin_waiting(drr, queue);
}

void sl_drr_rest(struct sl_drr *drr, struct sl_drr_queue *queue)
{
    if (queue->awake)
        sl_list_remove(&drr->awake, &queue->link);
    queue->awake = false;
}

struct sl_drr_queue *sl_drr_next(struct sl_drr *drr)
{
    while (drr->awake.first) {
        struct sl_drr_queue *queue = SL_CONTAINER_OF(drr->awake.first, struct sl_drr_queue, link);
        if (queue->deficit > 0)
            return queue;
        sl_list_remove_first(&drr->awake);
        begin_waiting(drr, queue);
    }
    return NULL;
}

void sl_drr_charge(struct sl_drr_queue *queue, int32_t cost, int32_t bytes)
{
    queue->deficit -= (int64_t)cost * UNIT;
    queue->turn_cost += cost;
    queue->turn_bytes += bytes;
}
