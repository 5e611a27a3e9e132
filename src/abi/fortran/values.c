#include "abi/fortran/values.h"

/* The keyvals that a program makes are negative. */
static bool is_predefined(int keyval)
{
    return keyval > MPI_KEYVAL_INVALID;
}

/* C's are odd, and may come from a part of the program that is written in C. */
int fortran_keyval(int keyval)
{
    return is_predefined(keyval) && keyval % 2 == 0 ? keyval - 1 : keyval;
}

MPI_Aint fortran_attribute(enum sl_object_kind kind, int handle, int keyval, const void *value)
{
    if (!is_predefined(keyval))
        return sluice_fortran_bridge.get_integer(kind, handle, keyval);
    switch (fortran_keyval(keyval)) {
    case MPI_WIN_BASE:
        return (MPI_Aint)value;
    case MPI_WIN_SIZE:
        return *(const MPI_Aint *)value;
    default:
        return *(const int *)value;
    }
}

void fortran_count_from_1(int *indices, int count)
{
    for (int i = 0; i < count; i++)
        indices[i]++;
}

MPI_Aint *fortran_widen(const int *numbers, int count)
{
    MPI_Aint *wide = sluice_fortran_bridge.allocate((size_t)SL_MAX(count, 1) * sizeof *wide);
    for (int i = 0; i < count; i++)
        wide[i] = numbers[i];
    return wide;
}
