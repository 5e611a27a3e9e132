/* The processes that share a run. Each function must be called by all of them. */
#ifndef SL_SIM_ENGINE_PEERS_H
#define SL_SIM_ENGINE_PEERS_H
#include <stddef.h>
#include <stdint.h>

struct sim_parcel {
    char *bytes;
    size_t size, room;
};

/* Lengthens the parcel, and returns the new bytes. */
void *sim_parcel_extend(struct sim_parcel *parcel, size_t size);

struct sim_peers {
    int rank, count;
    /* Sends out[r] to each other rank r, and extends the empty in[r] by what that one sent. */
    void (*exchange)(const struct sim_peers *peers, const struct sim_parcel *out,
                     struct sim_parcel *in);
    void (*sum)(const struct sim_peers *peers, int64_t *numbers, size_t count);
};

#endif
