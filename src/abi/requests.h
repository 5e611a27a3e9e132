/* The functions of a generalized request, each paired with the way to call it in this ABI. */
#ifndef SL_ABI_REQUESTS_H
#define SL_ABI_REQUESTS_H
#include "abi/callbacks.h"
#include "mpi/p2p/generalized.h"

struct sl_request_callback abi_query_callback(MPI_Grequest_query_function *function);
struct sl_request_callback abi_free_callback(MPI_Grequest_free_function *function);
struct sl_request_callback abi_cancel_callback(MPI_Grequest_cancel_function *function);

#endif
