/* All that the generated bindings call. This folder is compiled once for each ABI.
 *
 * abi_x_in checks an argument and gives our form of it, abi_require_x only checks, and abi_x_out
 * gives the program its form of a result. `name` is the parameter's, for the message. What lies on
 * a message's path is inline, and its refusals are cold calls that never rejoin that path. */
#ifndef SL_ABI_CONVERSIONS_H
#define SL_ABI_CONVERSIONS_H
#include "abi/arrays.h"
#include "abi/buffers.h"
#include "abi/callbacks.h"
#include "abi/errors.h"
#include "abi/handles.h"
#include "abi/statuses.h"
#include "abi/values.h"
#include "stream/owner.h"

#include <mpi-ext.h>

#endif
