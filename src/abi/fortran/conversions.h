/* All that libmpifort's generated entry points call.
 *
 * The library is C, written to gfortran's conventions: every argument is an address, an absent one
 * is NULL, and the lengths of strings follow the rest. */
#ifndef SL_ABI_FORTRAN_CONVERSIONS_H
#define SL_ABI_FORTRAN_CONVERSIONS_H
#include "abi/fortran/arrays.h"
#include "abi/fortran/callbacks.h"
#include "abi/fortran/export.h"
#include "abi/fortran/sentinels.h"
#include "abi/fortran/spawn.h"
#include "abi/fortran/text.h"
#include "abi/fortran/values.h"

#include <mpi-ext.h>
#include <stdlib.h>

#endif
