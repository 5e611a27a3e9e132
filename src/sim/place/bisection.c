/* One half grows from a random rank. Then ranks cross in turn, the most gainful first even at a
 * loss, and the best state on the way is kept (after Fiduccia and Mattheyses). */
#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/place/puzzle.h"

#include <stdlib.h>

enum { LEFT, RIGHT, ELSEWHERE };
enum { MOST_PASSES = 8, MOST_VAIN_CROSSINGS = 200 };

/* A heap of the ranks of one side that have yet to cross, by gain. It begins at 1. */
struct queue {
    int *ranks, count;
};

struct cutter {
    const struct sim_puzzle *puzzle;
    int *ranks;   /* By seat. */
    int *crossed; /* In this pass, in order. */
    struct queue queues[2];
    struct member {
        int side, place; /* In its side's queue, or 0. */
        double gain;     /* The bytes by which its crossing would lessen the cut. */
    } * members;         /* By rank. */
};

static void put(struct cutter *cutter, struct queue *queue, int place, int rank)
{
    queue->ranks[place] = rank;
    cutter->members[rank].place = place;
}

/* Moves a rank from a place in the heap to where its gain belongs. */
static void settle(struct cutter *cutter, struct queue *queue, int place, int rank)
{
    const struct member *members = cutter->members;
    const int *ranks = queue->ranks;
    for (; place > 1 && members[ranks[place / 2]].gain < members[rank].gain; place /= 2)
        put(cutter, queue, place, ranks[place / 2]);
    for (int child; (child = 2 * place) <= queue->count; place = child) {
        child +=
            child < queue->count && members[ranks[child + 1]].gain > members[ranks[child]].gain;
        if (members[ranks[child]].gain <= members[rank].gain)
            break;
        put(cutter, queue, place, ranks[child]);
    }
    put(cutter, queue, place, rank);
}

static void queue_all(struct cutter *cutter, const int *ranks, int count)
{
    const struct sim_puzzle *puzzle = cutter->puzzle;
    cutter->queues[LEFT].count = cutter->queues[RIGHT].count = 0;
    for (const int *rank = ranks; rank < ranks + count; rank++) {
        struct member *member = &cutter->members[*rank];
        member->gain = 0;
        for (int i = puzzle->first_tie[*rank]; i < puzzle->first_tie[*rank + 1]; i++) {
            int side = cutter->members[puzzle->ties[i].partner].side;
            if (side != ELSEWHERE)
                member->gain += (side == member->side ? -1 : 1) * puzzle->ties[i].bytes;
        }
        struct queue *queue = &cutter->queues[member->side];
        settle(cutter, queue, ++queue->count, *rank);
    }
}

/* Returns the rank at this place in the side's queue, which has then crossed. */
static int cross(struct cutter *cutter, int side, int place)
{
    const struct sim_puzzle *puzzle = cutter->puzzle;
    struct queue *queue = &cutter->queues[side];
    int rank = queue->ranks[place], last = queue->ranks[queue->count--];
    if (last != rank)
        settle(cutter, queue, place, last);
    cutter->members[rank].place = 0;
    cutter->members[rank].side = !side;
    for (int i = puzzle->first_tie[rank]; i < puzzle->first_tie[rank + 1]; i++) {
        struct member *partner = &cutter->members[puzzle->ties[i].partner];
        if (partner->side == ELSEWHERE || partner->place == 0)
            continue;
        partner->gain += (partner->side == side ? 2 : -2) * puzzle->ties[i].bytes;
        settle(cutter, &cutter->queues[partner->side], partner->place, puzzle->ties[i].partner);
    }
    return rank;
}

/* Returns whether the cut is smaller now. */
static bool refine(struct cutter *cutter, const int *ranks, int count)
{
    queue_all(cutter, ranks, count);
    int crossings = 0, kept = 0;
    double gain = 0, best_gain = 0;
    while (cutter->queues[LEFT].count && cutter->queues[RIGHT].count &&
           crossings - kept < MOST_VAIN_CROSSINGS) {
        for (int side = LEFT; side <= RIGHT; side++) {
            int rank = cutter->crossed[crossings++] = cross(cutter, side, 1);
            gain += cutter->members[rank].gain;
        }
        if (gain > best_gain) {
            best_gain = gain;
            kept = crossings;
        }
    }
    while (crossings > kept)
        cutter->members[cutter->crossed[--crossings]].side ^= 1;
    return kept > 0;
}

/* Reorders the ranks so that the first `left_count` have few bytes with the rest. */
static void part(struct cutter *cutter, int *ranks, int count, int left_count, uint64_t *random)
{
    sim_shuffle(random, ranks, count);
    for (int i = 0; i < count; i++)
        cutter->members[ranks[i]].side = RIGHT;
    queue_all(cutter, ranks, count);
    for (int i = 0; i < left_count; i++)
        cross(cutter, RIGHT, i == 0 ? cutter->members[ranks[0]].place : 1);
    for (int pass = 0; pass < MOST_PASSES && refine(cutter, ranks, count);)
        pass++;
    for (int i = 0, front = 0; i < count; i++) {
        int rank = ranks[i];
        if (cutter->members[rank].side == LEFT) {
            ranks[i] = ranks[front];
            ranks[front++] = rank;
        }
        cutter->members[rank].side = ELSEWHERE;
    }
}

/* The seat after the widest gap, and of several such that nearest the middle. */
static int widest_gap(const int *gaps, int first, int end)
{
    int best = first + 1;
    for (int seat = best; seat < end; seat++)
        if (gaps[seat] != gaps[best] ? gaps[seat] > gaps[best]
                                     : abs(2 * seat - first - end) < abs(2 * best - first - end))
            best = seat;
    return best;
}

static void bisect(struct cutter *cutter, int first, int end, uint64_t *random)
{
    if (cutter->puzzle->seats[first] == cutter->puzzle->seats[end - 1])
        return;
    int middle = widest_gap(cutter->puzzle->gaps, first, end);
    part(cutter, cutter->ranks + first, end - first, middle - first, random);
    bisect(cutter, first, middle, random);
    bisect(cutter, middle, end, random);
}

void sim_place_by_bisection(const struct sim_puzzle *puzzle, uint64_t *random, int *nodes)
{
    int count = puzzle->rank_count;
    struct cutter cutter = {
        .puzzle = puzzle,
        .ranks = SIM_ZEROED(int, count),
        .crossed = SIM_ZEROED(int, count),
        .queues = {{.ranks = SIM_ZEROED(int, count + 1)}, {.ranks = SIM_ZEROED(int, count + 1)}},
        .members = SIM_ZEROED(struct member, count)};
    for (int rank = 0; rank < count; rank++)
        cutter.ranks[rank] = rank;
    bisect(&cutter, 0, count, random);
    for (int seat = 0; seat < count; seat++)
        nodes[cutter.ranks[seat]] = puzzle->seats[seat];
    void *arrays[] = {cutter.ranks, cutter.crossed, cutter.queues[LEFT].ranks,
                      cutter.queues[RIGHT].ranks, cutter.members};
    for (size_t i = 0; i < SL_COUNT_OF(arrays); i++)
        free(arrays[i]);
}
