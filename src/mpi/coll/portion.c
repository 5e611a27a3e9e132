/* The digest of a sequence t1 ... tn is the polynomial t1 * BASE^(n-1) + ... + tn, so those of
 * long sequences follow from those of their parts. */
#include "mpi/coll/portion.h"

#include "mpi/comm/topology.h"

#define BASE UINT64_C(0x9e3779b97f4a7c15)

struct sequence {
    uint64_t digest, power; /* BASE to its length. */
};

static const struct sequence empty = {0, 1};

static struct sequence join(struct sequence first, struct sequence second)
{
    return (struct sequence){first.digest * second.power + second.digest,
                             first.power * second.power};
}

static struct sequence repeat(struct sequence unit, sl_count times)
{
    struct sequence whole = empty;
    for (; times > 0; times /= 2, unit = join(unit, unit))
        if (times % 2)
            whole = join(whole, unit);
    return whole;
}

static struct sequence sequence_of(struct sl_datatype *type);

static uint64_t digest_blocks(const struct sl_datatype *type)
{
    const struct sl_blocks *blocks = &type->blocks;
    if (blocks->type)
        return repeat(sequence_of(blocks->type), type->size / blocks->type->size).digest;
    struct sequence whole = empty;
    for (sl_count i = 0; i < blocks->count; i++) {
        struct sl_block block = sl_block_at(blocks, i);
        whole = join(whole, repeat(sequence_of(block.type), block.length));
    }
    return whole.digest;
}

static struct sequence sequence_of(struct sl_datatype *type)
{
    if (type->size == 0)
        return empty;
    if (sl_object_is_predefined(&type->object) && type->basic_count == 1)
        return (struct sequence){type->basic + 1U, BASE};
    if (!type->digest)
        type->digest = digest_blocks(type);
    return (struct sequence){type->digest,
                             repeat((struct sequence){0, BASE}, type->basic_count).power};
}

static void show(struct sl_block_visitor *visitor, int rank, struct sl_data data, bool is_given)
{
    if (sl_data_bytes(data) > 0)
        visitor->visit(visitor, rank, data, is_given);
}

static void among_neighbors(const struct sl_operation *operation, struct sl_block_visitor *visitor)
{
    const struct sl_topology *topology = operation->comm->topology;
    bool is_gather = operation->collective == SL_NEIGHBOR_ALLGATHER;
    for (int i = 0; i < topology->source_count; i++)
        if (topology->sources[i] != SL_PROC_NULL)
            show(visitor, topology->sources[i], sl_block_for(&operation->receive, i), false);
    for (int i = 0; i < topology->dest_count; i++)
        if (topology->dests[i] != SL_PROC_NULL)
            show(visitor, topology->dests[i], sl_block_for(&operation->send, is_gather ? 0 : i),
                 true);
}

/* A reduce-scatter has no displacements. */
static struct sl_data share_of(const struct sl_rank_blocks *blocks, int rank)
{
    return sl_slice(blocks->base, 0, blocks->counts ? blocks->counts[rank] : blocks->base.count);
}

/* The groups of an intercommunicator may share out one operand differently. */
static struct sl_data reduced_share(const struct sl_operation *operation, int rank)
{
    if (!sl_comm_is_inter(operation->comm))
        return share_of(&operation->receive, rank);
    struct sl_data whole = sl_slice(operation->receive.base, 0, 0);
    for (int member = 0; member < operation->comm->size; member++)
        whole.count += share_of(&operation->receive, member).count;
    return whole;
}

static struct sl_data given_to(const struct sl_operation *operation, int rank)
{
    const struct sl_rank_blocks *send = &operation->send, *receive = &operation->receive;
    bool is_root = sl_operation_is_at_root(operation);
    switch (operation->collective) {
    case SL_BCAST:
        return is_root ? receive->base : sl_no_data();
    case SL_SCATTER:
    case SL_SCATTERV:
        return is_root ? sl_block_for(send, rank) : sl_no_data();
    case SL_GATHER:
    case SL_GATHERV:
        if (rank != operation->root)
            return sl_no_data();
        return sl_is_in_place(send) ? sl_block_for(receive, rank) : send->base;
    case SL_ALLGATHER:
    case SL_ALLGATHERV:
        return sl_is_in_place(send) ? sl_block_for(receive, operation->comm->rank) : send->base;
    case SL_ALLTOALL:
    case SL_ALLTOALLV:
        return sl_block_for(sl_is_in_place(send) ? receive : send, rank);
    case SL_REDUCE:
        return rank == operation->root ? receive->base : sl_no_data();
    case SL_REDUCE_SCATTER:
        return reduced_share(operation, rank);
    default:
        return receive->base;
    }
}

static struct sl_data expected_of(const struct sl_operation *operation, int rank)
{
    const struct sl_rank_blocks *receive = &operation->receive;
    bool is_root = sl_operation_is_at_root(operation);
    switch (operation->collective) {
    case SL_BCAST:
    case SL_SCATTER:
    case SL_SCATTERV:
        if (rank != operation->root)
            return sl_no_data();
        return sl_is_in_place(receive) ? sl_block_for(&operation->send, rank) : receive->base;
    case SL_GATHER:
    case SL_GATHERV:
        return is_root ? sl_block_for(receive, rank) : sl_no_data();
    case SL_ALLGATHER:
    case SL_ALLGATHERV:
    case SL_ALLTOALL:
    case SL_ALLTOALLV:
        return sl_block_for(receive, rank);
    case SL_REDUCE:
        return is_root ? receive->base : sl_no_data();
    case SL_REDUCE_SCATTER:
        return reduced_share(operation, operation->comm->rank);
    default:
        return receive->base;
    }
}

void sl_visit_blocks(const struct sl_operation *operation, struct sl_block_visitor *visitor)
{
    if (operation->collective >= SL_NEIGHBOR_ALLGATHER) {
        among_neighbors(operation, visitor);
    } else if (operation->collective != SL_BARRIER) {
        for (int rank = 0; rank < operation->comm->remote_size; rank++) {
            show(visitor, rank, given_to(operation, rank), true);
            show(visitor, rank, expected_of(operation, rank), false);
        }
    }
}

struct sums {
    struct sl_block_visitor visitor;
    struct sl_portion *given, *expected;
};

/* Between neighbours, several blocks may pass from one member to another. */
static void add(struct sl_block_visitor *visitor, int rank, struct sl_data data, bool is_given)
{
    struct sums *sums = SL_CONTAINER_OF(visitor, struct sums, visitor);
    struct sl_portion *portion = is_given ? &sums->given[rank] : &sums->expected[rank];
    if (portion->bytes == 0 || !sl_portion_is_untyped(*portion))
        portion->basic = data.type->basic;
    portion->bytes += sl_data_bytes(data);
    portion->digest += repeat(sequence_of(data.type), data.count).digest;
}

void sl_find_portions(const struct sl_operation *operation, struct sl_portion *given,
                      struct sl_portion *expected)
{
    int first = sl_first_remote_in_all(operation->comm);
    sl_visit_blocks(operation, &(struct sums){{add}, given + first, expected + first}.visitor);
}
