/* How switches tell senders of congestion. Packets that are overhead are left alone, so an
 * acknowledgement brings back what its packet was told. */
#ifndef SL_SIM_ETHERNET_MARKING_H
#define SL_SIM_ETHERNET_MARKING_H
#include "sim/engine/run.h"

/* A packet's marks. */
enum { SIM_MARKED = 1, SIM_VALIDATED = 2 };

/* Its kind. A notice is QCN's, from a switch to a flow's source, with the feedback in its tag. */
enum { SIM_DATA, SIM_ACK, SIM_NOTICE };
enum { SIM_CONTROL_BYTES = 64, SIM_MOST_FEEDBACK = 63 };

/* Its words, for telemetry: the sender gives the first, and each switch may raise the second. */
enum { SIM_BASE_RTT_PS, SIM_PATH_LOAD };
enum { SIM_FULL_LOAD = 1 << 16 };

/* Release the marker with free, even after a failure. */
sl_status sim_marking_make(const char *text, const struct sim_topology *topology,
                           struct sim_marker **out);

#endif
