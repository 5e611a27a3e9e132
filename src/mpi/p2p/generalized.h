/* Generalized requests: operations that the program does itself, and awaits as it does MPI's. */
#ifndef SL_MPI_P2P_GENERALIZED_H
#define SL_MPI_P2P_GENERALIZED_H
#include "mpi/types.h"

/* A user's function, and the ABI's way to call it. Only a query takes `outcome`, and only a cancel
 * takes `is_complete`. The function runs without the engine, so it may wait for other threads. */
struct sl_request_callback {
    sl_status (*invoke)(void (*function)(void), void *extra_state, struct sl_outcome *outcome,
                        bool is_complete);
    void (*function)(void);
};

sl_status sl_grequest_start(struct sl_request_callback query, struct sl_request_callback release,
                            struct sl_request_callback cancel, void *extra_state,
                            struct sl_request **request);

/* If the program has freed the request, this runs its `release` and returns what that does. */
sl_status sl_grequest_complete(struct sl_request *request);

#endif
