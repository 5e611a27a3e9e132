/* Portions: what a collective's arguments say is to pass from one member to another. */
#ifndef SL_MPI_COLL_PORTION_H
#define SL_MPI_COLL_PORTION_H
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

struct sl_block_visitor {
    void (*visit)(struct sl_block_visitor *visitor, int rank, struct sl_data data, bool is_given);
};

/* Shows what this rank gives to each rank that it can name, itself included, and what it expects of
 * each, but no empty blocks. An operand counts as given to all whose result might depend on it. */
void sl_visit_blocks(const struct sl_operation *operation, struct sl_block_visitor *visitor);

/* Sums those blocks up in two zeroed arrays, by rank in sl_comm_all. */
void sl_find_portions(const struct sl_operation *operation, struct sl_portion *given,
                      struct sl_portion *expected);

#endif
