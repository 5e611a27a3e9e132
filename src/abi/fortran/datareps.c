/* Data representations, whose procedures are Fortran's. Each lasts as long as the process. */
#include "abi/fortran/callbacks.h"
#include "abi/mpich/bridge.h"

#include <stdlib.h>

/* A converter that counts in an INTEGER reads the first half of `count`. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "an integer starts with its low bits");

typedef void procedure(void);
typedef void converter(void *buffer, MPI_Datatype *type, MPI_Count *count, void *file_form,
                       MPI_Offset *position, MPI_Aint *state, int *error);
typedef void sizer_procedure(MPI_Datatype *type, MPI_Aint *extent, MPI_Aint *state, int *error);

struct datarep {
    procedure *reader, *writer, *sizer;
    MPI_Aint state;
};

/* A program that is not position-independent has an address of its own for each of these names. */
#pragma GCC visibility push(default)
procedure mpi_conversion_fn_null_, mpi_conversion_fn_null_c_;
procedure __mpi_f08_callbacks_MOD_mpi_conversion_fn_null;
procedure __mpi_f08_callbacks_MOD_mpi_conversion_fn_null_c;
#pragma GCC visibility pop

static bool converts(procedure *given)
{
    return given != mpi_conversion_fn_null_ && given != mpi_conversion_fn_null_c_ &&
           given != __mpi_f08_callbacks_MOD_mpi_conversion_fn_null &&
           given != __mpi_f08_callbacks_MOD_mpi_conversion_fn_null_c;
}

static int convert(procedure *function, void *buffer, MPI_Datatype type, MPI_Count count,
                   void *file_form, MPI_Offset position, MPI_Aint state)
{
    int error = MPI_SUCCESS;
    ((converter *)function)(buffer, &type, &count, file_form, &position, &state, &error);
    return error;
}

static int call_reader(void *buffer, MPI_Datatype type, MPI_Count count, void *file_form,
                       MPI_Offset position, void *context)
{
    const struct datarep *datarep = context;
    return convert(datarep->reader, buffer, type, count, file_form, position, datarep->state);
}

static int call_writer(void *buffer, MPI_Datatype type, MPI_Count count, void *file_form,
                       MPI_Offset position, void *context)
{
    const struct datarep *datarep = context;
    return convert(datarep->writer, buffer, type, count, file_form, position, datarep->state);
}

static int call_sizer(MPI_Datatype type, MPI_Aint *extent, void *context)
{
    const struct datarep *datarep = context;
    MPI_Aint state = datarep->state;
    int error = MPI_SUCCESS;
    ((sizer_procedure *)datarep->sizer)(&type, extent, &state, &error);
    return error;
}

static int register_datarep(const char *name, struct datarep given)
{
    struct datarep *kept = sluice_fortran_bridge.allocate(sizeof *kept);
    *kept = given;
    int error =
        MPI_Register_datarep_c(name, converts(given.reader) ? call_reader : NULL,
                               converts(given.writer) ? call_writer : NULL, call_sizer, kept);
    if (error)
        free(kept);
    return error;
}

int fortran_register_datarep(const char *name, MPI_Datarep_conversion_function *reader,
                             MPI_Datarep_conversion_function *writer,
                             MPI_Datarep_extent_function *sizer, void *state)
{
    return register_datarep(name, (struct datarep){(procedure *)reader, (procedure *)writer,
                                                   (procedure *)sizer, (MPI_Aint)state});
}

int fortran_register_datarep_c(const char *name, MPI_Datarep_conversion_function_c *reader,
                               MPI_Datarep_conversion_function_c *writer,
                               MPI_Datarep_extent_function *sizer, void *state)
{
    return register_datarep(name, (struct datarep){(procedure *)reader, (procedure *)writer,
                                                   (procedure *)sizer, (MPI_Aint)state});
}
