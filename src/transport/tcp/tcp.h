/* TCP, over IPv4 and IPv6: one connection for each pair of ranks that talk, made on first use. */
#ifndef SL_TRANSPORT_TCP_H
#define SL_TRANSPORT_TCP_H
#include "transport/network.h"

extern const struct sl_network sl_tcp_network;

#endif
