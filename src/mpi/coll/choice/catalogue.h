/* The collectives, the algorithms that each has, and their names. Users' settings and tuning tables
 * hold the names, so none is ever dropped. */
#ifndef SL_MPI_COLL_CHOICE_CATALOGUE_H
#define SL_MPI_COLL_CHOICE_CATALOGUE_H
#include "mpi/coll/call.h"

enum sl_method {
    SL_NO_METHOD,
    SL_DIRECT, /* No schedule, but mpi/direct. */
    SL_FLAT,
    SL_BINOMIAL,
    SL_KNOMIAL,
    SL_PIPELINE,
    SL_RING,
    SL_DOUBLING,
    SL_HALVING,
    SL_SCATTER_ALLGATHER,
    SL_BRUCK,
    SL_PAIRWISE,
    SL_DISSEMINATION,
    SL_NODE_AWARE,
    SL_MULTICAST,
    SL_METHOD_COUNT
};

/* Each ends with NULL. */
extern const char *const sl_collective_names[SL_COLLECTIVE_COUNT + 1];
extern const char *const sl_method_names[SL_METHOD_COUNT + 1];

/* NULL for SL_DIRECT, and where the collective has no such method. */
extern sl_algorithm *const sl_algorithms[SL_COLLECTIVE_COUNT][SL_METHOD_COUNT];

bool sl_collective_has(enum sl_collective collective, enum sl_method method);

/* Whether the method's schedule is right for this call. `op` is NULL unless it reduces. */
bool sl_method_suits(enum sl_method method, const struct sl_call *call, const struct sl_op *op);

/* Whether a reduction by this method combines the ranks' operands in the one order that
 * SLUICE_REPRODUCIBLE allows. */
bool sl_method_is_reproducible(enum sl_collective collective, enum sl_method method);

/* Each fails with SL_ERR_ARG, and suggests what may have been meant. */
sl_status sl_find_collective(const char *name, enum sl_collective *collective);
sl_status sl_find_method(enum sl_collective collective, const char *name, enum sl_method *method);

/* The method that a user has asked for, or SL_NO_METHOD, for each collective. */
struct sl_forced {
    uint8_t method[SL_COLLECTIVE_COUNT];
};

/* Changes those that a list such as "bcast=pipeline,allreduce=ring" names. A method alone is for
 * every collective that has it, and "auto" forces none. On failure nothing has changed. */
sl_status sl_force(struct sl_forced *forced, const char *list);

#endif
