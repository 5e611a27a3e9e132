/* MPI_Type_get_envelope and MPI_Type_get_contents, which deal a constructor's arguments into arrays
 * by their C types. Their large-count forms have more parameters, not only wider ones. */
#ifndef SL_ABI_DECODING_H
#define SL_ABI_DECODING_H
#include "abi/handles.h"

/* Notes which form of its constructor made a type, for that decides what it decodes to. */
static inline MPI_Datatype abi_constructed_type_out(struct sl_datatype *type, bool is_large)
{
    if (type)
        type->recipe.is_large = is_large;
    return abi_datatype_out(type);
}

/* These two refuse a type that a large-count constructor made. */
sl_status abi_type_get_envelope(const struct sl_datatype *type, int *integers, int *addresses,
                                int *types, int *combiner);
sl_status abi_type_get_contents(const struct sl_datatype *type, int max_integers, int max_addresses,
                                int max_types, int *integers, MPI_Aint *addresses,
                                MPI_Datatype *types);

sl_status abi_type_get_envelope_c(const struct sl_datatype *type, MPI_Count *integers,
                                  MPI_Count *addresses, MPI_Count *large_counts, MPI_Count *types,
                                  int *combiner);
sl_status abi_type_get_contents_c(const struct sl_datatype *type, sl_count max_integers,
                                  sl_count max_addresses, sl_count max_large_counts,
                                  sl_count max_types, int *integers, MPI_Aint *addresses,
                                  MPI_Count *large_counts, MPI_Datatype *types);

#endif
