/* MPI_Pack, MPI_Pack_external and their kin. */
#include "mpi/datatype/external.h"
#include "mpi/datatype/type_calls.h"

#include <inttypes.h>
#include <string.h>

static sl_status count_bytes(sl_count count, const struct sl_datatype *type, sl_count each,
                             sl_count *bytes)
{
    sl_count product;
    if (__builtin_mul_overflow(count, each, &product))
        return sl_fail(SL_ERR_COUNT,
                       "%" PRId64 " elements of %s are more bytes than fit in 64 bits", count,
                       type->name);
    *bytes = product;
    return SL_OK;
}

/* Whether the elements, of `each` bytes when packed, fit from `position` on. */
static sl_status check_room(sl_count count, const struct sl_datatype *type, sl_count each,
                            const void *packed, sl_count packed_bytes, sl_count position)
{
    if (position < 0 || position > packed_bytes)
        return sl_fail(SL_ERR_ARG,
                       "position is %" PRId64 ", outside the packed buffer of %" PRId64 " bytes",
                       position, packed_bytes);
    sl_count bytes;
    if (__builtin_mul_overflow(count, each, &bytes) || bytes > packed_bytes - position)
        return sl_fail(SL_ERR_TRUNCATE,
                       "%" PRId64 " elements of %s, of %" PRId64 " bytes each, overrun the %" PRId64
                       " bytes left in the packed buffer",
                       count, type->name, each, packed_bytes - position);
    if (!packed && bytes > 0)
        return sl_fail(SL_ERR_BUFFER, "the packed buffer is NULL");
    return SL_OK;
}

sl_status sl_pack_size(sl_count count, const struct sl_datatype *type, const struct sl_comm *comm,
                       sl_count *bytes)
{
    (void)comm;
    return count_bytes(count, type, type->size, bytes);
}

sl_status sl_pack(const void *buffer, sl_count count, const struct sl_datatype *type, void *packed,
                  sl_count packed_bytes, sl_count *position, const struct sl_comm *comm)
{
    (void)comm;
    sl_status status = check_room(count, type, type->size, packed, packed_bytes, *position);
    if (status != SL_OK)
        return status;
    sl_datatype_pack(type, buffer, 0, sl_displace(packed, *position), count * type->size);
    *position += count * type->size;
    return SL_OK;
}

sl_status sl_unpack(const void *packed, sl_count packed_bytes, sl_count *position, void *buffer,
                    sl_count count, const struct sl_datatype *type, const struct sl_comm *comm)
{
    (void)comm;
    sl_status status = check_room(count, type, type->size, packed, packed_bytes, *position);
    if (status != SL_OK)
        return status;
    sl_datatype_unpack(type, buffer, 0, sl_displace(packed, *position), count * type->size);
    *position += count * type->size;
    return SL_OK;
}

static sl_status check_representation(const char *name)
{
    if (strcmp(name, "external32") == 0)
        return SL_OK;
    return sl_fail(SL_ERR_UNSUPPORTED_DATAREP, "datarep is \"%.128s\", not \"external32\"", name);
}

sl_status sl_pack_external_size(const char *representation, sl_count count,
                                const struct sl_datatype *type, sl_count *bytes)
{
    sl_status status = check_representation(representation);
    return status == SL_OK ? count_bytes(count, type, type->external_size, bytes) : status;
}

sl_status sl_pack_external(const char *representation, const void *buffer, sl_count count,
                           const struct sl_datatype *type, void *packed, sl_count packed_bytes,
                           sl_count *position)
{
    sl_status status = check_representation(representation);
    if (status == SL_OK)
        status = check_room(count, type, type->external_size, packed, packed_bytes, *position);
    if (status == SL_OK)
        status = sl_external_pack(type, buffer, 0, count * type->basic_count,
                                  sl_displace(packed, *position));
    if (status == SL_OK)
        *position += count * type->external_size;
    return status;
}

sl_status sl_unpack_external(const char *representation, const void *packed, sl_count packed_bytes,
                             sl_count *position, void *buffer, sl_count count,
                             const struct sl_datatype *type)
{
    sl_status status = check_representation(representation);
    if (status == SL_OK)
        status = check_room(count, type, type->external_size, packed, packed_bytes, *position);
    if (status == SL_OK)
        status = sl_external_unpack(type, buffer, 0, count * type->basic_count,
                                    sl_displace(packed, *position));
    if (status == SL_OK)
        *position += count * type->external_size;
    return status;
}
