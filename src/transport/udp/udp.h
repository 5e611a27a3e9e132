/* Reliable UDP, over IPv4 and IPv6: one socket for all peers. The protocol is in policy/reliable.
 */
#ifndef SL_TRANSPORT_UDP_H
#define SL_TRANSPORT_UDP_H
#include "transport/network.h"

extern const struct sl_network sl_udp_network;

#endif
