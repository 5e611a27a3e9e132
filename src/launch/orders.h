/* A plan as it travels to another host: the part that concerns that host, as a row of strings.
 *
 * No shell sees it, so every byte arrives. No I/O. Any bytes are safe to decode. */
#ifndef SL_LAUNCH_ORDERS_H
#define SL_LAUNCH_ORDERS_H
#include "base/buffer.h"
#include "launch/plan.h"

/* Appends the orders for the host that runs these ranks. */
void sl_orders_encode(const struct sl_plan *plan, const struct sl_ranks *ranks,
                      struct sl_buffer *orders);

/* Fills a zeroed plan, which has no hosts and points into `bytes`. Returns false for bytes that
 * are not orders. Release the plan either way. */
bool sl_orders_decode(char *bytes, size_t length, struct sl_plan *plan);

/* The same for the orders that boot/spawning.h describes. They give what a command line would. */
bool sl_spawn_orders_decode(char *bytes, size_t length, struct sl_plan *plan);

void sl_orders_release(struct sl_plan *plan);

#endif
