/* Telling a peer that is lost from one that is busy, which UDP cannot: both are silent.
 *
 * A host's kernel answers TCP whatever its ranks do. So a rank whose packets go unanswered knocks
 * over TCP, which ends the job if the host is cut off. If the peer itself answers there and still
 * not here, something between them drops UDP. For ranks that only wait, the first of each host
 * keeps an idle connection to that of the next. A job on one host needs none of this. */
#ifndef SL_TRANSPORT_UDP_WATCH_H
#define SL_TRANSPORT_UDP_WATCH_H
#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>

/* As start, open_door and stop in struct sl_network. */
sl_status sl_udp_watch_start(void);
void sl_udp_watch_open(void);
void sl_udp_watch_stop(void);

/* Call the first when the second has come. It also closes idle channels. */
bool sl_udp_watch(int64_t now_ns);
extern int64_t sl_udp_watch_due_ns;

/* As sl_try_burial. */
bool sl_udp_watch_try_bury(int peer);

/* Lowers a sleep's limit to when it must be called even so. */
void sl_udp_watch_limit_sleep(int64_t now_ns, int64_t *limit_ns);

#endif
