/* Error handlers, and the choice of the one that gets a failure. The caller owns the engine. */
#ifndef SL_MPI_ERROR_ERRHANDLER_H
#define SL_MPI_ERROR_ERRHANDLER_H
#include "base/table.h"
#include "mpi/error/codes.h"

/* A user's function, and the ABI's way to call it: `invoke` makes the communicator's handle. */
struct sl_error_callback {
    void (*invoke)(void (*function)(void), struct sl_comm *comm, int code);
    void (*function)(void);
};

struct sl_errhandler {
    struct sl_object object;
    struct sl_error_callback user;
};

enum {
    SL_ERRORS_ARE_FATAL_INDEX,
    SL_ERRORS_ABORT_INDEX,
    SL_ERRORS_RETURN_INDEX,
    SL_PREDEFINED_ERRHANDLERS
};
extern struct sl_errhandler sl_predefined_errhandlers[SL_PREDEFINED_ERRHANDLERS];
#define SL_ERRORS_ARE_FATAL (&sl_predefined_errhandlers[SL_ERRORS_ARE_FATAL_INDEX])

extern struct sl_table sl_errhandlers;

static inline void sl_errhandler_retain(struct sl_errhandler *handler)
{
    sl_object_retain(&handler->object);
}

static inline void sl_errhandler_release(struct sl_errhandler *handler)
{
    if (sl_object_release(&handler->object))
        sl_table_delete(&sl_errhandlers, handler);
}

/* For a call that has no communicator argument and is certain to fail: names the communicator
 * whose handler gets the failure, and keeps it alive until then. The first in a call wins. */
SL_COLD void sl_blame(struct sl_comm *comm);

/* Hands a failed call's code to the handler of the blamed communicator, or else of `comm`. With
 * neither, MPI_COMM_SELF's gets it if the program has set one, and otherwise MPI_COMM_WORLD's.
 * Outside MPI_Init and MPI_Finalize a failure is fatal. A user's function runs without the
 * engine, so it may throw or jump. `message` is what a fatal handler prints. */
void sl_raise(struct sl_comm *comm, int code, const char *message);

sl_status sl_comm_create_errhandler(struct sl_error_callback callback,
                                    struct sl_errhandler **handler);
sl_status sl_comm_set_errhandler(struct sl_comm *comm, struct sl_errhandler *handler);
sl_status sl_comm_get_errhandler(struct sl_comm *comm, struct sl_errhandler **handler);
sl_status sl_comm_call_errhandler(struct sl_comm *comm, struct sl_error_code code);
sl_status sl_errhandler_free(struct sl_errhandler **handler);

#endif
