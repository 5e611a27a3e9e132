#include "abi/files.h"

#include "mpi/blame/blame.h"

_Static_assert(MPI_MAX_DATAREP_STRING == SL_DATAREP_NAME_BYTES, "a name fits the program's room");

static const struct abi_constant mode_constants[] = ABI_FAMILY(ABI_EACH_FILE_MODE);
static const struct abi_constant whence_constants[] = ABI_FAMILY(ABI_EACH_WHENCE);

sl_status abi_file_in(const char *name, MPI_File file, struct sl_file **ours)
{
    *ours = abi_find(&abi_file_kind, ABI_BITS(file));
    return abi_require_found(&abi_file_kind, name, ABI_BITS(file), *ours);
}

sl_status abi_file_errors_in(const char *name, MPI_File file, struct sl_errors **ours)
{
    struct sl_file *found = NULL;
    sl_status status = file == MPI_FILE_NULL ? SL_OK : abi_file_in(name, file, &found);
    *ours = found ? &found->errors : &sl_null_file_errors;
    return status;
}

void abi_blame_file(uint32_t bits)
{
    const struct sl_file *file = abi_find(&abi_file_kind, bits);
    sl_blame_errors(file ? &file->errors : &sl_null_file_errors);
}

sl_status abi_require_file_name(const char *name, const char *file_name)
{
    if (file_name && *file_name)
        return SL_OK;
    return sl_fail(SL_ERR_BAD_FILE, "%s is %s", name, file_name ? "empty" : "NULL");
}

sl_status abi_file_mode_in(const char *name, int mode, int *ours)
{
    *ours = 0;
    for (const struct abi_constant *bit = mode_constants; bit->ours != ABI_NO_CONSTANT; bit++)
        *ours |= mode & bit->number ? bit->ours : 0;
    if (abi_file_mode_out(*ours) == mode)
        return SL_OK;
    return sl_fail(SL_ERR_AMODE, "%s is %#x, which has bits that are no MPI_MODE_ of files", name,
                   mode);
}

int abi_file_mode_out(int ours)
{
    int mode = 0;
    for (const struct abi_constant *bit = mode_constants; bit->ours != ABI_NO_CONSTANT; bit++)
        mode |= ours & bit->ours ? bit->number : 0;
    return mode;
}

sl_status abi_whence_in(const char *name, int whence, enum sl_whence *ours)
{
    int found = abi_constant_in(whence_constants, whence);
    if (found == ABI_NO_CONSTANT)
        return ABI_REFUSE(SL_ERR_ARG, "%s is %d, which is not MPI_SEEK_SET, _CUR or _END", name,
                          whence);
    *ours = (enum sl_whence)found;
    return SL_OK;
}

sl_status abi_view_displacement_in(const char *name, MPI_Offset displacement, sl_count *ours)
{
    bool is_current = displacement == MPI_DISPLACEMENT_CURRENT;
    *ours = is_current ? SL_DISPLACEMENT_CURRENT : displacement;
    return is_current ? SL_OK : abi_require_not_negative(name, displacement, SL_ERR_ARG);
}

/* The standard has every failure of these functions raised as one class. */
static sl_status status_of(const char *what, int code)
{
    if (code == MPI_SUCCESS)
        return SL_OK;
    return sl_fail(SL_ERR_CONVERSION, "the data representation's %s function returned %d", what,
                   code);
}

/* The elements are those of one buffer, so an int can count them. */
static sl_status invoke_converter(abi_function *function, struct sl_elements elements, void *state)
{
    return status_of("conversion",
                     ((MPI_Datarep_conversion_function *)function)(
                         elements.buffer, abi_datatype_out(elements.type), (int)elements.count,
                         elements.file_form, elements.first, state));
}

static sl_status invoke_large_converter(abi_function *function, struct sl_elements elements,
                                        void *state)
{
    return status_of("conversion", ((MPI_Datarep_conversion_function_c *)function)(
                                       elements.buffer, abi_datatype_out(elements.type),
                                       elements.count, elements.file_form, elements.first, state));
}

static sl_status invoke_sizer(abi_function *function, struct sl_datatype *basic, sl_count *bytes,
                              void *state)
{
    MPI_Aint extent = 0;
    int code = ((MPI_Datarep_extent_function *)function)(abi_datatype_out(basic), &extent, state);
    *bytes = extent;
    return status_of("extent", code);
}

struct sl_converter abi_converter(MPI_Datarep_conversion_function *function)
{
    return (struct sl_converter){function ? invoke_converter : NULL, (abi_function *)function};
}

struct sl_converter abi_large_converter(MPI_Datarep_conversion_function_c *function)
{
    return (struct sl_converter){function ? invoke_large_converter : NULL,
                                 (abi_function *)function};
}

struct sl_sizer abi_sizer(MPI_Datarep_extent_function *function)
{
    return (struct sl_sizer){invoke_sizer, (abi_function *)function};
}
