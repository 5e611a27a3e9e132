#include "sim/topology/site/up_down.h"

#include "sim/base/array.h"

#include <stdlib.h>
#include <string.h>

enum { FAR = 1 << 20, RECENT_SETS = 4 };

/* A switch has the same few sets of slots for most targets, and they share them. */
struct set {
    struct set *older;
    int count;
    uint16_t slots[];
};

/* Switches are numbered from 0 here. */
struct junction {
    struct exit {
        int to, slot;
        int twin; /* How many cables to the same switch come before it. */
    } * exits;
    int exit_count, neighbours_above, node_count;
    int level, divisor;
    int turn; /* Its place in the order. */
    struct set *sets;
    const struct set **ways_here; /* By switch, or NULL until it has been a target. */
};

struct sim_up_down {
    int first_device, count;
    struct junction *junctions;
    int *order;
};

/* Neighbours take turns, and in the same order everywhere, as Dmodk expects of a fat-tree. */
static int by_twin(const void *a, const void *b)
{
    const struct exit *one = a, *other = b;
    return one->twin != other->twin ? one->twin - other->twin : one->to - other->to;
}

/* `twins` is zero by switch, before and after. */
static void list_exits(const struct sim_topology *topology, int device, int *twins,
                       struct junction *junction)
{
    junction->exits = SIM_ZEROED(struct exit, sim_slot_count(topology, device) + 1);
    for (int slot = 0; slot < sim_slot_count(topology, device); slot++) {
        int peer = topology->links[topology->first_port[device] + slot].to_device;
        int to = peer - topology->node_count;
        if (to >= 0)
            junction->exits[junction->exit_count++] = (struct exit){to, slot, twins[to]++};
        else
            junction->node_count += peer >= 0;
    }
    for (int i = 0; i < junction->exit_count; i++)
        twins[junction->exits[i].to] = 0;
    qsort(junction->exits, (size_t)junction->exit_count, sizeof *junction->exits, by_twin);
}

/* A switch's divisor is the number of ways in which traffic has been spread on its way up to it. */
static void find_levels(struct sim_up_down *paths, int node_count)
{
    struct junction *junctions = paths->junctions;
    int *queue = paths->order, length = 0;
    for (int at = 0; at < paths->count; at++) {
        junctions[at].divisor = 1;
        junctions[at].level = junctions[at].node_count > 0;
        if (junctions[at].level)
            queue[length++] = at;
    }
    for (int head = 0; head < length; head++) {
        struct junction *here = &junctions[queue[head]];
        for (const struct exit *exit = here->exits; exit < here->exits + here->exit_count; exit++) {
            if (!junctions[exit->to].level) {
                junctions[exit->to].level = here->level + 1;
                queue[length++] = exit->to;
            }
            here->neighbours_above += exit->twin == 0 && junctions[exit->to].level > here->level;
        }
        int spread = (int)SL_MIN((int64_t)here->divisor * here->neighbours_above, node_count);
        for (const struct exit *exit = here->exits; exit < here->exits + here->exit_count; exit++)
            if (junctions[exit->to].level > here->level)
                junctions[exit->to].divisor = SL_MAX(junctions[exit->to].divisor, spread);
    }
}

/* A spine with a few servers on it has the level of a leaf, but fewer nodes. */
static bool is_higher(const struct junction *one, const struct junction *other)
{
    return one->level != other->level ? one->level > other->level
                                      : one->node_count < other->node_count;
}

static int fullest_leaf(const struct sim_up_down *paths)
{
    const struct junction *best = paths->junctions;
    for (const struct junction *next = best; next < paths->junctions + paths->count; next++)
        if (next->node_count != best->node_count ? next->node_count > best->node_count
                                                 : next->exit_count > best->exit_count)
            best = next;
    return (int)(best - paths->junctions);
}

/* Those that the order could go on with wait behind it, the longest known first. */
static void put_in_order(struct sim_up_down *paths)
{
    struct junction *junctions = paths->junctions;
    bool *is_known = SIM_ZEROED(bool, paths->count);
    int *order = paths->order, known = 1;
    is_known[order[0] = fullest_leaf(paths)] = true;
    for (int turn = 0; turn < known; turn++) {
        int best = turn;
        for (int i = turn + 1; i < known; i++)
            if (is_higher(&junctions[order[i]], &junctions[order[best]]))
                best = i;
        int at = order[best];
        memmove(order + turn + 1, order + turn, (size_t)(best - turn) * sizeof *order);
        order[turn] = at;
        junctions[at].turn = turn;
        for (int i = 0; i < junctions[at].exit_count; i++) {
            int to = junctions[at].exits[i].to;
            if (!is_known[to])
                is_known[order[known++] = to] = true;
        }
    }
    free(is_known);
}

