/* The name that a program gives to a communicator, a datatype or a window. */
#ifndef SL_MPI_ATTRIBUTE_NAME_H
#define SL_MPI_ATTRIBUTE_NAME_H
#include "mpi/types.h"

enum { SL_OBJECT_NAME_BYTES = 128 };

/* Part of an object, which starts zeroed. */
struct sl_name {
    char *text; /* NULL until it is set. */
};

/* Cuts a name that is too long, and drops the blanks at its end, as the standard says. */
sl_status sl_name_set(struct sl_name *name, const char *text);

/* Writes the name, or `unset` if there is none. `name` is NULL for a null handle. */
sl_status sl_name_get(const struct sl_name *name, const char *unset, char *text, int *length);

void sl_name_free(struct sl_name *name);

#endif
