/* What a link does when the buffer beyond it fills: credits, or one of Ethernet's ways. */
#ifndef SL_SIM_ETHERNET_LINKS_H
#define SL_SIM_ETHERNET_LINKS_H
#include "sim/engine/run.h"

/* Sets the setup's flow control, and its buffers if they have no size yet. The setup must have its
 * workload. `out` stays NULL for credits. */
sl_status sim_links_make(const char *text, struct sim_setup *setup, struct sim_flow_control **out);
void sim_links_free(struct sim_flow_control *links);

#endif
