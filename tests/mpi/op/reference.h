/* What each predefined operation does to one element of each predefined type, said plainly. */
#ifndef TESTS_MPI_OP_REFERENCE_H
#define TESTS_MPI_OP_REFERENCE_H
#include "mpi/datatype/datatype.h"
#include "mpi/op/op.h"

/* Whether the standard, or MPICH, lets a reduction apply the operation to the type. */
bool reference_allows(enum sl_predefined_op op, enum sl_predefined_type type);

/* Writes a random element, often one that ties, is zero, or is at the end of its range. */
void random_element(uint64_t *seed, enum sl_predefined_type type, char *element);

/* Writes nothing but the bytes that hold the result. */
void reference_apply(enum sl_predefined_op op, enum sl_predefined_type type, const char *left,
                     const char *right, char *out);

#endif
