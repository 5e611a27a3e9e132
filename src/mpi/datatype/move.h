/* The innermost loops of packing: they move many short runs of bytes.
 *
 * Each reads and writes exactly the bytes of its runs, at any alignment. */
#ifndef SL_MPI_DATATYPE_MOVE_H
#define SL_MPI_DATATYPE_MOVE_H
#include "mpi/datatype/layout.h"

enum sl_direction { SL_PACK, SL_UNPACK };

/* Copies `count` runs of `bytes` each, which lie a stride apart on either side. */
void sl_move_strided(char *to, sl_count to_stride, const char *from, sl_count from_stride,
                     sl_count bytes, sl_count count);

/* Moves the members from `first` up to `end` of a list of runs. The list is at `user`, and the
 * first of those members is at `packed`. */
void sl_move_listed(const struct sl_loop_list *list, sl_count first, sl_count end, char *user,
                    char *packed, enum sl_direction direction);

#endif
