/* The shared file pointer: a counter of etypes in a window at rank 0.
 *
 * On one host it is thus a word of shared memory, and between hosts rank 0's agent answers for it.
 * It leaves nothing in the file system. */
#ifndef SL_MPI_IO_SHARED_H
#define SL_MPI_IO_SHARED_H
#include "mpi/io/file.h"

/* Collective. It starts at rank 0's `value`. */
sl_status sl_shared_open(struct sl_file *file, sl_count value);
sl_status sl_shared_close(struct sl_file *file);

/* Each is atomic, and gives the value from before. */
sl_status sl_shared_add(struct sl_file *file, sl_count etypes, sl_count *before);
sl_status sl_shared_replace(struct sl_file *file, sl_count value, sl_count *before);

/* Collective: each member gets the start of its own etypes, in the order of the ranks. */
sl_status sl_shared_add_in_order(struct sl_file *file, sl_count etypes, sl_count *start);

#endif
