#include "mpi/construct/hardware.h"

#include "base/hwloc.h"
#include "base/text.h"

#include <ctype.h>
#include <strings.h>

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

const char *sl_resource_name(enum sl_hardware_resource resource)
{
    return resources[resource].name;
}

bool sl_parse_resource(const char *text, enum sl_hardware_resource *resource)
{
    while (isspace((unsigned char)*text))
        text++;
    if (strncasecmp(text, PROVIDER, strlen(PROVIDER)) == 0)
        text += strlen(PROVIDER);
    for (enum sl_hardware_resource each = 0; each < SL_RESOURCE_COUNT; each++) {
        const char *const name[] = {resources[each].name + strlen(PROVIDER), NULL};
        if (sl_find_word(text, name) >= 0 || sl_find_word(text, resources[each].synonyms) >= 0) {
            *resource = each;
            return true;
        }
    }
    return false;
}

static void survey(const struct sl_hwloc *hwloc, enum sl_hardware_resource resource,
                   hwloc_const_cpuset_t cpus, struct sl_location *location)
{
    int count = 0, instance = SL_NO_INSTANCE;
    for (hwloc_obj_t object = sl_hwloc_first(hwloc, resources[resource].type); object;
         object = object->next_cousin, count++)
        if (instance == SL_NO_INSTANCE && hwloc->bitmap_isincluded(cpus, object->cpuset))
            instance = count;
    location->counts[resource] = count;
    location->instances[resource] = instance;
}

sl_status sl_locate(struct sl_location *location)
{
    const struct sl_hwloc *hwloc;
    sl_status status = sl_hwloc_open(&hwloc);
    if (status != SL_OK)
        return status;
    hwloc_cpuset_t cpus = hwloc->bitmap_alloc();
    /* The whole process's binding would include the agent's CPUs. */
    if (cpus && hwloc->get_cpubind(hwloc->topology, cpus, HWLOC_CPUBIND_THREAD) == 0) {
        for (enum sl_hardware_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
            survey(hwloc, resource, cpus, location);
    } else {
        status = sl_fail_errno("cannot learn to which CPUs this process is bound");
    }
    hwloc->bitmap_free(cpus);
    return status;
}

sl_status sl_get_hw_resource_info(struct sl_info **info)
{
    struct sl_location location = {0};
    sl_status status = sl_locate(&location);
    if (status != SL_OK)
        return status;
    *info = sl_info_new();
    for (enum sl_hardware_resource resource = 0; resource < SL_RESOURCE_COUNT; resource++)
        if (location.counts[resource] > 0)
            sl_info_put_bool(*info, resources[resource].name,
                             location.instances[resource] != SL_NO_INSTANCE);
    return SL_OK;
}
