/* How a type was made: for programs that decode types, and to make one again with other sizes. */
#ifndef SL_MPI_DATATYPE_RECIPE_H
#define SL_MPI_DATATYPE_RECIPE_H
#include "mpi/datatype/datatype.h"

/* What a constructor's argument is. Those from SL_A_COUNT on are MPI_Count in a large-count one. */
enum sl_argument_kind {
    SL_AN_INT,
    SL_AN_ORDER,
    SL_A_DISTRIBUTION,
    SL_A_DISTRIBUTION_ARGUMENT,
    SL_A_COUNT,
    SL_A_BYTE_OFFSET
};

struct sl_argument {
    enum sl_argument_kind kind;
    sl_count count;
    const sl_count *values;
};

/* The arguments of a type's constructor, in their order. It points into the type. */
struct sl_description {
    struct sl_argument arguments[8];
    int argument_count;
    struct sl_datatype *const *types;
    sl_count type_count;
};

struct sl_description sl_datatype_describe(const struct sl_datatype *type);

/* Gives the bytes that a predefined type takes in some other representation. */
typedef sl_status sl_size_function(struct sl_datatype *basic, void *argument, sl_count *bytes);

/* Makes the committed type that the same calls would have made, were each predefined type that many
 * unaligned bytes. It has the same basic elements, and displacements and bounds that were given in
 * bytes stay as they are. */
sl_status sl_datatype_rescale(struct sl_datatype *type, sl_size_function *size_of, void *argument,
                              struct sl_datatype **made);

#endif
