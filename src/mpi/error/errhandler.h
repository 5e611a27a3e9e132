/* Error handlers, and the part of an object that holds one. The caller owns the engine. */
#ifndef SL_MPI_ERROR_ERRHANDLER_H
#define SL_MPI_ERROR_ERRHANDLER_H
#include "base/table.h"
#include "mpi/types.h"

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

/* Returns the handler, with one more reference. */
struct sl_errhandler *sl_errhandler_share(struct sl_errhandler *handler);
void sl_errhandler_release(struct sl_errhandler *handler);

/* Refuses a user's handler that was made for another kind of object. */
sl_status sl_errhandler_check(const struct sl_errhandler *handler, enum sl_object_kind kind);

/* Where an object's failures go: part of every communicator, window, file and session. */
struct sl_errors {
    struct sl_errhandler *handler;
    const struct sl_object *owner;
    enum sl_object_kind kind;
    bool was_set; /* By the program, rather than inherited. */
};

/* MPI_FILE_NULL's. A new file starts with its handler. */
extern struct sl_errors sl_null_file_errors;

/* The part holds a reference to its handler until it is closed. */
void sl_errors_open(struct sl_errors *errors, enum sl_object_kind kind,
                    const struct sl_object *owner, struct sl_errhandler *handler);
void sl_errors_close(struct sl_errors *errors);

/* MPI's calls, each for all four kinds of object. */
sl_status sl_create_errhandler(struct sl_error_callback callback, struct sl_errhandler **handler);
sl_status sl_set_errhandler(struct sl_errors *errors, struct sl_errhandler *handler);
sl_status sl_get_errhandler(const struct sl_errors *errors, struct sl_errhandler **handler);
sl_status sl_errhandler_free(struct sl_errhandler **handler);

#endif
