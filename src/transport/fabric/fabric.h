/* The transport over libfabric, for RDMA networks. */
#ifndef SL_TRANSPORT_FABRIC_FABRIC_H
#define SL_TRANSPORT_FABRIC_FABRIC_H
#include "transport/network.h"

/* Once sl_network_is_closing is set, its stop runs a barrier of the launcher's. */
extern const struct sl_network sl_fabric_network;

/* True if this host has an RDMA card that libfabric can use. Without one, nothing is loaded. */
bool sl_fabric_has_rdma(void);

#endif
