/* Portions: what a collective's arguments say is to pass from one member to another. */
#ifndef SL_MPI_CHECK_PORTION_H
#define SL_MPI_CHECK_PORTION_H
#include "mpi/coll/operation.h"

struct sl_portion {
    sl_count bytes;
    uint64_t digest; /* Of the sequence of basic types, and so the same for any layout of them. */
    uint64_t basic;  /* As in struct sl_datatype. */
};

/* Bytes and packed data stand for any type. */
static inline bool sl_portion_is_untyped(struct sl_portion portion)
{
    return portion.basic == SL_TYPE_BYTE || portion.basic == SL_TYPE_PACKED;
}

/* Fills two zeroed arrays, by rank in sl_comm_all, with what this rank gives to each member and
 * what it expects of each. An operand counts as given to all whose result depends on it, or might.
 */
void sl_find_portions(const struct sl_operation *operation, struct sl_portion *given,
                      struct sl_portion *expected);

#endif
