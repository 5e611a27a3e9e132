/* Error handlers, and the choice of the one that gets a failure. The caller owns the engine. */
#ifndef SL_MPI_ERROR_ERRHANDLER_H
#define SL_MPI_ERROR_ERRHANDLER_H
#include "base/table.h"
#include "mpi/error/codes.h"

/* A user's function, and the ABI's way to call it: `invoke` makes the handle of `object`, which is
 * NULL for the null handle. */
struct sl_error_callback {
    void (*invoke)(void (*function)(void), const struct sl_object *object, int *code);
    void (*function)(void);
    enum sl_object_kind kind;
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
#define SL_ERRORS_RETURN (&sl_predefined_errhandlers[SL_ERRORS_RETURN_INDEX])

extern struct sl_table sl_errhandlers;

/* Refuses a user's handler that was made for another kind of object. */
sl_status sl_errhandler_check(const struct sl_errhandler *handler, enum sl_object_kind kind);

/* Where an object's failures go: part of every communicator, window, file and session. */
struct sl_errors {
    struct sl_errhandler *handler;
    const struct sl_object *owner;
    enum sl_object_kind kind;
};

/* MPI_FILE_NULL's. A new file starts with its handler. */
extern struct sl_errors sl_null_file_errors;

/* The part holds a reference to its handler until it is closed. */
void sl_errors_open(struct sl_errors *errors, enum sl_object_kind kind,
                    const struct sl_object *owner, struct sl_errhandler *handler);
void sl_errors_close(struct sl_errors *errors);

/* For a call that is certain to fail: says whose handler gets the failure. The first in a call
 * wins, and the binding comes last, with the object among the call's arguments. The object may be
 * freed afterwards. */
SL_COLD void sl_blame_errors(const struct sl_errors *errors);

/* The same for a communicator, which is kept alive for its handler, or for what it `acts_for`. */
SL_COLD void sl_blame(struct sl_comm *comm);

/* Hands a failed call's code to the handler of the blamed object. With none, MPI_COMM_SELF's gets
 * it if the program has set one, and otherwise MPI_COMM_WORLD's. While the library is not running,
 * only a session's failure is not fatal. A user's function runs without the engine, so it may throw
 * or jump. `message` is what a fatal handler prints. Returns the code as the handler has left it.
 */
int sl_raise(int code, const char *message);

/* MPI's calls, each for all four kinds of object. */
sl_status sl_create_errhandler(struct sl_error_callback callback, struct sl_errhandler **handler);
sl_status sl_set_errhandler(struct sl_errors *errors, struct sl_errhandler *handler);
sl_status sl_get_errhandler(const struct sl_errors *errors, struct sl_errhandler **handler);
sl_status sl_call_errhandler(const struct sl_errors *errors, struct sl_error_code code);
sl_status sl_errhandler_free(struct sl_errhandler **handler);

#endif
