/* Noticing that a host is cut off, which libfabric does only for a transfer, or not at all.
 *
 * The first rank of each host keeps an idle TCP connection to that of the next, in a ring. Kernels
 * answer its probes, so a busy rank is never taken for lost, and any partition cuts the ring on
 * both of its sides. On other ranks these calls do nothing. */
#ifndef SL_TRANSPORT_FABRIC_LIFELINE_H
#define SL_TRANSPORT_FABRIC_LIFELINE_H
#include "base/status.h"

#include <stdint.h>

/* As start, open_door and stop in struct sl_network. */
sl_status sl_lifeline_start(void);
int sl_lifeline_open(void);
void sl_lifeline_stop(void);

/* Ends the job if a host is lost. Returns the nanoseconds within which to call again. */
int64_t sl_lifeline_check(void);

#endif
