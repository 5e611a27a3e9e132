/* The info that tells how this process was started. */
#ifndef SL_MPI_INFO_LAUNCH_H
#define SL_MPI_INFO_LAUNCH_H
#include "mpi/info/info.h"

/* Gives MPI_INFO_ENV its keys, the first time that it is called. */
void sl_info_fill_env(void);

/* With no arguments, it reads the process's own. */
sl_status sl_info_create_env(int argc, char **argv, struct sl_info **info);

#endif
