/* Where a datatype's bytes lie, with all that copying does not need boiled away.
 *
 * A layout is a loop over a body, and a body is a run of bytes or a list of further loops. Runs
 * that touch are merged, except in a long list of equal ones, and nested loops that keep one stride
 * are one loop. No list or member of one is empty. A layout never changes, so any thread may read
 * it; it borrows lists from the types that its own type was made of. */
#ifndef SL_MPI_DATATYPE_LAYOUT_H
#define SL_MPI_DATATYPE_LAYOUT_H
#include "mpi/types.h"

/* A list of at most this many runs is copied into the lists that use it, and a loop over it is
 * packed one member at a time. */
enum { SL_SHORT_LIST = 8 };

struct sl_loop {
    sl_count offset; /* Of the first byte in packed order. */
    sl_count count, stride;
    sl_count body_bytes;
    const struct sl_loop_list *list; /* NULL if the body is a run. */
};

struct sl_loop_list {
    sl_count count;
    sl_count *offsets;     /* From the first member, so offsets[0] is 0. */
    sl_count *starts;      /* Packed bytes before each member, and lastly those of all. */
    struct sl_loop *loops; /* The members, each with offset 0. NULL if all are runs. */
    sl_count run_bytes;    /* If all are runs of one length, that length; otherwise 0. */
    struct sl_loop_list *next_owned;
};

struct sl_layout {
    struct sl_loop one;  /* One element. */
    struct sl_loop many; /* One element too, but n times the count gives n elements. */
    struct sl_loop_list *owned;
};

/* The member that holds this packed byte; for the byte after the last, the count of members. */
sl_count sl_member_at(const struct sl_loop_list *list, sl_count position);

/* Sets `layout` and `dense` from the type's blocks and bounds. Returns false if memory ran out;
 * the layout is to be freed either way. */
bool sl_layout_build(struct sl_datatype *type);

void sl_layout_free(struct sl_layout *layout);

#endif
