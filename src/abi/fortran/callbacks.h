/* The calls whose Fortran procedures C cannot call as they are. These take them with C's types.
 *
 * Reductions and error handlers need nothing: they get the same addresses in both languages. */
#ifndef SL_ABI_FORTRAN_CALLBACKS_H
#define SL_ABI_FORTRAN_CALLBACKS_H
#include <mpi.h>

int fortran_grequest_start(MPI_Grequest_query_function *query, MPI_Grequest_free_function *release,
                           MPI_Grequest_cancel_function *cancel, MPI_Aint *state,
                           MPI_Request *request);

int fortran_register_datarep(const char *name, MPI_Datarep_conversion_function *reader,
                             MPI_Datarep_conversion_function *writer,
                             MPI_Datarep_extent_function *sizer, void *state);
int fortran_register_datarep_c(const char *name, MPI_Datarep_conversion_function_c *reader,
                               MPI_Datarep_conversion_function_c *writer,
                               MPI_Datarep_extent_function *sizer, void *state);

#endif
