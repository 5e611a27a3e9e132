/* TCP, over IPv4 and IPv6: one connection for each pair of ranks that talk, made on first use. */
#ifndef SL_TRANSPORT_TCP_H
#define SL_TRANSPORT_TCP_H
#include "transport/network.h"

extern const struct sl_network sl_tcp_network;

/* As sl_transport_open_up. It starts the network, if the job has not. */
sl_status sl_tcp_open_up(int *door);

#endif
