/* The program's own functions, each paired with the way to call it in this ABI. */
#ifndef SL_ABI_CALLBACKS_H
#define SL_ABI_CALLBACKS_H
#include "abi/handles.h"

typedef void abi_function(void);

static inline sl_status abi_require_function(const char *name, abi_function *function)
{
    return function ? SL_OK : abi_require_pointer(name, NULL);
}

struct sl_user_function abi_user_function(MPI_User_function *function);
struct sl_user_function abi_large_user_function(MPI_User_function_c *function);

#define ABI_USER_FUNCTION(function)          \
    _Generic((function), MPI_User_function * \
             : abi_user_function, default    \
             : abi_large_user_function)(function)

#endif
