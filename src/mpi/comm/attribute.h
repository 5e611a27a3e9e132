/* The attributes that MPI predefines for communicators: every one has them, with the same values.
 */
#ifndef SL_MPI_COMM_ATTRIBUTE_H
#define SL_MPI_COMM_ATTRIBUTE_H
#include "mpi/attribute/attribute.h"

/* Returns false if the attribute is not set. For HOST and IO the value is a rank in our own
 * numbering. LASTUSEDCODE is the ABI's to tell. */
bool sl_comm_predefined_attribute(enum sl_attribute key, int *value);

#endif
