/* Where the bytes of a view lie in the file: a filetype, tiled from a displacement on.
 *
 * A position counts the view's bytes, and an offset the file's. Everything here walks the type's
 * layout from any position, so nothing is flattened beforehand, and nothing needs the engine. */
#ifndef SL_MPI_IO_TILING_H
#define SL_MPI_IO_TILING_H
#include "mpi/datatype/datatype.h"
#include "mpi/io/pieces.h"

struct sl_tiling {
    sl_count displacement;
    struct sl_datatype *type; /* With the sizes that its elements have in the file. */
    sl_count runs;            /* In one tile. */
    bool overlaps;            /* Within one tile, as a file that is only read allows. */
};

/* Refuses a type whose displacements are negative, go backwards or, unless `may_overlap`, name a
 * byte twice. `what` is the type's role, for the message. The tiling only borrows the type. */
sl_status sl_tiling_make(const char *what, sl_count displacement, struct sl_datatype *type,
                         bool may_overlap, struct sl_tiling *tiling);

/* A range that holds `bytes`, at least one, from `position` on: the least one, unless the view
 * doubles back. Returns false if an offset would be negative or too large, or the view is empty.
 * The two calls that follow take only positions that this has passed. */
bool sl_tiling_span(const struct sl_tiling *tiling, sl_count position, sl_count bytes,
                    struct sl_file_range *span);

sl_count sl_tiling_offset(const struct sl_tiling *tiling, sl_count position);

/* Appends the pieces of at most `bytes` from `position` on. It stops at the first byte that is
 * outside the window, or when the list has reached a length that bounds its memory. */
struct sl_share sl_tiling_list(const struct sl_tiling *tiling, sl_count position, sl_count bytes,
                               struct sl_file_range window, struct sl_pieces *pieces);

/* The first position that lies at this offset or beyond. */
sl_count sl_tiling_position(const struct sl_tiling *tiling, sl_count offset);

/* About how many runs hold this many bytes. */
sl_count sl_tiling_runs(const struct sl_tiling *tiling, sl_count bytes);

#endif
