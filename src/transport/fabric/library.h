/* libfabric itself: loading it, and choosing a provider. */
#ifndef SL_TRANSPORT_FABRIC_LIBRARY_H
#define SL_TRANSPORT_FABRIC_LIBRARY_H
#include "base/status.h"

#include <rdma/fabric.h>
#include <stdbool.h>
#include <sys/socket.h>

/* The rest of libfabric is inline functions that call through its objects. */
extern struct sl_libfabric {
    __typeof__(fi_version) *version;
    __typeof__(fi_getinfo) *getinfo;
    __typeof__(fi_dupinfo) *dupinfo;
    __typeof__(fi_freeinfo) *freeinfo;
    __typeof__(fi_fabric) *fabric;
    __typeof__(fi_strerror) *strerror;
} sl_libfabric;

/* Fills sl_libfabric, once. The library stays loaded. */
sl_status sl_libfabric_load(void);

/* Chooses among the providers that FI_PROVIDER and SLUICE_INTERFACES allow: the first that drives
 * an RDMA card, or else the first. The caller frees the description with sl_libfabric.freeinfo. */
sl_status sl_libfabric_choose(struct fi_info **out);

bool sl_libfabric_is_hardware(const struct fi_info *info);

/* NULL if the provider has addresses of another kind. */
const struct sockaddr *sl_libfabric_ip_address(const struct fi_info *info);

#endif
