AC_INIT([consumer], [1])
AC_PROG_CC
AC_CHECK_HEADER([mpi.h], [], [AC_MSG_ERROR([no mpi.h])], [#include <stddef.h>])
AC_CHECK_FUNC([MPI_Init], [], [AC_MSG_ERROR([no MPI library])])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
