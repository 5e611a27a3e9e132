#include "abi/queries.h"

#include "abi/errors.h"
#include "mpi/datatype/datatype.h"

#include <string.h>

static const struct {
    const char *key;
    enum sl_predefined_type type;
} fortran_sizes[] = {{"mpi_logical_size", SL_TYPE_LOGICAL},
                     {"mpi_integer_size", SL_TYPE_INTEGER},
                     {"mpi_real_size", SL_TYPE_REAL},
                     {"mpi_double_precision_size", SL_TYPE_DOUBLE_PRECISION}};

static const char *const optional_types[] = {
    "mpi_logical1_supported",      "mpi_logical2_supported",  "mpi_logical4_supported",
    "mpi_logical8_supported",      "mpi_logical16_supported", "mpi_integer1_supported",
    "mpi_integer2_supported",      "mpi_integer4_supported",  "mpi_integer8_supported",
    "mpi_integer16_supported",     "mpi_real2_supported",     "mpi_real4_supported",
    "mpi_real8_supported",         "mpi_real16_supported",    "mpi_complex4_supported",
    "mpi_complex8_supported",      "mpi_complex16_supported", "mpi_complex32_supported",
    "mpi_double_complex_supported"};

/* A logical of any size is the start of one of these. */
static const char true_bytes[16] = {1}, false_bytes[16];

sl_status abi_get_version(int *major, int *minor)
{
#ifdef MPI_ABI_VERSION
    *major = MPI_ABI_VERSION;
    *minor = MPI_ABI_SUBVERSION;
#else
    *major = *minor = -1;
#endif
    return SL_OK;
}

sl_status abi_get_info(struct sl_info **info)
{
    *info = sl_info_new();
    sl_info_put_number(*info, "mpi_aint_size", sizeof(MPI_Aint));
    sl_info_put_number(*info, "mpi_count_size", sizeof(MPI_Count));
    sl_info_put_number(*info, "mpi_offset_size", sizeof(MPI_Offset));
    return SL_OK;
}

sl_status abi_get_fortran_info(struct sl_info **info)
{
    *info = sl_info_new();
    for (size_t i = 0; i < SL_COUNT_OF(fortran_sizes); i++)
        sl_info_put_number(*info, fortran_sizes[i].key,
                           sl_predefined_datatypes[fortran_sizes[i].type].size);
    for (size_t i = 0; i < SL_COUNT_OF(optional_types); i++)
        sl_info_put_bool(*info, optional_types[i], true);
    return SL_OK;
}

/* It does no harm if the compiler lacks an optional type. */
sl_status abi_set_fortran_info(const struct sl_info *info)
{
    static bool has_been_set;
    if (has_been_set)
        return ABI_REFUSE(SL_ERR_ABI, "Fortran's properties have been set already");
    for (size_t i = 0; i < SL_COUNT_OF(fortran_sizes); i++) {
        const char *key = fortran_sizes[i].key, *given = sl_info_find(info, key);
        const struct sl_datatype *type = &sl_predefined_datatypes[fortran_sizes[i].type];
        if (given && sl_info_number(info, key, type->size, type->size, 0) == 0)
            return ABI_REFUSE(SL_ERR_ABI, "%s is \"%.32s\", but %s has %d bytes in this library",
                              key, given, type->name, (int)type->size);
    }
    has_been_set = true;
    return SL_OK;
}

static sl_status require_logical_size(int bytes)
{
    if (bytes > 0 && bytes <= (int)sizeof true_bytes && (bytes & (bytes - 1)) == 0)
        return SL_OK;
    return ABI_REFUSE(SL_ERR_ARG, "logical_size is %d, not 1, 2, 4, 8 or 16", bytes);
}

sl_status abi_get_fortran_booleans(int bytes, void *truth, void *falsehood, int *is_set)
{
    sl_status failure = require_logical_size(bytes);
    if (failure)
        return failure;
    memcpy(truth, true_bytes, (size_t)bytes);
    memcpy(falsehood, false_bytes, (size_t)bytes);
    *is_set = true;
    return SL_OK;
}

sl_status abi_set_fortran_booleans(int bytes, const void *truth, const void *falsehood)
{
    static int sizes_set;
    sl_status failure = require_logical_size(bytes);
    if (failure)
        return failure;
    if (sizes_set & bytes)
        return ABI_REFUSE(SL_ERR_ABI, "the logicals of %d bytes have been set already", bytes);
    if (memcmp(truth, true_bytes, (size_t)bytes) != 0 ||
        memcmp(falsehood, false_bytes, (size_t)bytes) != 0)
        return ABI_REFUSE(SL_ERR_ABI, "this library has 1 for .TRUE. and 0 for .FALSE.");
    sizes_set |= bytes;
    return SL_OK;
}
