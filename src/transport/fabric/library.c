#include "transport/fabric/library.h"

#include "base/settings.h"
#include "base/text.h"
#include "boot/boot.h"
#include "transport/address.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The newest interface whose rules this transport follows. */
enum { INTERFACE_VERSION = FI_VERSION(1, 18) };

struct sl_libfabric sl_libfabric;

sl_status sl_libfabric_load(void)
{
    if (sl_libfabric.version)
        return SL_OK;
    void *library = dlopen("libfabric.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return sl_fail(SL_ERR_OTHER, "cannot load libfabric: %s", dlerror());
    struct sl_libfabric found = {dlsym(library, "fi_version"), dlsym(library, "fi_getinfo"),
                                 dlsym(library, "fi_dupinfo"), dlsym(library, "fi_freeinfo"),
                                 dlsym(library, "fi_fabric"),  dlsym(library, "fi_strerror")};
    if (!found.version || !found.getinfo || !found.dupinfo || !found.freeinfo || !found.fabric ||
        !found.strerror)
        return sl_fail(SL_ERR_OTHER, "libfabric.so.1 lacks some of libfabric's functions");
    sl_libfabric = found;
    return SL_OK;
}

bool sl_libfabric_is_hardware(const struct fi_info *info)
{
    static const char *const drivers[] = {"verbs", "efa", "cxi", "opx", "psm2", "psm3", NULL};
    /* A layered provider has a name like "verbs;ofi_rxm". */
    const char *name = info->fabric_attr->prov_name;
    char core[FI_NAME_MAX];
    snprintf(core, sizeof core, "%.*s", (int)strcspn(name, ";"), name);
    return sl_find_word(core, drivers) >= 0;
}

const struct sockaddr *sl_libfabric_ip_address(const struct fi_info *info)
{
    const struct sockaddr *address = info->src_addr;
    bool is_socket_address = info->addr_format == FI_SOCKADDR ||
                             info->addr_format == FI_SOCKADDR_IN ||
                             info->addr_format == FI_SOCKADDR_IN6;
    return is_socket_address && address &&
                   (address->sa_family == AF_INET || address->sa_family == AF_INET6)
               ? address
               : NULL;
}

static int list_providers(struct fi_info **list)
{
    struct fi_info *hints = sl_libfabric.dupinfo(NULL);
    if (!hints)
        return -FI_ENOMEM;
    hints->caps = FI_MSG | FI_SEND | FI_RECV | FI_RMA | FI_READ | FI_REMOTE_READ;
    if (sl_job.host_count > 1)
        hints->caps |= FI_REMOTE_COMM;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->tx_attr->msg_order = hints->rx_attr->msg_order = FI_ORDER_SAS;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode =
        FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    uint32_t version = SL_MIN(sl_libfabric.version(), (uint32_t)INTERFACE_VERSION);
    int error = sl_libfabric.getinfo(version, NULL, NULL, 0, hints, list);
    sl_libfabric.freeinfo(hints);
    return error;
}

/* Between hosts, an IP address must be one that TCP would offer. */
static const struct fi_info *find_best(const struct fi_info *list)
{
    const struct fi_info *first = NULL;
    for (const struct fi_info *info = list; info; info = info->next) {
        const struct sockaddr *address = sl_libfabric_ip_address(info);
        if (address && sl_job.host_count > 1 && !sl_address_is_offered(address))
            continue;
        if (sl_libfabric_is_hardware(info))
            return info;
        first = first ? first : info;
    }
    return first;
}

static sl_status copy_best(const struct fi_info *list, struct fi_info **out)
{
    sl_status status = sl_job.host_count > 1 ? sl_addresses_start() : SL_OK;
    const struct fi_info *best = find_best(list);
    sl_addresses_stop();
    if (status != SL_OK)
        return status;
    if (!best)
        return sl_fail(SL_ERR_OTHER,
                       "libfabric has no provider on an interface that leads to other hosts and "
                       "that SLUICE_INTERFACES=%.100s allows",
                       sl_settings.interfaces);
    *out = sl_libfabric.dupinfo(best);
    return *out ? SL_OK : sl_fail(SL_ERR_NO_MEM, "no memory to describe a libfabric provider");
}

sl_status sl_libfabric_choose(struct fi_info **out)
{
    sl_status status = sl_libfabric_load();
    if (status != SL_OK)
        return status;
    struct fi_info *list;
    int error = list_providers(&list);
    if (error) {
        const char *wanted = getenv("FI_PROVIDER");
        return sl_fail(SL_ERR_OTHER,
                       "libfabric has no provider of reliable messages and RMA reads%s%s: %s",
                       wanted ? " with FI_PROVIDER=" : "", wanted ? wanted : "",
                       sl_libfabric.strerror(-error));
    }
    status = copy_best(list, out);
    sl_libfabric.freeinfo(list);
    return status;
}
