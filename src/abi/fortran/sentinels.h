/* The variables of which only the address counts, such as MPI_IN_PLACE.
 *
 * A program that was built for MPICH brings its own copy of each common block, and the loader binds
 * the library to the first of them. Names and layouts are therefore MPICH's. */
#ifndef SL_ABI_FORTRAN_SENTINELS_H
#define SL_ABI_FORTRAN_SENTINELS_H
#include "base/compiler.h"

#include <mpi.h>
#include <stdbool.h>

#pragma GCC visibility push(default)

/* Of mpif.h and the module mpi. */
extern struct fortran_private_1 {
    int bottom, in_place;
    MPI_Fint status_ignore[MPI_F_STATUS_SIZE];
} mpipriv1_;
extern struct fortran_private_2 {
    MPI_Fint statuses_ignore[MPI_F_STATUS_SIZE];
    int errcodes_ignore;
} mpipriv2_;
extern struct fortran_private_c {
    char argvs_null, argv_null;
} mpiprivc_;
extern int fortran_unweighted __asm__("mpifcmb5_");
extern int fortran_weights_empty __asm__("mpifcmb9_");
extern int fortran_buffer_automatic __asm__("mpifcmba_");

/* Of mpi_f08. */
#define F08_SYMBOL(name) __asm__("__mpi_f08_link_constants_MOD_mpi_" #name)
extern int MPIR_F08_MPI_BOTTOM, MPIR_F08_MPI_IN_PLACE;
extern MPI_F08_status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
extern int f08_buffer_automatic F08_SYMBOL(buffer_automatic);
extern int f08_errcodes_ignore F08_SYMBOL(errcodes_ignore);
extern int f08_unweighted F08_SYMBOL(unweighted);
extern int f08_weights_empty F08_SYMBOL(weights_empty);
extern char f08_argv_null F08_SYMBOL(argv_null);
extern char f08_argvs_null F08_SYMBOL(argvs_null);

#pragma GCC visibility pop

/* Each gives C's sentinel for one of Fortran's, of either interface, and any other address as it
 * is. */
void *fortran_buffer(void *buffer);
MPI_Status *fortran_status(void *status);
int *fortran_weights(int *weights);
int *fortran_error_codes(int *codes);

/* The other way, for the buffer that mpi_f08 has detached. */
void *fortran_detached(void *buffer);

/* MPI_ARGV_NULL or MPI_ARGVS_NULL. */
bool fortran_is_no_arguments(const char *arguments);

#endif
