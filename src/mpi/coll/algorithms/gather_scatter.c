/* Gathers and scatters, which mirror each other. */
#include "mpi/coll/algorithms/tree.h"

void sl_gather_flat(struct sl_schedule *schedule, const struct sl_call *call)
{
    if (call->rank != call->root) {
        sl_schedule_send(schedule, call->send.base, call->root);
        return;
    }
    for (int distance = 1; distance < call->size; distance++) {
        int peer = sl_rank_at(call, distance);
        sl_schedule_receive(schedule, sl_block_for(&call->receive, peer), peer);
        sl_pace(schedule, distance);
    }
    if (!sl_is_in_place(&call->send))
        sl_schedule_copy(schedule, call->send.base, sl_block_for(&call->receive, call->rank));
}

void sl_scatter_flat(struct sl_schedule *schedule, const struct sl_call *call)
{
    if (call->rank != call->root) {
        sl_schedule_receive(schedule, call->receive.base, call->root);
        return;
    }
    for (int distance = 1; distance < call->size; distance++) {
        int peer = sl_rank_at(call, distance);
        sl_schedule_send(schedule, sl_block_for(&call->send, peer), peer);
        sl_pace(schedule, distance);
    }
    if (!sl_is_in_place(&call->receive))
        sl_schedule_copy(schedule, sl_block_for(&call->send, call->rank), call->receive.base);
}

/* Where a rank keeps the blocks of its subtree: the root in its buffer of all blocks, a leaf in
 * its buffer of one, and the others packed in scratch memory. Returns the first block. */
static struct sl_data find_depot(struct sl_schedule *schedule, const struct sl_tree_place *tree,
                                 struct sl_data all, struct sl_data one)
{
    if (tree->parent == SL_PROC_NULL)
        return all;
    if (tree->child_count == 0)
        return one;
    sl_count block_bytes = sl_data_bytes(one);
    return sl_slice(sl_schedule_scratch(schedule, tree->own.size * block_bytes, SL_BYTE), 0,
                    block_bytes);
}

static struct sl_data blocks_of(struct sl_subtree ranks, const struct sl_tree_place *tree,
                                struct sl_data depot)
{
    return sl_slice(depot, (ranks.first - tree->own.first) * depot.count, ranks.size * depot.count);
}

static struct sl_data own_block(const struct sl_tree_place *tree, struct sl_data depot)
{
    return blocks_of((struct sl_subtree){.first = tree->own.leader, .size = 1}, tree, depot);
}

static void gather_by_tree(struct sl_schedule *schedule, const struct sl_call *call,
                           enum sl_radix radix)
{
    struct sl_tree_place tree;
    sl_find_place_in_tree(call, radix, &tree);
    struct sl_data depot = find_depot(schedule, &tree, call->receive.base, call->send.base);
    for (int i = 0; i < tree.child_count; i++)
        sl_schedule_receive(schedule, blocks_of(tree.children[i], &tree, depot),
                            tree.children[i].leader);
    if (!sl_is_in_place(&call->send))
        sl_schedule_copy(schedule, call->send.base, own_block(&tree, depot));
    sl_schedule_wait(schedule);
    if (tree.parent != SL_PROC_NULL)
        sl_schedule_send(schedule, blocks_of(tree.own, &tree, depot), tree.parent);
}

static void scatter_by_tree(struct sl_schedule *schedule, const struct sl_call *call,
                            enum sl_radix radix)
{
    struct sl_tree_place tree;
    sl_find_place_in_tree(call, radix, &tree);
    struct sl_data depot = find_depot(schedule, &tree, call->send.base, call->receive.base);
    if (tree.parent != SL_PROC_NULL)
        sl_schedule_receive(schedule, blocks_of(tree.own, &tree, depot), tree.parent);
    sl_schedule_wait(schedule);
    for (int i = 0; i < tree.child_count; i++)
        sl_schedule_send(schedule, blocks_of(tree.children[i], &tree, depot),
                         tree.children[i].leader);
    if (!sl_is_in_place(&call->receive))
        sl_schedule_copy(schedule, own_block(&tree, depot), call->receive.base);
}

void sl_gather_binomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    gather_by_tree(schedule, call, SL_BINOMIAL_RADIX);
}

void sl_gather_knomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    gather_by_tree(schedule, call, SL_KNOMIAL_RADIX);
}

void sl_scatter_binomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    scatter_by_tree(schedule, call, SL_BINOMIAL_RADIX);
}

void sl_scatter_knomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    scatter_by_tree(schedule, call, SL_KNOMIAL_RADIX);
}
