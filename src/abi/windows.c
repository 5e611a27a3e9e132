#include "abi/windows.h"

#include "mpi/blame/blame.h"

const struct abi_constant abi_window_flavor_constants[] = ABI_FAMILY(ABI_EACH_WINDOW_FLAVOR);
static const struct abi_constant lock_types[] = ABI_FAMILY(ABI_EACH_LOCK_TYPE);
static const struct abi_constant modes[] = ABI_FAMILY(ABI_EACH_WINDOW_ASSERTION);

void abi_blame_win(uint32_t bits)
{
    const struct sl_win *win = abi_find(&abi_win_kind, bits);
    if (win)
        sl_blame_errors(&win->errors);
}

sl_status abi_require_unit(const char *name, sl_count unit)
{
    if (unit > 0)
        return SL_OK;
    return ABI_REFUSE(SL_ERR_DISP, "%s is %" PRId64 ", which is not positive", name, unit);
}

sl_status abi_window_assertion_in(const char *name, int assertion, int *ours)
{
    int left = assertion;
    *ours = 0;
    for (const struct abi_constant *mode = modes; left && mode->ours != ABI_NO_CONSTANT; mode++) {
        *ours |= left & mode->number ? mode->ours : 0;
        left &= ~mode->number;
    }
    if (left == 0)
        return SL_OK;
    return ABI_REFUSE(SL_ERR_ASSERT, "%s is %#x, of which %#x is no mode of a window's", name,
                      (unsigned)assertion, (unsigned)left);
}

sl_status abi_lock_type_in(const char *name, int type, enum sl_lock_type *ours)
{
    int found = abi_constant_in(lock_types, type);
    if (found == ABI_NO_CONSTANT)
        return ABI_REFUSE(SL_ERR_LOCKTYPE, "%s is %d, not MPI_LOCK_SHARED or MPI_LOCK_EXCLUSIVE",
                          name, type);
    *ours = (enum sl_lock_type)found;
    return SL_OK;
}
