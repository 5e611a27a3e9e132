#include "launch/placement.h"

#include <hwloc/glibc-sched.h>

static hwloc_obj_type_t core_type(hwloc_topology_t topology)
{
    return hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_CORE) > 0 ? HWLOC_OBJ_CORE : HWLOC_OBJ_PU;
}

/* Memory without CPUs, which hwloc also lists, is no place for a rank. */
static int count_objects(hwloc_topology_t topology, hwloc_obj_type_t type)
{
    return hwloc_get_nbobjs_inside_cpuset_by_type(
        topology, hwloc_topology_get_topology_cpuset(topology), type);
}

int sl_count_cores(hwloc_topology_t topology)
{
    return count_objects(topology, core_type(topology));
}

static hwloc_obj_type_t type_to_deal(hwloc_topology_t topology, enum sl_binding binding,
                                     int rank_count)
{
    static const hwloc_obj_type_t TYPES[] = {
        [SL_BIND_HWTHREAD] = HWLOC_OBJ_PU,     [SL_BIND_L2CACHE] = HWLOC_OBJ_L2CACHE,
        [SL_BIND_L3CACHE] = HWLOC_OBJ_L3CACHE, [SL_BIND_NUMA] = HWLOC_OBJ_NUMANODE,
        [SL_BIND_PACKAGE] = HWLOC_OBJ_PACKAGE,
    };
    if (binding == SL_BIND_SHARE)
        return rank_count <= sl_count_cores(topology) ? core_type(topology) : HWLOC_OBJ_PU;
    return binding == SL_BIND_CORE ? core_type(topology) : TYPES[binding];
}

static void add_object(hwloc_topology_t topology, hwloc_obj_type_t type, int index, cpu_set_t *cpus)
{
    hwloc_obj_t object = hwloc_get_obj_inside_cpuset_by_type(
        topology, hwloc_topology_get_topology_cpuset(topology), type, (unsigned)index);
    cpu_set_t more;
    hwloc_cpuset_to_glibc_sched_affinity(topology, object->cpuset, &more, sizeof more);
    CPU_OR(cpus, cpus, &more);
}

bool sl_place_ranks(hwloc_topology_t topology, enum sl_binding binding, int turn, int rank_count,
                    cpu_set_t *cpus)
{
    if (binding == SL_BIND_NONE)
        return false;
    hwloc_obj_type_t type = type_to_deal(topology, binding, rank_count);
    int object_count = count_objects(topology, type);
    if (object_count < (binding == SL_BIND_SHARE ? rank_count : 1))
        return false;
    for (int rank = 0; rank < rank_count; rank++) {
        int first = rank * object_count / rank_count;
        int share = (rank + 1) * object_count / rank_count - first;
        CPU_ZERO(&cpus[rank]);
        if (binding != SL_BIND_SHARE)
            add_object(topology, type, first + (share > 1 ? turn % share : 0), &cpus[rank]);
        else
            for (int index = first; index < first + share; index++)
                add_object(topology, type, index, &cpus[rank]);
    }
    return true;
}
