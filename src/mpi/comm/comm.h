/* Communicators. */
#ifndef SL_MPI_COMM_H
#define SL_MPI_COMM_H
#include "mpi/comm/group.h"

struct sl_comm {
    struct sl_object object;
    int rank, size;
    /* Even, and never used twice. Collectives send on context + 1. */
    uint64_t context;
    struct sl_group *group;
    struct sl_errhandler *errhandler;
    uint64_t collective_count; /* Collectives begun, the same on every member. */
    struct sl_board *board;    /* For direct collectives; NULL until the members agree on one. */
};

enum { SL_COMM_WORLD_INDEX, SL_COMM_SELF_INDEX, SL_PREDEFINED_COMMS };
extern struct sl_comm sl_predefined_comms[SL_PREDEFINED_COMMS];
#define SL_COMM_WORLD (&sl_predefined_comms[SL_COMM_WORLD_INDEX])
#define SL_COMM_SELF (&sl_predefined_comms[SL_COMM_SELF_INDEX])

extern struct sl_table sl_comms;

/* Sets up the predefined communicators. Peer numbers are the ranks of the world. */
void sl_comms_start(int world_rank, int world_size);

void sl_comm_destroy(struct sl_comm *comm);

static inline void sl_comm_retain(struct sl_comm *comm)
{
    sl_object_retain(&comm->object);
}

static inline void sl_comm_release(struct sl_comm *comm)
{
    if (sl_object_release(&comm->object))
        sl_comm_destroy(comm);
}

#endif
