/* The program's own error handlers. */
#ifndef SL_ABI_ERRHANDLERS_H
#define SL_ABI_ERRHANDLERS_H
#include "abi/callbacks.h"

/* `function` has the type that the standard gives to the handlers of that kind of object. */
struct sl_error_callback abi_error_callback(enum sl_object_kind kind, abi_function *function);

#endif
