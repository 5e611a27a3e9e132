/* The memory of dynamic windows. Only its own process knows it, and checks each access. */
#include "base/memory.h"
#include "mpi/rma/window.h"

#include <inttypes.h>
#include <stdlib.h>

static sl_status require_dynamic(const struct sl_win *win)
{
    if (win->flavor == SL_WIN_DYNAMIC)
        return SL_OK;
    return sl_fail(SL_ERR_RMA_FLAVOR, "the window was not made by MPI_Win_create_dynamic");
}

sl_status sl_win_attach(struct sl_win *win, void *base, sl_count bytes)
{
    sl_status status = require_dynamic(win);
    if (status != SL_OK)
        return status;
    if (bytes == 0) {
        win->empty_attachments++;
        return SL_OK;
    }
    if (!base || (uintptr_t)base > (uintptr_t)(INT64_MAX - bytes))
        return sl_fail(SL_ERR_BASE, "there can be no %" PRId64 " bytes at %p", bytes, base);
    struct sl_range *range = sl_alloc(sizeof *range);
    *range = (struct sl_range){(uintptr_t)base, (size_t)bytes};
    if (sl_ranges_add(&win->attached, range))
        return SL_OK;
    free(range);
    return sl_fail(SL_ERR_RMA_ATTACH, "the %" PRId64 " bytes at %p overlap memory that is attached",
                   bytes, base);
}

sl_status sl_win_detach(struct sl_win *win, const void *base)
{
    sl_status status = require_dynamic(win);
    if (status != SL_OK)
        return status;
    struct sl_range *range = sl_ranges_find(&win->attached, (uintptr_t)base);
    if (range && range->start == (uintptr_t)base) {
        sl_ranges_remove(&win->attached, range);
        free(range);
    } else if (win->empty_attachments > 0) {
        win->empty_attachments--;
    } else {
        return sl_fail(SL_ERR_BASE, "base is %p, where nothing was attached", base);
    }
    return SL_OK;
}

bool sl_win_holds(const struct sl_win *win, sl_count offset, sl_count bytes)
{
    if (offset < 0 || bytes > INT64_MAX - offset)
        return false;
    if (win->flavor != SL_WIN_DYNAMIC)
        return offset + bytes <= win->size;
    for (uintptr_t next = (uintptr_t)offset; next < (uintptr_t)(offset + bytes);) {
        const struct sl_range *range = sl_ranges_find(&win->attached, next);
        if (!range)
            return false;
        next = range->start + range->bytes;
    }
    return true;
}
