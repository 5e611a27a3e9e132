/* The arguments of one-sided calls. */
#ifndef SL_ABI_WINDOWS_H
#define SL_ABI_WINDOWS_H
#include "abi/buffers.h"
#include "abi/handles.h"
#include "mpi/rma/window.h"

static const struct abi_kind abi_win_kind =
    ABI_KIND(sl_wins, ABI_WIN_BASE, MPI_WIN_NULL, NULL, SL_ERR_WIN, "a window");

extern const struct abi_constant abi_window_flavor_constants[];

void abi_blame_win(uint32_t bits);

static inline sl_status abi_win_in(const char *name, MPI_Win win, struct sl_win **ours)
{
    *ours = abi_find(&abi_win_kind, ABI_BITS(win));
    return abi_require_found(&abi_win_kind, name, ABI_BITS(win), *ours);
}

static inline sl_status abi_window_rank_in(const char *name, int rank, const struct sl_win *win,
                                           int *ours)
{
    *ours = rank == MPI_PROC_NULL ? SL_PROC_NULL : rank;
    if (abi_is_member(rank, win->comm) || rank == MPI_PROC_NULL)
        return SL_OK;
    return ABI_REFUSE(SL_ERR_RANK, "%s is %d, but the window's ranks are 0 to %d", name, rank,
                      win->comm->size - 1);
}

/* Refuses elements whose bytes cannot be counted. */
static inline sl_status abi_require_size(const char *name, sl_count count,
                                         const struct sl_datatype *type)
{
    sl_count bytes;
    if (SL_LIKELY(!__builtin_mul_overflow(count, type->size, &bytes)))
        return SL_OK;
    abi_explain_overflow(name, count, type);
    return SL_ERR_COUNT;
}

sl_status abi_require_unit(const char *name, sl_count unit);
sl_status abi_window_assertion_in(const char *name, int assertion, int *ours);
sl_status abi_lock_type_in(const char *name, int type, enum sl_lock_type *ours);

#endif
