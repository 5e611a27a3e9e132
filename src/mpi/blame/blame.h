/* Choosing the error handler that gets a failure, and running it. The caller owns the engine. */
#ifndef SL_MPI_BLAME_H
#define SL_MPI_BLAME_H
#include "mpi/error/codes.h"
#include "mpi/error/errhandler.h"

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

/* MPI's call, for all four kinds of object. */
sl_status sl_call_errhandler(const struct sl_errors *errors, struct sl_error_code code);

#endif
