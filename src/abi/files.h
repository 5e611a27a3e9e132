/* Arguments of the calls on files.
 *
 * MPICH's MPI_File is a pointer, but to a structure that programs never see: it holds the same 32
 * bits as any other handle. */
#ifndef SL_ABI_FILES_H
#define SL_ABI_FILES_H
#include "abi/callbacks.h"
#include "mpi/io/file_calls.h"

static const struct abi_kind abi_file_kind =
    ABI_KIND(sl_files, ABI_FILE_BASE, MPI_FILE_NULL, NULL, SL_ERR_FILE, "an open file");

sl_status abi_file_in(const char *name, MPI_File file, struct sl_file **ours);

/* Takes MPI_FILE_NULL too. */
sl_status abi_file_errors_in(const char *name, MPI_File file, struct sl_errors **ours);

/* What is no open file blames MPI_FILE_NULL. */
abi_blame abi_blame_file;

sl_status abi_require_file_name(const char *name, const char *file_name);
sl_status abi_file_mode_in(const char *name, int mode, int *ours);
int abi_file_mode_out(int ours);
sl_status abi_whence_in(const char *name, int whence, enum sl_whence *ours);
sl_status abi_view_displacement_in(const char *name, MPI_Offset displacement, sl_count *ours);

struct sl_converter abi_converter(MPI_Datarep_conversion_function *function);
struct sl_converter abi_large_converter(MPI_Datarep_conversion_function_c *function);
struct sl_sizer abi_sizer(MPI_Datarep_extent_function *function);

#define ABI_CONVERTER(function)                            \
    _Generic((function), MPI_Datarep_conversion_function * \
             : abi_converter, default                      \
             : abi_large_converter)(function)

#endif
