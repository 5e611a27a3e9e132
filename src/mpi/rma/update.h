/* Accumulating into a window's memory, atomically for each element, whichever process does it.
 *
 * A few aligned elements of up to 8 bytes are each updated with one of the CPU's atomic operations.
 * All else is done in bulk under the target's guard, which keeps those out too. A guard is held for
 * a bounded copy, and never across a wait, so a handler may take one. */
#ifndef SL_MPI_RMA_UPDATE_H
#define SL_MPI_RMA_UPDATE_H
#include "mpi/datatype/datatype.h"
#include "mpi/op/op.h"
#include "mpi/rma/window.h"

/* The most bytes of an element that is compared and swapped. */
enum { SL_WIDEST_INTEGER = 16 };

struct sl_update {
    const struct sl_op *op;      /* Predefined, and fit for the element. */
    struct sl_datatype *element; /* Predefined. */
    const void *compare;         /* If set, MPI_REPLACE replaces only an element equal to this. */
};

#define SL_NO_OP (&sl_predefined_ops[SL_OP_NO_OP])
#define SL_REPLACE (&sl_predefined_ops[SL_OP_REPLACE])

/* Updates the packed elements at `place`, in the memory of the member that has this control. Their
 * earlier values go to `old`, unless it is NULL. */
void sl_update_run(const struct sl_win *win, struct sl_control *control,
                   const struct sl_update *update, char *place, const char *operands, char *old,
                   size_t bytes);

/* For other layouts, the caller takes the guard, gathers, combines, scatters and leaves. */
void sl_guard_enter(const struct sl_win *win, struct sl_control *control);
void sl_guard_leave(struct sl_control *control);
void sl_update_combine(const struct sl_update *update, char *values, const char *operands,
                       size_t bytes);

#endif
