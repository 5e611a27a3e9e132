/* The calls that spawn, whose arrays of strings may be read only at the root. */
#ifndef SL_ABI_FORTRAN_SPAWN_H
#define SL_ABI_FORTRAN_SPAWN_H
#include <mpi.h>

/* Strings of one length, side by side. A list of arguments ends with a blank one. */
struct fortran_strings {
    const char *first;
    size_t length;
};

int fortran_comm_spawn(const char *command, struct fortran_strings arguments, int most,
                       MPI_Info info, int root, MPI_Comm comm, MPI_Comm *result, int *codes);

/* Each command's arguments are a row of a table, which is stored by columns. */
int fortran_comm_spawn_multiple(int count, struct fortran_strings commands,
                                struct fortran_strings arguments, const int *most,
                                const MPI_Info *infos, int root, MPI_Comm comm, MPI_Comm *result,
                                int *codes);

#endif
