/* hwloc, which the library opens only when it first needs the host's topology.
 *
 * hwloc's inline helpers call it by name, so none of them can be used. */
#ifndef SL_BASE_HWLOC_H
#define SL_BASE_HWLOC_H
#include "base/status.h"

#include <hwloc.h>

#define SL_EACH_HWLOC_FUNCTION(X) \
    X(topology_init)              \
    X(topology_set_flags)         \
    X(topology_set_components)    \
    X(topology_load)              \
    X(topology_destroy)           \
    X(get_type_depth)             \
    X(get_obj_by_depth)           \
    X(get_cpubind)                \
    X(bitmap_alloc)               \
    X(bitmap_free)                \
    X(bitmap_isincluded)          \
    X(bitmap_next)

#define SL_DECLARE_HWLOC_FUNCTION(name) __typeof__(hwloc_##name) *(name);

struct sl_hwloc {
    hwloc_topology_t topology; /* Of the whole host, so that all its ranks number it alike. */
    SL_EACH_HWLOC_FUNCTION(SL_DECLARE_HWLOC_FUNCTION)
};

/* Any thread may call it. What it gives lasts as long as the process. */
sl_status sl_hwloc_open(const struct sl_hwloc **hwloc);

/* The others follow through next_cousin. NULL if the host has none. */
static inline hwloc_obj_t sl_hwloc_first(const struct sl_hwloc *hwloc, hwloc_obj_type_t type)
{
    int depth = hwloc->get_type_depth(hwloc->topology, type);
    return hwloc->get_obj_by_depth(hwloc->topology, depth, 0);
}

#endif
