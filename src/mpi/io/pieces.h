/* Pieces: which bytes of a window onto the file an access touches, in the order of its data.
 *
 * Evenly spaced runs are one piece, however many they are. */
#ifndef SL_MPI_IO_PIECES_H
#define SL_MPI_IO_PIECES_H
#include "mpi/io/disk.h"

/* No window is longer, so whatever lies within one can be counted in 32 bits. */
enum { SL_WINDOW_LIMIT = 1024 * SL_MIB };

/* `count` runs of `bytes` each, a stride apart, from `offset` in the window on. */
struct sl_file_piece {
    uint32_t offset, bytes, stride, count;
};

/* It starts zeroed, and its owner frees `items`. */
struct sl_pieces {
    struct sl_file_piece *items;
    uint32_t count, room;
};

/* The totals of one access's pieces in one window. */
struct sl_share {
    uint32_t pieces, runs, bytes;
    uint32_t first, end; /* They all lie between these offsets. */
    uint32_t grain;      /* The OR of every offset, length and stride. */
};

/* Copies the pieces' bytes from `data` into the window for a write, or back for a read. */
void sl_pieces_copy(const struct sl_file_piece *pieces, uint32_t count, enum sl_way way,
                    char *window, char *data);

/* Sets to 1 each mark that a piece covers. A mark stands for 2^shift bytes, and no piece has a
 * finer grain. */
void sl_pieces_mark(const struct sl_file_piece *pieces, uint32_t count, int shift, char *marks);

/* Whether moving a whole span, holes and all, costs less than a system call for each run. */
bool sl_sieving_pays(enum sl_way way, sl_count runs, sl_count span_bytes);

#endif
