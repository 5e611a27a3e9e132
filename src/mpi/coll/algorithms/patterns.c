/* The tree and the segments. Both depend only on what all members agree on. */
#include "mpi/coll/algorithms/patterns.h"

#include "transport/transport.h"

/* Two local segments fit in the scratch memory that is kept between runs, and in a core's cache.
 * Over a network, the round trips between segments cost more than the cache saves. */
enum { LOCAL_SEGMENT_BYTES = 256 * SL_KIB, NETWORK_SEGMENT_BYTES = SL_MIB };

static bool holds(struct sl_subtree subtree, int rank)
{
    return rank >= subtree.first && rank < subtree.first + subtree.size;
}

void sl_find_place_in_tree(const struct sl_call *call, struct sl_tree *tree)
{
    struct sl_subtree rest = {call->root, 0, call->size};
    tree->parent = SL_PROC_NULL;
    tree->own = rest;
    tree->child_count = 0;
    while (rest.size > 1) {
        int middle = rest.first + (rest.size + 1) / 2;
        struct sl_subtree lower = {rest.first, rest.first, middle - rest.first};
        struct sl_subtree upper = {middle, middle, rest.size - lower.size};
        struct sl_subtree kept = holds(lower, rest.leader) ? lower : upper;
        struct sl_subtree given = holds(lower, rest.leader) ? upper : lower;
        kept.leader = rest.leader;
        if (call->rank == kept.leader)
            tree->children[tree->child_count++] = given;
        if (call->rank == given.leader) {
            tree->parent = kept.leader;
            tree->own = given;
        }
        rest = holds(given, call->rank) ? given : kept;
    }
}

void sl_in_segments(struct sl_schedule *schedule, const struct sl_call *call,
                    sl_algorithm *algorithm)
{
    struct sl_data operand = sl_operand(call);
    sl_count segment_bytes = sl_job_has_network() ? NETWORK_SEGMENT_BYTES : LOCAL_SEGMENT_BYTES;
    if (sl_data_bytes(operand) <= segment_bytes) {
        algorithm(schedule, call);
        return;
    }
    sl_count segment_count = SL_MAX(segment_bytes / operand.type->size, 1);
    struct sl_call segment = *call;
    for (sl_count first = 0; first < operand.count; first += segment_count) {
        sl_count count = SL_MIN(segment_count, operand.count - first);
        segment.send.base = sl_slice(operand, first, count);
        segment.receive.base = sl_slice(call->receive.base, first, count);
        algorithm(schedule, &segment);
        sl_schedule_recycle_scratch(schedule);
    }
}

void sl_reduce_up_tree(struct sl_schedule *schedule, const struct sl_call *call,
                       struct sl_data operand, struct sl_data result)
{
    struct sl_tree tree;
    sl_find_place_in_tree(call, &tree);
    bool is_root = tree.parent == SL_PROC_NULL;
    if (tree.child_count > 0) {
        struct sl_data theirs = sl_schedule_scratch(schedule, operand.count, operand.type);
        struct sl_data partial =
            is_root ? result : sl_schedule_scratch(schedule, operand.count, operand.type);
        for (int i = tree.child_count - 1; i >= 0; i--) {
            int child = tree.children[i].leader;
            sl_schedule_receive(schedule, theirs, child);
            sl_schedule_wait(schedule);
            sl_reduce_in_order(schedule, call, operand, child, theirs, partial);
            operand = partial;
        }
    }
    if (is_root)
        sl_schedule_copy(schedule, operand, result);
    else
        sl_schedule_send(schedule, operand, tree.parent);
    sl_schedule_wait(schedule);
}
