/* hwloc's inline helpers call the library by name, so none of them can be used here. */
#include "mpi/comm/hardware.h"

#include "base/text.h"

#include <ctype.h>
#include <dlfcn.h>
#include <hwloc.h>
#include <strings.h>

#define LIBRARY "libhwloc.so.15"
#define PROVIDER "hwloc://"

static const struct {
    hwloc_obj_type_t type;
    const char *name;
    const char *synonyms[5];
} resources[SL_RESOURCE_COUNT] = {
    [SL_MACHINE] = {HWLOC_OBJ_MACHINE, PROVIDER "Machine", {"host"}},
    [SL_PACKAGE] = {HWLOC_OBJ_PACKAGE, PROVIDER "Package", {"socket"}},
    [SL_NUMA_NODE] = {HWLOC_OBJ_NUMANODE, PROVIDER "NUMANode", {"numa"}},
    [SL_DIE] = {HWLOC_OBJ_DIE, PROVIDER "Die", {NULL}},
    [SL_CORE] = {HWLOC_OBJ_CORE, PROVIDER "Core", {NULL}},
    [SL_L3_CACHE] = {HWLOC_OBJ_L3CACHE, PROVIDER "L3Cache", {"l3", "l3dcache", "l3ucache"}},
    [SL_L2_CACHE] = {HWLOC_OBJ_L2CACHE, PROVIDER "L2Cache", {"l2", "l2dcache", "l2ucache"}},
    [SL_L1_CACHE] = {HWLOC_OBJ_L1CACHE, PROVIDER "L1Cache", {"l1", "l1dcache", "l1ucache"}},
    [SL_HARDWARE_THREAD] = {HWLOC_OBJ_PU, PROVIDER "PU", {"hwthread"}},
};

const char *sl_resource_name(enum sl_resource resource)
{
    return resources[resource].name;
}

bool sl_parse_resource(const char *text, enum sl_resource *resource)
{
    while (isspace((unsigned char)*text))
        text++;
    if (strncasecmp(text, PROVIDER, strlen(PROVIDER)) == 0)
        text += strlen(PROVIDER);
    for (enum sl_resource each = 0; each < SL_RESOURCE_COUNT; each++) {
        const char *const name[] = {resources[each].name + strlen(PROVIDER), NULL};
        if (sl_find_word(text, name) >= 0 || sl_find_word(text, resources[each].synonyms) >= 0) {
            *resource = each;
            return true;
        }
    }
    return false;
}

#define EACH_FUNCTION(X)       \
    X(topology_init)           \
    X(topology_set_flags)      \
    X(topology_set_components) \
    X(topology_load)           \
    X(topology_destroy)        \
    X(get_type_depth)          \
    X(get_obj_by_depth)        \
    X(get_cpubind)             \
    X(bitmap_alloc)            \
    X(bitmap_free)             \
    X(bitmap_isincluded)

#define DECLARE(name) __typeof__(hwloc_##name) *(name);
#define AND_FIND(name) &&(hwloc.name = dlsym(library, "hwloc_" #name))

static struct {
    EACH_FUNCTION(DECLARE)
} hwloc;

static hwloc_topology_t topology; /* Kept from its first use on. */

static sl_status load_topology(void)
{
    void *library = dlopen(LIBRARY, RTLD_NOW | RTLD_LOCAL);
    if (!(library EACH_FUNCTION(AND_FIND)))
        return sl_fail(SL_ERR_OTHER, "the host's hardware is read with " LIBRARY ": %s", dlerror());
    hwloc_topology_t loaded;
    if (hwloc.topology_init(&loaded) != 0)
        return sl_fail_errno("cannot start hwloc");
    /* Ranks may be in different cgroups, and must still number the resources alike. */
    hwloc.topology_set_flags(loaded, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    /* That component would move this thread from CPU to CPU. */
    hwloc.topology_set_components(loaded, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if (hwloc.topology_load(loaded) != 0) {
        sl_status status = sl_fail_errno("cannot read the host's hardware");
        hwloc.topology_destroy(loaded);
        return status;
    }
    topology = loaded;
    return SL_OK;
}

static void survey(enum sl_resource resource, hwloc_const_cpuset_t cpus,
                   struct sl_location *location)
{
    int depth = hwloc.get_type_depth(topology, resources[resource].type);
    int count = 0, instance = SL_NO_INSTANCE;
    for (hwloc_obj_t object = hwloc.get_obj_by_depth(topology, depth, 0); object;
         object = object->next_cousin, count++)
        if (instance == SL_NO_INSTANCE && hwloc.bitmap_isincluded(cpus, object->cpuset))
            instance = count;
    location->counts[resource] = count;
    location->instances[resource] = instance;
}

sl_status sl_locate(struct sl_location *location)
{
    sl_status status = topology ? SL_OK : load_topology();
    if (status != SL_OK)
        return status;
    hwloc_cpuset_t cpus = hwloc.bitmap_alloc();
    if (cpus && hwloc.get_cpubind(topology, cpus, HWLOC_CPUBIND_PROCESS) == 0) {
        for (enum sl_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
            survey(resource, cpus, location);
    } else {
        status = sl_fail_errno("cannot learn to which CPUs this process is bound");
    }
    hwloc.bitmap_free(cpus);
    return status;
}

sl_status sl_get_hw_resource_info(struct sl_info **info)
{
    struct sl_location location = {0};
    sl_status status = sl_locate(&location);
    if (status != SL_OK)
        return status;
    *info = sl_info_new();
    for (enum sl_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
        if (location.counts[resource] > 0)
            sl_info_put_bool(*info, resources[resource].name,
                             location.instances[resource] != SL_NO_INSTANCE);
    return SL_OK;
}
