/* Placements that only put the seats or the ranks in another order. */
#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/place/puzzle.h"

#include <stdlib.h>

static void shuffle_runs(const struct sim_puzzle *puzzle, int widest_gap, uint64_t *random,
                         int *nodes)
{
    int *starts = SIM_ZEROED(int, puzzle->rank_count), count = 0;
    for (int seat = 0; seat < puzzle->rank_count; seat++)
        if (seat == 0 || puzzle->gaps[seat] > widest_gap)
            starts[count++] = seat;
    sim_shuffle(random, starts, count);
    for (int run = 0; run < count; run++) {
        int seat = starts[run];
        do
            *nodes++ = puzzle->seats[seat++];
        while (seat < puzzle->rank_count && puzzle->gaps[seat] <= widest_gap);
    }
    free(starts);
}

void sim_shuffle_nodes(const struct sim_puzzle *puzzle, uint64_t *random, int *nodes)
{
    shuffle_runs(puzzle, SIM_SAME_NODE, random, nodes);
}

void sim_shuffle_switches(const struct sim_puzzle *puzzle, uint64_t *random, int *nodes)
{
    shuffle_runs(puzzle, SIM_SAME_SWITCH, random, nodes);
}

/* One on which the tile can still grow: any, or one on which it is shortest. */
static int draw_axis(const struct sim_demand *grid, const int *sides, bool keeps_square,
                     uint64_t *random)
{
    int chosen = 0;
    double least = INFINITY;
    for (int axis = 0; axis < grid->axis_count; axis++) {
        double score = (keeps_square ? sides[axis] : 0) + sim_random_fraction(random);
        if (sides[axis] < grid->sizes[axis] && score < least) {
            least = score;
            chosen = axis;
        }
    }
    return chosen;
}

/* A tile of one rank is repeated along an axis, by a prime factor of that axis, to make the next
 * larger tile, until it is the grid. The orders of the factors give every tiling. */
void sim_place_tiles(const struct sim_puzzle *puzzle, uint64_t *random, int *nodes)
{
    const struct sim_demand *grid = &puzzle->study->demand;
    int sides[SIM_MOST_AXES], strides[SIM_MOST_AXES] = {0};
    for (int axis = grid->axis_count - 1, stride = 1; axis >= 0; stride *= grid->sizes[axis--])
        strides[axis] = stride;
    for (int axis = 0; axis < SIM_MOST_AXES; axis++)
        sides[axis] = 1;
    bool keeps_square = sim_random_below(random, 2);
    int *ranks = SIM_ZEROED(int, puzzle->rank_count); /* By seat. */
    for (int volume = 1; volume < puzzle->rank_count;) {
        int axis = draw_axis(grid, sides, keeps_square, random), factor = 2;
        while (grid->sizes[axis] % (sides[axis] * factor) != 0)
            factor++;
        for (int seat = volume; seat < factor * volume; seat++)
            ranks[seat] = ranks[seat - volume] + sides[axis] * strides[axis];
        sides[axis] *= factor;
        volume *= factor;
    }
    for (int seat = 0; seat < puzzle->rank_count; seat++)
        nodes[ranks[seat]] = puzzle->seats[seat];
    free(ranks);
}
