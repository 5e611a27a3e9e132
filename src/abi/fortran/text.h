/* Fortran's strings, which have a length, are padded with blanks, and have no NUL. */
#ifndef SL_ABI_FORTRAN_TEXT_H
#define SL_ABI_FORTRAN_TEXT_H
#include "base/compiler.h"

#include <mpi.h>

/* Holds any string that a C function returns. */
enum { FORTRAN_TEXT_ROOM = MPI_MAX_LIBRARY_VERSION_STRING };

/* Copies for C, to be freed. The first drops the blanks at both ends; a name keeps those at its
 * start. */
char *fortran_text(const char *text, size_t length);
char *fortran_name(const char *text, size_t length);

/* Stores as much as fits, and pads it. */
void fortran_text_out(const char *from, char *to, size_t length);

/* How many characters C may be asked for, when the program asks for `wanted`. */
static inline int fortran_room(int wanted)
{
    return SL_MIN(wanted, FORTRAN_TEXT_ROOM - 1);
}

#endif
