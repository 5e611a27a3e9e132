/* Handles. In both ABIs a handle is 32 bits, the same in C and in Fortran.
 *
 * A predefined object has the bits that its ABI gives it. Any other has its kind's `base` plus its
 * index. The bases are those of MPICH's own objects, which no constant of either ABI falls among.
 * Any bits are safe to look up. */
#ifndef SL_ABI_HANDLES_H
#define SL_ABI_HANDLES_H
#include "abi/values.h"
#include "constants.h"
#include "mpi/error/errhandler.h"
#include "mpi/info/info.h"
#include "mpi/op/op.h"
#include "mpi/p2p/p2p.h"

#define ABI_BITS(handle) ((uint32_t)(uintptr_t)(handle))
#define ABI_HANDLE(type, bits) ((type)(intptr_t)(int32_t)(bits))

/* MPI_Comm_toint, MPI_Comm_fromint and their kin. */
static inline intptr_t abi_handle_bits(intptr_t handle)
{
    return (int32_t)handle;
}

struct abi_kind {
    struct sl_table *table;
    uint32_t base;
    uint32_t null;
    /* NULL if no constant names an object: predefined ones then have handles like the others. */
    const struct abi_constant *constants;
    sl_status class;
    const char *noun, *null_name;
};

extern const struct abi_constant abi_comm_constants[], abi_datatype_constants[],
    abi_errhandler_constants[], abi_group_constants[], abi_info_constants[],
    abi_message_constants[], abi_op_constants[];

#define ABI_KIND(its_table, its_base, its_null, its_constants, its_class, its_noun)             \
    {                                                                                           \
        &(its_table), (its_base), ABI_BITS(its_null), (its_constants), (its_class), (its_noun), \
            #its_null                                                                           \
    }

#define ABI_FILE_BASE 0x90000000
#define ABI_WIN_BASE 0xa0000000
#define ABI_SESSION_BASE 0xb8000000

/* Defined here, so that the lookups below see constants. */
static const struct abi_kind abi_comm_kind = ABI_KIND(
    sl_comms, 0x84000000, MPI_COMM_NULL, abi_comm_constants, SL_ERR_COMM, "a communicator");
static const struct abi_kind abi_group_kind =
    ABI_KIND(sl_groups, 0x88000000, MPI_GROUP_NULL, abi_group_constants, SL_ERR_GROUP, "a group");
static const struct abi_kind abi_datatype_kind = ABI_KIND(
    sl_datatypes, 0x8c000000, MPI_DATATYPE_NULL, abi_datatype_constants, SL_ERR_TYPE, "a datatype");
static const struct abi_kind abi_errhandler_kind =
    ABI_KIND(sl_errhandlers, 0x94000000, MPI_ERRHANDLER_NULL, abi_errhandler_constants,
             SL_ERR_ERRHANDLER, "an error handler");
static const struct abi_kind abi_info_kind = ABI_KIND(
    sl_infos, 0x9c000000, MPI_INFO_NULL, abi_info_constants, SL_ERR_INFO, "an info object");
static const struct abi_kind abi_op_kind =
    ABI_KIND(sl_ops, 0x98000000, MPI_OP_NULL, abi_op_constants, SL_ERR_OP, "an operation");
static const struct abi_kind abi_request_kind =
    ABI_KIND(sl_requests, 0xac000000, MPI_REQUEST_NULL, NULL, SL_ERR_REQUEST, "a request");
static const struct abi_kind abi_message_kind = ABI_KIND(
    sl_messages, 0xec000000, MPI_MESSAGE_NULL, abi_message_constants, SL_ERR_REQUEST, "a message");

/* The live object that has these bits, or NULL. */
ABI_INLINE void *abi_find(const struct abi_kind *kind, uint32_t bits)
{
    uint32_t index = bits - kind->base;
    if (kind->constants && SL_UNLIKELY(index - SL_TABLE_CHUNK >= kind->table->made_count))
        index = (uint32_t)abi_constant_in(kind->constants, (int)bits);
    return sl_table_find(kind->table, index);
}

ABI_INLINE uint32_t abi_handle_out(const struct abi_kind *kind, const void *pointer)
{
    const struct sl_object *object = pointer;
    if (SL_UNLIKELY(!object))
        return kind->null;
    if (kind->constants && sl_object_is_predefined(object))
        return (uint32_t)abi_constant_out(kind->constants, (int)object->index);
    return kind->base + object->index;
}

