#include "mpi/coll/algorithms/cube.h"

int sl_cube_corner_of(const struct sl_cube *cube, int rank)
{
    int corner = 0;
    for (int bit = cube->size / 2, count = cube->rank_count; bit > 0; bit /= 2) {
        int lower_count = count - count / 2;
        bool is_upper = rank >= lower_count;
        corner |= is_upper ? bit : 0;
        rank -= is_upper ? lower_count : 0;
        count = is_upper ? count / 2 : lower_count;
    }
    return corner;
}

int sl_cube_first_rank(const struct sl_cube *cube, int corner)
{
    if (corner == cube->size)
        return cube->rank_count;
    int first = 0;
    for (int bit = cube->size / 2, count = cube->rank_count; bit > 0; bit /= 2) {
        int lower_count = count - count / 2;
        first += corner & bit ? lower_count : 0;
        count = corner & bit ? count / 2 : lower_count;
    }
    return first;
}

int sl_cube_stand_in(const struct sl_cube *cube, int corner)
{
    int first = sl_cube_first_rank(cube, corner);
    bool has_root = cube->root == first + 1 && cube->root < sl_cube_first_rank(cube, corner + 1);
    return has_root ? cube->root : first;
}

struct sl_cube sl_cube_of(const struct sl_call *call)
{
    struct sl_cube cube = {.size = 1, .rank_count = call->size, .root = call->root};
    while (cube.size <= call->size / 2)
        cube.size *= 2;
    cube.corner = sl_cube_corner_of(&cube, call->rank);
    int first = sl_cube_first_rank(&cube, cube.corner);
    int last = sl_cube_first_rank(&cube, cube.corner + 1) - 1;
    cube.mate = first == last ? SL_PROC_NULL : first + last - call->rank;
    cube.sits_out = sl_cube_stand_in(&cube, cube.corner) != call->rank;
    return cube;
}