struct sim_up_down *sim_up_down_make(struct sim_topology *topology)
{
    struct sim_up_down *paths = sl_alloc(sizeof *paths);
    int count = topology->device_count - topology->node_count;
    *paths = (struct sim_up_down){topology->node_count, count, SIM_ZEROED(struct junction, count),
                                  SIM_ZEROED(int, count)};
    for (int at = 0; at < count; at++)
        list_exits(topology, paths->first_device + at, paths->order, &paths->junctions[at]);
    find_levels(paths, topology->node_count);
    put_in_order(paths);
    for (int at = 0; at < count; at++)
        topology->levels[paths->first_device + at] =
            (uint8_t)SL_MIN(paths->junctions[at].level, UINT8_MAX);
    return paths;
}

void sim_up_down_free(struct sim_up_down *paths)
{
    for (int at = 0; at < paths->count; at++) {
        for (struct set *set = paths->junctions[at].sets, *older; set; set = older) {
            older = set->older;
            free(set);
        }
        free(paths->junctions[at].exits);
        free(paths->junctions[at].ways_here);
    }
    free(paths->junctions);
    free(paths->order);
    free(paths);
}

static const struct set *share_set(struct junction *junction, const uint16_t *slots, int count)
{
    size_t bytes = (size_t)count * sizeof *slots;
    struct set *set = junction->sets;
    for (int i = 0; set && i < RECENT_SETS; i++, set = set->older)
        if (set->count == count && memcmp(set->slots, slots, bytes) == 0)
            return set;
    set = sl_alloc(sizeof *set + bytes);
    set->older = junction->sets;
    set->count = count;
    memcpy(set->slots, slots, bytes);
    return junction->sets = set;
}

/* Of one switch, for one target. */
struct reach {
    int down_hops, hops;
    bool is_entered_downward; /* Its table cannot tell who came how, so then all must go down. */
};

static void measure_descents(const struct sim_up_down *paths, int target, struct reach *reaches)
{
    for (int turn = paths->count - 1; turn >= 0; turn--) {
        int at = paths->order[turn], hops = at == target ? 0 : FAR;
        const struct junction *here = &paths->junctions[at];
        for (const struct exit *exit = here->exits; exit < here->exits + here->exit_count; exit++)
            if (paths->junctions[exit->to].turn > turn)
                hops = SL_MIN(hops, reaches[exit->to].down_hops + 1);
        reaches[at].down_hops = hops;
    }
}

/* All earlier switches have chosen. */
static const struct set *choose_exits(struct sim_up_down *paths, int at, struct reach *reaches,
                                      uint16_t *slots)
{
    struct junction *here = &paths->junctions[at];
    const struct exit *end = here->exits + here->exit_count;
    bool may_climb = !reaches[at].is_entered_downward;
    int hops = reaches[at].down_hops, count = 0;
    for (const struct exit *exit = here->exits; exit < end && may_climb; exit++)
        if (paths->junctions[exit->to].turn < here->turn)
            hops = SL_MIN(hops, reaches[exit->to].hops + 1);
    for (const struct exit *exit = here->exits; exit < end; exit++) {
        struct reach *next = &reaches[exit->to];
        bool is_down = paths->junctions[exit->to].turn > here->turn;
        if (is_down ? next->down_hops + 1 == hops : may_climb && next->hops + 1 == hops) {
            slots[count++] = (uint16_t)exit->slot;
            next->is_entered_downward |= is_down;
        }
    }
    reaches[at].hops = hops;
    return share_set(here, slots, count);
}

SL_NOINLINE static const struct set **find_ways(struct sim_up_down *paths, int target)
{
    const struct set **ways = SIM_ZEROED(const struct set *, paths->count);
    struct reach *reaches = SIM_ZEROED(struct reach, paths->count);
    uint16_t *slots = sl_alloc(SIM_MOST_SLOTS * sizeof *slots);
    measure_descents(paths, target, reaches);
    for (int turn = 0; turn < paths->count; turn++)
        ways[paths->order[turn]] = choose_exits(paths, paths->order[turn], reaches, slots);
    free(slots);
    free(reaches);
    return ways;
}

struct sim_choices sim_up_down_choices(struct sim_up_down *paths, int device, int target)
{
    int at = device - paths->first_device;
    struct junction *goal = &paths->junctions[target - paths->first_device];
    if (!goal->ways_here)
        goal->ways_here = find_ways(paths, target - paths->first_device);
    const struct set *set = goal->ways_here[at];
    return (struct sim_choices){set->slots, set->count, paths->junctions[at].divisor};
}
