/* A procedure has many names, of which some are also macros of mpi.h. */
#ifndef SL_ABI_FORTRAN_EXPORT_H
#define SL_ABI_FORTRAN_EXPORT_H
#include "base/compiler.h"

/* Exports a function of this file under that symbol. */
#define FORTRAN_EXPORT(function, symbol)                               \
    SL_EXPORT extern __typeof__(function) as_##symbol __asm__(#symbol) \
        __attribute__((weak, alias(#function)))

#endif
