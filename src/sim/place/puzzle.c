#include "sim/place/puzzle.h"

#include "sim/base/array.h"

#include <stdlib.h>
#include <string.h>

static int by_number(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

static void measure_gaps(struct sim_puzzle *puzzle)
{
    const struct sim_topology *topology = puzzle->study->topology;
    struct sim_routing *plainest = NULL;
    if (sim_routing_make(sim_routing_default(topology), topology, 0, &plainest) != SL_OK)
        sl_die("%s", sl_failure_text());
    int room = sim_path_room(topology), *ports = SIM_ZEROED(int, room);
    for (int seat = 1; seat < puzzle->rank_count; seat++)
        if (puzzle->seats[seat - 1] != puzzle->seats[seat])
            puzzle->gaps[seat] =
                sim_routing_walk(plainest, puzzle->seats[seat - 1], puzzle->seats[seat], 0,
                                 &(uint64_t){0}, ports, room);
    free(ports);
    sim_routing_free(plainest);
}

static void tie_ranks(struct sim_puzzle *puzzle, const struct sim_demand *demand)
{
    int *ends = puzzle->first_tie;
    for (int i = 0; i < demand->transfer_count; i++) {
        ends[demand->transfers[i].from]++;
        ends[demand->transfers[i].to]++;
    }
    for (int rank = 0; rank < puzzle->rank_count; rank++)
        ends[rank + 1] += ends[rank];
    /* Filling each rank's from the back turns its end into its beginning. */
    for (int i = 0; i < demand->transfer_count; i++) {
        struct sim_transfer transfer = demand->transfers[i];
        puzzle->ties[--ends[transfer.from]] = (struct sim_tie){transfer.to, true, transfer.bytes};
        puzzle->ties[--ends[transfer.to]] = (struct sim_tie){transfer.from, false, transfer.bytes};
    }
}

void sim_puzzle_make(struct sim_puzzle *puzzle, const struct sim_study *study)
{
    int count = study->demand.end_count;
    *puzzle = (struct sim_puzzle){
        .study = study,
        .rank_count = count,
        .seats = memcpy(SIM_ZEROED(int, count), study->nodes, (size_t)count * sizeof(int)),
        .gaps = SIM_ZEROED(int, count),
        .ties = SIM_ZEROED(struct sim_tie, 2 * study->demand.transfer_count + 1),
        .first_tie = SIM_ZEROED(int, count + 1)};
    qsort(puzzle->seats, (size_t)count, sizeof *puzzle->seats, by_number);
    measure_gaps(puzzle);
    tie_ranks(puzzle, &study->demand);
}

void sim_puzzle_destroy(struct sim_puzzle *puzzle)
{
    free(puzzle->seats);
    free(puzzle->gaps);
    free(puzzle->ties);
    free(puzzle->first_tie);
}
