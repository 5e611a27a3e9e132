#include "abi/callbacks.h"

/* A function that counts in an int gets a longer vector in pieces. */
static void invoke_user_function(abi_function *function, const void *in, void *inout,
                                 sl_count count, struct sl_datatype *type)
{
    for (sl_count done = 0; done < count; done += INT32_MAX) {
        MPI_Datatype handle = abi_datatype_out(type);
        int length = (int)SL_MIN(count - done, INT32_MAX);
        sl_count offset = done * type->extent;
        ((MPI_User_function *)function)(sl_displace(in, offset), sl_displace(inout, offset),
                                        &length, &handle);
    }
}

static void invoke_large_user_function(abi_function *function, const void *in, void *inout,
                                       sl_count count, struct sl_datatype *type)
{
    MPI_Datatype handle = abi_datatype_out(type);
    MPI_Count length = count;
    ((MPI_User_function_c *)function)((void *)in, inout, &length, &handle);
}

struct sl_user_function abi_user_function(MPI_User_function *function)
{
    return (struct sl_user_function){invoke_user_function, (abi_function *)function};
}

struct sl_user_function abi_large_user_function(MPI_User_function_c *function)
{
    return (struct sl_user_function){invoke_large_user_function, (abi_function *)function};
}
