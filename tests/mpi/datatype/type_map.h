/* Random datatypes, each with its type map written out entry by entry, as the standard defines it.
 */
#ifndef TESTS_MPI_DATATYPE_TYPE_MAP_H
#define TESTS_MPI_DATATYPE_TYPE_MAP_H
#include "mpi/datatype/type_calls.h"

/* PADDING marks where alignment put the end of an inner type, which the outer one respects. */
enum entry_kind { DATA, LB_MARKER, UB_MARKER, PADDING };

struct entry {
    enum entry_kind kind;
    sl_count displacement;
    int bytes; /* Also its alignment. */
};

struct mapped_type {
    struct sl_datatype *type;
    struct entry *entries;
    int entry_count;
    sl_count size, lb, ub, true_lb, true_ub; /* Worked out from the entries alone. */
};

/* A type nested at most `depth` deep. The types inside it have been freed. */
struct mapped_type random_type(uint64_t *seed, int depth);

void free_mapped_type(struct mapped_type *mapped);

#endif
