#include "mpi/coll/algorithms/tree.h"

/* The earlier parts are the longer ones. `whole` keeps its leader, in whichever part that is. */
static struct sl_subtree part_of(struct sl_subtree whole, int part, int part_count)
{
    int size = whole.size / part_count, longer_count = whole.size % part_count;
    int first = whole.first + part * size + SL_MIN(part, longer_count);
    size += part < longer_count;
    bool has_leader = whole.leader >= first && whole.leader < first + size;
    return (struct sl_subtree){has_leader ? whole.leader : first, first, size};
}

static int part_holding(struct sl_subtree whole, int rank, int part_count)
{
    int part = part_count - 1;
    while (part_of(whole, part, part_count).first > rank)
        part--;
    return part;
}

void sl_find_place_in_tree(const struct sl_call *call, enum sl_radix radix,
                           struct sl_tree_place *tree)
{
    struct sl_subtree rest = {call->root, 0, call->size};
    tree->parent = SL_PROC_NULL;
    tree->own = rest;
    tree->child_count = 0;
    while (rest.size > 1) {
        int part_count = SL_MIN((int)radix, rest.size);
        int own_part = part_holding(rest, call->rank, part_count);
        struct sl_subtree own = part_of(rest, own_part, part_count);
        if (call->rank == rest.leader) {
            for (int part = 0; part < own_part; part++)
                tree->children[tree->child_count++] = part_of(rest, part, part_count);
            for (int part = part_count - 1; part > own_part; part--)
                tree->children[tree->child_count++] = part_of(rest, part, part_count);
        } else if (call->rank == own.leader) {
            tree->parent = rest.leader;
            tree->own = own;
        }
        rest = own;
    }
}

void sl_send_down_tree(struct sl_schedule *schedule, const struct sl_tree_place *tree,
                       struct sl_data data)
{
    if (tree->parent != SL_PROC_NULL) {
        sl_schedule_receive(schedule, data, tree->parent);
        sl_schedule_wait(schedule);
    }
    for (int i = 0; i < tree->child_count; i++)
        sl_schedule_send(schedule, data, tree->children[i].leader);
}

void sl_reduce_up_tree(struct sl_schedule *schedule, const struct sl_call *call,
                       enum sl_radix radix, struct sl_data operand, struct sl_data result)
{
    struct sl_tree_place tree;
    sl_find_place_in_tree(call, radix, &tree);
    bool is_root = tree.parent == SL_PROC_NULL;
    if (tree.child_count > 0) {
        struct sl_data theirs = sl_scratch_like(schedule, operand);
        struct sl_data partial = is_root ? result : sl_scratch_like(schedule, operand);
        for (int i = tree.child_count - 1; i >= 0; i--)
            operand = sl_fold_in(schedule, call, operand, tree.children[i].leader, theirs, partial);
    }
    if (is_root)
        sl_schedule_copy(schedule, operand, result);
    else
        sl_schedule_send(schedule, operand, tree.parent);
    sl_schedule_wait(schedule);
}
