/* How an output shares its link among priorities: strictly, or by deficit round robin. Priority 0
 * always goes first, and the queues of one priority take turns. */
#ifndef SL_SIM_ETHERNET_OUTPUTS_H
#define SL_SIM_ETHERNET_OUTPUTS_H
#include "sim/engine/run.h"

enum { SIM_MOST_PRIORITIES = 8 };

/* The setup must have its count of priorities. Free the arbiter even after a failure. */
sl_status sim_outputs_make(const char *text, const struct sim_setup *setup,
                           struct sim_arbiter **out);
void sim_outputs_free(struct sim_arbiter *arbiter);

#endif
