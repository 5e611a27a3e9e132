/* Failures, as the program sees them.
 *
 * An error code is its class's number in the low bits and, above them, a ticket that tells one
 * failure's message from another's. The classes and codes that a program adds follow
 * MPI_ERR_LASTCODE. */
#ifndef SL_ABI_ERRORS_H
#define SL_ABI_ERRORS_H
#include "mpi/error/added.h"

#include <mpi.h>

/* As sl_fail, but the compiler sees that the result is a failure, and so saves no register for a
 * way back from it. */
#define ABI_REFUSE(class, ...) (sl_fail((class), __VA_ARGS__), (class))

/* A code that carries this thread's failure text, and one that carries none. A callback's own code
 * is given as it is. The caller owns the engine. */
int abi_new_error_code(const char *call, sl_status failure);
int abi_bare_error_code(sl_status status);

/* A class that sl_status lacks counts as SL_ERR_OTHER. The caller of these owns the engine. */
struct sl_error_code abi_error_code_in(int number);
int abi_added_error_out(const struct sl_added_error *added);
int abi_last_used_code(void);

/* What a user's callback returned, as a status. The call that it fails returns that very code. The
 * status is not one of the named ones, so it is good only for passing on. */
sl_status abi_callback_status(const char *callback, int code);

/* Each names to sl_blame_errors the object that has these bits, if there is one. The last ignores
 * them. An error handler stands for the object that the call would have made with it. */
typedef void abi_blame(uint32_t bits);
abi_blame abi_blame_comm, abi_blame_errhandler, abi_blame_null_file;

/* Runs the error handler for a failed call, and gives the code that the call returns. `blame` is
 * NULL if the call has no object with a handler. */
SL_COLD int abi_raise(const char *call, sl_status failure, abi_blame *blame, uint32_t bits);

#endif
