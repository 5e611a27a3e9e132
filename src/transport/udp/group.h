/* The job's IPv4 multicast group, which reaches no further than the next router. */
#ifndef SL_TRANSPORT_UDP_GROUP_H
#define SL_TRANSPORT_UDP_GROUP_H
#include "transport/udp/socket.h"

/* The socket on which its packets arrive, and a set of that and the rank's own. Both are -1 until
 * this rank has joined. */
extern int sl_udp_group_fd, sl_udp_both_fd;

/* On the link that has this address. If it fails, no packet comes. */
void sl_udp_group_join(struct in_addr link);
void sl_udp_group_leave(void);

/* Returns the group's address, to which the rank's socket now sends on this link. */
const union sl_address *sl_udp_group_on(struct in_addr link);

#endif
