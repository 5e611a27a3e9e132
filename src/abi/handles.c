#include "abi/handles.h"

#include "mpi/info/launch.h"

const struct abi_constant abi_comm_constants[] = ABI_FAMILY(ABI_EACH_COMM);
const struct abi_constant abi_datatype_constants[] = ABI_FAMILY(ABI_EACH_DATATYPE);
const struct abi_constant abi_errhandler_constants[] = ABI_FAMILY(ABI_EACH_ERRHANDLER);
const struct abi_constant abi_group_constants[] = ABI_FAMILY(ABI_EACH_GROUP);
const struct abi_constant abi_info_constants[] = ABI_FAMILY(ABI_EACH_INFO);
const struct abi_constant abi_message_constants[] = ABI_FAMILY(ABI_EACH_MESSAGE);
const struct abi_constant abi_op_constants[] = ABI_FAMILY(ABI_EACH_OP);

/* A slot matches only bits that end in its own number. So an empty one matches nothing, except
 * slot 0, which is given bits that end otherwise. MPICH's pair types, which have the top bit set,
 * end as others do, and are put where they match nothing. */
#define DATATYPE_SLOT(bits, index)    \
    [((bits) + ((bits) >> 31 << 7)) % \
        ABI_DATATYPE_SLOTS] = {(bits), &sl_predefined_datatypes[index]},
#define OP_SLOT(bits, index) [(bits) % ABI_OP_SLOTS] = {(bits), &sl_predefined_ops[index]},

const struct abi_slot abi_datatype_slots[] = {[0] = {.bits = 1}, ABI_EACH_DATATYPE(DATATYPE_SLOT)};
const struct abi_slot abi_op_slots[] = {[0] = {.bits = 1}, ABI_EACH_OP(OP_SLOT)};

void abi_explain_handle(const struct abi_kind *kind, const char *name, uint32_t bits)
{
    if (bits == kind->null)
        sl_fail(kind->class, "%s is %s", name, kind->null_name);
    else if (bits - kind->base - SL_TABLE_CHUNK < kind->table->made_count)
        sl_fail(kind->class, "%s is %#x, %s that has been freed", name, bits, kind->noun);
    else
        sl_fail(kind->class, "%s is %#x, which is not %s", name, bits, kind->noun);
}

sl_status abi_datatype_in(const char *name, MPI_Datatype type, struct sl_datatype **ours)
{
    const struct abi_slot *slot = &abi_datatype_slots[ABI_BITS(type) % ABI_DATATYPE_SLOTS];
    *ours =
        slot->bits == ABI_BITS(type) ? slot->object : abi_find(&abi_datatype_kind, ABI_BITS(type));
    return abi_require_found(&abi_datatype_kind, name, ABI_BITS(type), *ours);
}

sl_status abi_errhandler_in(const char *name, MPI_Errhandler handler, struct sl_errhandler **ours)
{
    *ours = abi_find(&abi_errhandler_kind, ABI_BITS(handler));
    return abi_require_found(&abi_errhandler_kind, name, ABI_BITS(handler), *ours);
}

sl_status abi_group_in(const char *name, MPI_Group group, struct sl_group **ours)
{
    *ours = abi_find(&abi_group_kind, ABI_BITS(group));
    return abi_require_found(&abi_group_kind, name, ABI_BITS(group), *ours);
}

sl_status abi_message_in(const char *name, MPI_Message message, struct sl_message **ours)
{
    *ours = abi_find(&abi_message_kind, ABI_BITS(message));
    return abi_require_found(&abi_message_kind, name, ABI_BITS(message), *ours);
}

sl_status abi_info_in(const char *name, MPI_Info info, struct sl_info **ours)
{
    *ours = abi_find(&abi_info_kind, ABI_BITS(info));
    if (*ours == SL_INFO_ENV)
        sl_info_fill_env();
    return abi_require_found(&abi_info_kind, name, ABI_BITS(info), *ours);
}

sl_status abi_nullable_info_in(const char *name, MPI_Info info, struct sl_info **ours)
{
    *ours = NULL;
    return info == MPI_INFO_NULL ? SL_OK : abi_info_in(name, info, ours);
}
