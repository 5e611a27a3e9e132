/* The procedures that only Fortran has: the predefined callbacks, and MPI_F_SYNC_REG. */
#include "abi/fortran/export.h"

#include <mpi.h>

#define EXPORT_MANGLED(function, name) \
    FORTRAN_EXPORT(function, name);    \
    FORTRAN_EXPORT(function, name##_); \
    FORTRAN_EXPORT(function, name##__)

/* The last is the name in MPICH's mpi_f08, where these are procedures of a module. */
#define EXPORT_CALLBACK(function, name) \
    EXPORT_MANGLED(function, name);     \
    EXPORT_MANGLED(function, p##name);  \
    FORTRAN_EXPORT(function, __mpi_f08_callbacks_MOD_##name)

static void duplicate(const int *handle SL_UNUSED, const int *keyval SL_UNUSED,
                      const void *state SL_UNUSED, const MPI_Aint *value, MPI_Aint *copy, int *flag,
                      int *error)
{
    *copy = *value;
    *flag = 1;
    *error = MPI_SUCCESS;
}

static void duplicate_narrow(const int *handle SL_UNUSED, const int *keyval SL_UNUSED,
                             const void *state SL_UNUSED, const int *value, int *copy, int *flag,
                             int *error)
{
    *copy = *value;
    *flag = 1;
    *error = MPI_SUCCESS;
}

static void copy_nothing(const int *handle SL_UNUSED, const int *keyval SL_UNUSED,
                         const void *state SL_UNUSED, const void *value SL_UNUSED,
                         void *copy SL_UNUSED, int *flag, int *error)
{
    *flag = 0;
    *error = MPI_SUCCESS;
}

static void delete_nothing(const int *handle SL_UNUSED, const int *keyval SL_UNUSED,
                           const void *value SL_UNUSED, const void *state SL_UNUSED, int *error)
{
    *error = MPI_SUCCESS;
}

/* MPI_CONVERSION_FN_NULL is only an address, and all that MPI_F_SYNC_REG must do is be called. */
static void nothing(void)
{
}

EXPORT_CALLBACK(duplicate_narrow, mpi_dup_fn);
EXPORT_CALLBACK(copy_nothing, mpi_null_copy_fn);
EXPORT_CALLBACK(delete_nothing, mpi_null_delete_fn);
EXPORT_CALLBACK(duplicate, mpi_comm_dup_fn);
EXPORT_CALLBACK(copy_nothing, mpi_comm_null_copy_fn);
EXPORT_CALLBACK(delete_nothing, mpi_comm_null_delete_fn);
EXPORT_CALLBACK(duplicate, mpi_type_dup_fn);
EXPORT_CALLBACK(copy_nothing, mpi_type_null_copy_fn);
EXPORT_CALLBACK(delete_nothing, mpi_type_null_delete_fn);
EXPORT_CALLBACK(duplicate, mpi_win_dup_fn);
EXPORT_CALLBACK(copy_nothing, mpi_win_null_copy_fn);
EXPORT_CALLBACK(delete_nothing, mpi_win_null_delete_fn);
EXPORT_CALLBACK(nothing, mpi_conversion_fn_null);
EXPORT_CALLBACK(nothing, mpi_conversion_fn_null_c);

EXPORT_MANGLED(nothing, mpi_f_sync_reg);
EXPORT_MANGLED(nothing, pmpi_f_sync_reg);
FORTRAN_EXPORT(nothing, mpi_f_sync_reg_f08ts_);
FORTRAN_EXPORT(nothing, pmpir_f_sync_reg_f08ts_);
