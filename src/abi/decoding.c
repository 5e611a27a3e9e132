#include "abi/decoding.h"

#include "mpi/datatype/recipe.h"

static const struct abi_constant combiners[] = ABI_FAMILY(ABI_EACH_COMBINER);

enum array { INTEGERS, ADDRESSES, LARGE_COUNTS, DATATYPES, ARRAYS };

struct envelope {
    sl_count lengths[ARRAYS];
};

static enum array array_for(const struct sl_datatype *type, enum sl_argument_kind kind)
{
    if (type->recipe.is_large && kind >= SL_A_COUNT)
        return LARGE_COUNTS;
    return kind == SL_A_BYTE_OFFSET ? ADDRESSES : INTEGERS;
}

static struct envelope envelope_of(const struct sl_datatype *type)
{
    struct sl_description description = sl_datatype_describe(type);
    struct envelope envelope = {.lengths[DATATYPES] = description.type_count};
    for (int i = 0; i < description.argument_count; i++)
        envelope.lengths[array_for(type, description.arguments[i].kind)] +=
            description.arguments[i].count;
    return envelope;
}

static sl_status require_small(const struct sl_datatype *type)
{
    if (type->recipe.is_large || envelope_of(type).lengths[INTEGERS] > INT32_MAX)
        return ABI_REFUSE(SL_ERR_TYPE,
                          "datatype is %s with large counts, so only the _c form can decode it",
                          type->name);
    return SL_OK;
}

sl_status abi_type_get_envelope_c(const struct sl_datatype *type, MPI_Count *integers,
                                  MPI_Count *addresses, MPI_Count *large_counts, MPI_Count *types,
                                  int *combiner)
{
    struct envelope envelope = envelope_of(type);
    *integers = envelope.lengths[INTEGERS];
    *addresses = envelope.lengths[ADDRESSES];
    *large_counts = envelope.lengths[LARGE_COUNTS];
    *types = envelope.lengths[DATATYPES];
    *combiner = abi_constant_out(combiners, (int)type->recipe.combiner);
    return SL_OK;
}

sl_status abi_type_get_envelope(const struct sl_datatype *type, int *integers, int *addresses,
                                int *types, int *combiner)
{
    sl_status failure = require_small(type);
    if (failure)
        return failure;
    struct envelope envelope = envelope_of(type);
    *integers = (int)envelope.lengths[INTEGERS];
    *addresses = (int)envelope.lengths[ADDRESSES];
    *types = (int)envelope.lengths[DATATYPES];
    *combiner = abi_constant_out(combiners, (int)type->recipe.combiner);
    return SL_OK;
}

static sl_status require_room(const struct sl_datatype *type, struct envelope room,
                              const void *const arrays[ARRAYS])
{
    static const char *const names[] = {"integers", "addresses", "large_counts", "datatypes"};
    if (type->recipe.combiner == SL_COMBINER_NAMED)
        return ABI_REFUSE(SL_ERR_TYPE, "datatype is %s, which no constructor made", type->name);
    struct envelope needed = envelope_of(type);
    for (int i = 0; i < ARRAYS; i++) {
        if (room.lengths[i] < needed.lengths[i])
            return ABI_REFUSE(SL_ERR_ARG, "max_%s is %" PRId64 ", but the datatype has %" PRId64,
                              names[i], room.lengths[i], needed.lengths[i]);
        if (needed.lengths[i] > 0 && !arrays[i])
            return ABI_REFUSE(SL_ERR_ARG, "array_of_%s is NULL", names[i]);
    }
    return SL_OK;
}

static int integer_out(enum sl_argument_kind kind, int value)
{
    if (kind == SL_AN_ORDER)
        return value == SL_ORDER_C ? MPI_ORDER_C : MPI_ORDER_FORTRAN;
    if (kind == SL_A_DISTRIBUTION)
        return abi_constant_out(abi_distribution_constants, value);
    if (kind == SL_A_DISTRIBUTION_ARGUMENT && value == SL_DISTRIBUTE_DFLT_DARG)
        return MPI_DISTRIBUTE_DFLT_DARG;
    return value;
}

sl_status abi_type_get_contents_c(const struct sl_datatype *type, sl_count max_integers,
                                  sl_count max_addresses, sl_count max_large_counts,
                                  sl_count max_types, int *integers, MPI_Aint *addresses,
                                  MPI_Count *large_counts, MPI_Datatype *types)
{
    struct envelope room = {{max_integers, max_addresses, max_large_counts, max_types}};
    sl_status failure =
        require_room(type, room, (const void *[]){integers, addresses, large_counts, types});
    if (failure)
        return failure;

    struct sl_description description = sl_datatype_describe(type);
    for (int a = 0; a < description.argument_count; a++) {
        struct sl_argument argument = description.arguments[a];
        enum array array = array_for(type, argument.kind);
        for (sl_count i = 0; i < argument.count; i++) {
            if (array == INTEGERS)
                *integers++ = integer_out(argument.kind, (int)argument.values[i]);
            else if (array == ADDRESSES)
                *addresses++ = argument.values[i];
            else
                *large_counts++ = argument.values[i];
        }
    }
    for (sl_count i = 0; i < description.type_count; i++) {
        struct sl_datatype *older = sl_datatype_hand_out(description.types[i]);
        types[i] = abi_datatype_out(older);
    }
    return SL_OK;
}

sl_status abi_type_get_contents(const struct sl_datatype *type, int max_integers, int max_addresses,
                                int max_types, int *integers, MPI_Aint *addresses,
                                MPI_Datatype *types)
{
    sl_status failure = require_small(type);
    return failure ? failure
                   : abi_type_get_contents_c(type, max_integers, max_addresses, 0, max_types,
                                             integers, addresses, NULL, types);
}
