/* The ranks that share this host, numbered from 0 in the order of their ranks in the job. */
#ifndef SL_TRANSPORT_HOST_H
#define SL_TRANSPORT_HOST_H
#include <stdbool.h>

enum { SL_NOT_SHARED = -1 };

struct sl_host {
    int rank, size;
    int *peer_of; /* For each rank of the host. */
    int *rank_of; /* For each peer: SL_NOT_SHARED unless shared memory carries its messages. */
    bool is_crowded;
};

extern struct sl_host sl_host;

#endif
