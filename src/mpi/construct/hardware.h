/* Where on its host this process may run. hwloc is opened by the first call that needs it. */
#ifndef SL_MPI_CONSTRUCT_HARDWARE_H
#define SL_MPI_CONSTRUCT_HARDWARE_H
#include "mpi/info/info.h"

/* Where two of these cut a host alike, the earlier is the better name for the cut. */
enum sl_hardware_resource {
    SL_MACHINE,
    SL_PACKAGE,
    SL_NUMA_NODE,
    SL_DIE,
    SL_CORE,
    SL_L3_CACHE,
    SL_L2_CACHE,
    SL_L1_CACHE,
    SL_HARDWARE_THREAD,
    SL_RESOURCE_COUNT
};

/* As in "hwloc://NUMANode". */
const char *sl_resource_name(enum sl_hardware_resource resource);

/* Reads such a name, or a common synonym, in any case and with or without "hwloc://". */
bool sl_parse_resource(const char *text, enum sl_hardware_resource *resource);

enum { SL_NO_INSTANCE = -1 };

/* Every process of a host counts and numbers its resources alike. */
struct sl_location {
    int counts[SL_RESOURCE_COUNT];
    /* The one that holds all the CPUs to which the calling thread is bound, or SL_NO_INSTANCE. */
    int instances[SL_RESOURCE_COUNT];
};

sl_status sl_locate(struct sl_location *location);

/* Has a key for each resource that the host has: true if this process keeps within one. */
sl_status sl_get_hw_resource_info(struct sl_info **info);

#endif
