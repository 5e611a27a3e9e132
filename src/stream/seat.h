/* Where the agent sits: on a free core that shares a cache with its rank, where there is one. */
#ifndef SL_STREAM_SEAT_H
#define SL_STREAM_SEAT_H
#include "stream/offload.h"

/* The CPUs of a host, as one rank sees them. */
struct sl_cpus {
    cpu_set_t own;     /* The rank's binding. */
    cpu_set_t taken;   /* The bindings of all the host's ranks. */
    cpu_set_t allowed; /* Those, and whatever else the launcher may use. */
    int rank_count;
};

struct sl_seat {
    cpu_set_t cpus;
    bool is_spare; /* The agent takes no time from a rank there. */
};

/* As of the calling thread, once the transport runs. */
void sl_cpus_survey(struct sl_cpus *cpus);

/* Fails, naming the conflict, if the layout's place cannot be had; SL_PLACE_AUTO always can. It
 * reads the topology only if some CPU is free. */
sl_status sl_seat_choose(const struct sl_offload *layout, const struct sl_cpus *cpus,
                         struct sl_seat *seat);

#endif
