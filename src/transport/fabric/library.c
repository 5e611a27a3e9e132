#include "transport/fabric/library.h"

#include "base/text.h"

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

static int list_providers(struct fi_info **list)
{
    struct fi_info *hints = sl_libfabric.dupinfo(NULL);
    if (!hints)
        return -FI_ENOMEM;
    hints->caps = FI_MSG | FI_SEND | FI_RECV | FI_RMA | FI_READ | FI_REMOTE_READ;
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
    const struct fi_info *card = list;
    while (card && !sl_libfabric_is_hardware(card))
        card = card->next;
    struct fi_info *chosen = sl_libfabric.dupinfo(card ? card : list);
    sl_libfabric.freeinfo(list);
    if (!chosen)
        return sl_fail(SL_ERR_NO_MEM, "no memory to describe a libfabric provider");
    *out = chosen;
    return SL_OK;
}
