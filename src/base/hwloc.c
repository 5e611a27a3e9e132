#include "base/hwloc.h"

#include <dlfcn.h>
#include <pthread.h>

#define LIBRARY "libhwloc.so.15"
#define AND_FIND(name) &&(opened.name = dlsym(library, "hwloc_" #name))

static struct sl_hwloc opened;

static sl_status load(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!(library SL_EACH_HWLOC_FUNCTION(AND_FIND)))
        return sl_fail(SL_ERR_OTHER, "the host's hardware is read with " LIBRARY ": %s", dlerror());
    hwloc_topology_t topology;
    if (opened.topology_init(&topology) != 0)
        return sl_fail_errno("cannot start hwloc");
    /* Ranks may be in different cgroups. */
    opened.topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    /* That component would move this thread from CPU to CPU. */
    opened.topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (opened.topology_load(topology) != 0) {
        sl_status status = sl_fail_errno("cannot read the host's hardware");
        opened.topology_destroy(topology);
        return status;
    }
    opened.topology = topology;
    return SL_OK;
}

sl_status sl_hwloc_open(const struct sl_hwloc **hwloc)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    sl_status status = opened.topology ? SL_OK : load();
    pthread_mutex_unlock(&mutex);
    *hwloc = &opened;
    return status;
}
