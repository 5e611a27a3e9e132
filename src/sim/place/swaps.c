/* Simulated annealing over swaps of two ranks. The cost is a sum over the links, of their busy
 * times or of a high power of them, so a swap is judged by routing only those two ranks' transfers.
 */
#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/place/puzzle.h"

enum { SWAPS_OF_A_RANK = 300, MOST_WALKS = 1 << 23, NEAR_SEATS = 8 };

/* The first temperature, in a transfer's mean cost. */
#define HEAT 0.3

struct change {
    int port;
    double old_ps;
};

struct annealer {
    const struct sim_puzzle *puzzle;
    bool weighs_peaks;
    int *seats, *ranks; /* Each by the other. */
    int *path;
    double *busy_ps;                  /* By port. */
    SIM_ARRAY(struct change) changes; /* Since the swap began. */
    double rise;                      /* Of the cost, likewise. */
};

static double cost_of(const struct annealer *annealer, double busy_ps)
{
    double square = busy_ps * busy_ps;
    return annealer->weighs_peaks ? square * square : busy_ps;
}

/* Negative bytes take it off again: a transfer between the same nodes draws the same path. */
static void add_transfer(struct annealer *annealer, int from_rank, int to_rank, double bytes)
{
    const struct sim_study *study = annealer->puzzle->study;
    int from = annealer->puzzle->seats[annealer->seats[from_rank]];
    int to = annealer->puzzle->seats[annealer->seats[to_rank]];
    uint64_t random = sim_hash((uint64_t)from, (uint64_t)to);
    int length = from == to
                     ? 0
                     : sim_routing_walk(study->routing, from, to, (uint32_t)from_rank, &random,
                                        annealer->path, sim_path_room(study->topology));
    for (const int *port = annealer->path; port < annealer->path + length; port++) {
        double *busy_ps = &annealer->busy_ps[*port], old_ps = *busy_ps;
        SIM_APPEND(annealer->changes) = (struct change){*port, old_ps};
        *busy_ps += bytes * sim_ps_per_byte(study->topology->links[*port].gbps);
        annealer->rise += cost_of(annealer, *busy_ps) - cost_of(annealer, old_ps);
    }
}

static void add_ties(struct annealer *annealer, int rank, int except, double sign)
{
    const struct sim_puzzle *puzzle = annealer->puzzle;
    for (int i = puzzle->first_tie[rank]; i < puzzle->first_tie[rank + 1]; i++) {
        struct sim_tie tie = puzzle->ties[i];
        if (tie.partner != except)
            add_transfer(annealer, tie.is_sender ? rank : tie.partner,
                         tie.is_sender ? tie.partner : rank, sign * tie.bytes);
    }
}

static void swap_seats(struct annealer *annealer, int rank, int other)
{
    int seat = annealer->seats[rank];
    annealer->ranks[annealer->seats[rank] = annealer->seats[other]] = rank;
    annealer->ranks[annealer->seats[other] = seat] = other;
}

static void try_swap(struct annealer *annealer, int rank, int other, double allowed_rise)
{
    annealer->changes.count = 0;
    annealer->rise = 0;
    add_ties(annealer, rank, -1, -1);
    add_ties(annealer, other, rank, -1);
    swap_seats(annealer, rank, other);
    add_ties(annealer, rank, -1, 1);
    add_ties(annealer, other, rank, 1);
    if (annealer->rise <= allowed_rise)
        return;
    swap_seats(annealer, rank, other);
    for (size_t i = annealer->changes.count; i-- > 0;)
        annealer->busy_ps[annealer->changes.items[i].port] = annealer->changes.items[i].old_ps;
}

/* One that sits near a partner of the rank. */
static int draw_other(const struct annealer *annealer, int rank, uint64_t *random)
{
    const struct sim_puzzle *puzzle = annealer->puzzle;
    int first = puzzle->first_tie[rank], count = puzzle->first_tie[rank + 1] - first;
    int partner = count ? puzzle->ties[first + sim_random_below(random, count)].partner : rank;
    int seat = annealer->seats[partner] + sim_random_below(random, 2 * NEAR_SEATS + 1) - NEAR_SEATS;
    return annealer->ranks[SL_MAX(0, SL_MIN(seat, puzzle->rank_count - 1))];
}

static int by_node(const void *a, const void *b, void *nodes)
{
    int one = *(const int *)a, other = *(const int *)b, *of = nodes;
    return of[one] != of[other] ? of[one] - of[other] : one - other;
}

/* Returns the cost. */
static double begin(struct annealer *annealer, int *nodes)
{
    const struct sim_demand *demand = &annealer->puzzle->study->demand;
    for (int rank = 0; rank < demand->end_count; rank++)
        annealer->ranks[rank] = rank;
    qsort_r(annealer->ranks, (size_t)demand->end_count, sizeof(int), by_node, nodes);
    for (int seat = 0; seat < demand->end_count; seat++)
        annealer->seats[annealer->ranks[seat]] = seat;
    for (int i = 0; i < demand->transfer_count; i++) {
        annealer->changes.count = 0;
        add_transfer(annealer, demand->transfers[i].from, demand->transfers[i].to,
                     demand->transfers[i].bytes);
    }
    return annealer->rise;
}

static void anneal(const struct sim_puzzle *puzzle, bool weighs_peaks, uint64_t *random, int *nodes)
{
    const struct sim_topology *topology = puzzle->study->topology;
    int count = puzzle->rank_count, transfers = SL_MAX(puzzle->study->demand.transfer_count, 1);
    struct annealer annealer = {.puzzle = puzzle,
                                .weighs_peaks = weighs_peaks,
                                .seats = SIM_ZEROED(int, count),
                                .ranks = SIM_ZEROED(int, count),
                                .path = SIM_ZEROED(int, sim_path_room(topology)),
                                .busy_ps = SIM_ZEROED(double, topology->port_count)};
    double heat = HEAT * begin(&annealer, nodes) / transfers;
    /* If every rank had one swap, each transfer would be walked eight times. */
    int swaps = (int)(count * fmin(fmin(SWAPS_OF_A_RANK, 2 * count),
                                   fmax(1, MOST_WALKS / (8.0 * transfers))));
    for (int left = swaps; left > 0; left--) {
        int rank = sim_random_below(random, count), other = draw_other(&annealer, rank, random);
        if (puzzle->seats[annealer.seats[rank]] != puzzle->seats[annealer.seats[other]])
            try_swap(&annealer, rank, other, sim_random_exponential(random, heat * left / swaps));
    }
    for (int rank = 0; rank < count; rank++)
        nodes[rank] = puzzle->seats[annealer.seats[rank]];
    void *arrays[] = {annealer.seats, annealer.ranks, annealer.path, annealer.busy_ps,
                      annealer.changes.items};
    for (size_t i = 0; i < SL_COUNT_OF(arrays); i++)
        free(arrays[i]);
}

void sim_swap_for_hops(const struct sim_puzzle *puzzle, uint64_t *random, int *nodes)
{
    anneal(puzzle, false, random, nodes);
}

void sim_swap_for_load(const struct sim_puzzle *puzzle, uint64_t *random, int *nodes)
{
    anneal(puzzle, true, random, nodes);
}