SL_COLD void abi_explain_handle(const struct abi_kind *kind, const char *name, uint32_t bits);

ABI_INLINE sl_status abi_require_found(const struct abi_kind *kind, const char *name, uint32_t bits,
                                       const void *object)
{
    if (SL_LIKELY(object))
        return SL_OK;
    abi_explain_handle(kind, name, bits);
    return kind->class;
}

ABI_INLINE sl_status abi_comm_in(const char *name, MPI_Comm comm, struct sl_comm **ours)
{
    *ours = SL_COMM_WORLD;
    if (SL_LIKELY(comm == MPI_COMM_WORLD))
        return SL_OK;
    *ours = abi_find(&abi_comm_kind, ABI_BITS(comm));
    return abi_require_found(&abi_comm_kind, name, ABI_BITS(comm), *ours);
}

/* The predefined datatypes and operations, by the low bits of their handles. abi_find has the few
 * whose slot another one holds. */
struct abi_slot {
    uint32_t bits;
    void *object;
};
enum { ABI_DATATYPE_SLOTS = 256, ABI_OP_SLOTS = 64 };
extern const struct abi_slot abi_datatype_slots[ABI_DATATYPE_SLOTS], abi_op_slots[ABI_OP_SLOTS];

ABI_INLINE sl_status abi_committed_datatype_in(const char *name, MPI_Datatype type,
                                               struct sl_datatype **ours)
{
    uint32_t bits = ABI_BITS(type);
    const struct abi_slot *slot = &abi_datatype_slots[bits % ABI_DATATYPE_SLOTS];
    *ours = slot->object;
    if (SL_LIKELY(slot->bits == bits))
        return SL_OK;

    *ours = abi_find(&abi_datatype_kind, bits);
    if (*ours && SL_UNLIKELY(!(*ours)->committed))
        return ABI_REFUSE(SL_ERR_TYPE, "%s is %#x, %s that is not committed", name, bits,
                          (*ours)->name);
    return abi_require_found(&abi_datatype_kind, name, bits, *ours);
}

static inline MPI_Datatype abi_datatype_out(const struct sl_datatype *type)
{
    return ABI_HANDLE(MPI_Datatype, abi_handle_out(&abi_datatype_kind, type));
}

/* The type of `count` elements. Programs written for MPICH give none for an empty message. */
ABI_INLINE sl_status abi_type_of_in(const char *name, MPI_Datatype type, sl_count count,
                                    struct sl_datatype **ours)
{
    if (SL_UNLIKELY(type == MPI_DATATYPE_NULL) && count == 0) {
        *ours = SL_BYTE;
        return SL_OK;
    }
    return abi_committed_datatype_in(name, type, ours);
}

ABI_INLINE sl_status abi_op_in(const char *name, MPI_Op op, struct sl_op **ours)
{
    const struct abi_slot *slot = &abi_op_slots[ABI_BITS(op) % ABI_OP_SLOTS];
    *ours = slot->object;
    if (SL_LIKELY(slot->bits == ABI_BITS(op)))
        return SL_OK;
    *ours = abi_find(&abi_op_kind, ABI_BITS(op));
    return abi_require_found(&abi_op_kind, name, ABI_BITS(op), *ours);
}

ABI_INLINE sl_status abi_request_in(const char *name, MPI_Request request, struct sl_request **ours)
{
    *ours = abi_find(&abi_request_kind, ABI_BITS(request));
    return abi_require_found(&abi_request_kind, name, ABI_BITS(request), *ours);
}

ABI_INLINE sl_status abi_nullable_request_in(const char *name, MPI_Request request,
                                             struct sl_request **ours)
{
    *ours = NULL;
    return request == MPI_REQUEST_NULL ? SL_OK : abi_request_in(name, request, ours);
}

sl_status abi_datatype_in(const char *name, MPI_Datatype type, struct sl_datatype **ours);
sl_status abi_errhandler_in(const char *name, MPI_Errhandler handler, struct sl_errhandler **ours);
sl_status abi_group_in(const char *name, MPI_Group group, struct sl_group **ours);
sl_status abi_message_in(const char *name, MPI_Message message, struct sl_message **ours);

sl_status abi_info_in(const char *name, MPI_Info info, struct sl_info **ours);

/* MPI_INFO_NULL gives NULL. */
sl_status abi_nullable_info_in(const char *name, MPI_Info info, struct sl_info **ours);

#endif
