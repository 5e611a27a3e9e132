/* A file's view, as opening and closing need it. */
#ifndef SL_MPI_IO_VIEW_H
#define SL_MPI_IO_VIEW_H
#include "mpi/io/file.h"

/* All the file's bytes. */
struct sl_file_view sl_default_view(void);

void sl_view_release(struct sl_file_view *view);

#endif
