/* The groups, communicators and windows that events refer to.
 *
 * A rank numbers them as it first uses them, with no communication. At the end rank 0 numbers all
 * ranks' by the same means, and each rank's files get a map from its numbers to those. */
#ifndef SL_MPI_TRACE_OBJECTS_H
#define SL_MPI_TRACE_OBJECTS_H
#include "mpi/comm/comm.h"

/* Byte strings, each kept once and numbered in order of arrival. It starts zeroed. */
struct sl_numbering {
    struct sl_numbered {
        uint32_t number;
        size_t bytes;
        const void *data;
        char *name; /* Or NULL. The numbering owns it. */
    } * *each;
    uint32_t count, room;
    void *tree;
};

/* Adds a copy of the data, unless it has one. */
struct sl_numbered *sl_number(struct sl_numbering *numbering, const void *data, size_t bytes);
void sl_numbering_clear(struct sl_numbering *numbering);

/* The data of a communicator. That of a group is its members' ranks in the job, as int. */
struct sl_traced_comm {
    uint64_t context;
    uint32_t groups[2]; /* Their numbers. The second is SL_UNTRACED, but in an intercommunicator. */
    uint64_t is_window; /* It is a window's own, and stands for that too. */
};

extern struct sl_numbering sl_traced_groups, sl_traced_comms;

/* The number of what has members in other jobs, which a trace cannot show. */
#define SL_UNTRACED UINT32_MAX

/* The caller owns the engine. A window's number is that of its communicator. */
uint32_t sl_trace_group(const struct sl_group *group);
uint32_t sl_trace_comm(struct sl_comm *comm);

#endif
