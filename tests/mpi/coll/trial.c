/* From the model's parties to MPI's arguments. Those that MPI ignores are passed as rubbish. */
#include "mpi/coll/trial.h"

#include "mpi/coll/manners.h"

#include <stddef.h>

enum { WORD_BYTES = sizeof(uint64_t) };

struct arguments {
    void *buffer;
    int count;
    MPI_Datatype type;
    int counts[MAX_RANKS], displacements[MAX_RANKS], byte_displacements[MAX_RANKS];
    MPI_Datatype types[MAX_RANKS];
};

static void compose_words(void *in, void *inout, int *count, MPI_Datatype *type)
{
    MPI_Aint lb, extent;
    MPI_Type_get_extent(*type, &lb, &extent);
    compose_all(in, inout, *count, lb, extent);
}

/* A type of `length` words in this layout. */
static MPI_Datatype new_type(enum layout layout, int length)
{
    MPI_Aint shift = (MPI_Aint)placements[layout].shift * WORD_BYTES;
    MPI_Aint stride = (MPI_Aint)placements[layout].stride * WORD_BYTES;
    MPI_Datatype run, shifted, type;
    MPI_Type_create_hvector(length, 1, stride, MPI_UINT64_T, &run);
    MPI_Type_create_hindexed_block(1, 1, &shift, run, &shifted);
    MPI_Type_create_resized(shifted, shift, length * stride, &type);
    MPI_Type_commit(&type);
    MPI_Type_free(&run);
    MPI_Type_free(&shifted);
    return type;
}

/* An element is one word, or if `bundled` a whole unit. */
static void describe(struct arguments *arguments, const struct side *side,
                     const struct trial *trial, bool bundled)
{
    int unit_elements = bundled ? 1 : trial->unit_words;
    arguments->buffer = side->in_place ? MPI_IN_PLACE : side->buffer;
    arguments->count = side->units[0] * unit_elements;
    arguments->type = MPI_UINT64_T;
    if (trial->scrambled)
        arguments->type = new_type(side->layout, bundled ? trial->unit_words : 1);
    for (int peer = 0; peer < trial->size; peer++) {
        arguments->counts[peer] = side->units[peer] * unit_elements;
        arguments->displacements[peer] = side->displacements[peer] * unit_elements;
        arguments->byte_displacements[peer] = side->displacements[peer] * trial->unit_words *
                                              placements[side->layout].stride * WORD_BYTES;
        arguments->types[peer] = arguments->type;
    }
}

static void spoil(struct arguments *arguments)
{
    *arguments =
        (struct arguments){.buffer = arguments->buffer == MPI_IN_PLACE ? MPI_IN_PLACE : NULL,
                           .count = -1,
                           .type = MPI_DATATYPE_NULL};
}

/* Half the trials block, as only those can go direct. */
static enum manner manner_of(const struct trial *trial)
{
    return trial->salt % 2 == 0 ? BLOCKING : trial->salt % 4 == 1 ? NONBLOCKING : PERSISTENT;
}

static int move(const struct trial *trial, struct arguments *from, struct arguments *to,
                MPI_Comm comm, MPI_Request *request)
{
    enum manner manner = manner_of(trial);
    switch (trial->collective) {
    case BCAST:
        return BEGIN(manner, request, bcast, Bcast, to->buffer, to->count, to->type, trial->root,
                     comm);
    case GATHER:
        return BEGIN(manner, request, gather, Gather, from->buffer, from->count, from->type,
                     to->buffer, to->count, to->type, trial->root, comm);
    case GATHERV:
        return BEGIN(manner, request, gatherv, Gatherv, from->buffer, from->count, from->type,
                     to->buffer, to->counts, to->displacements, to->type, trial->root, comm);
    case SCATTER:
        return BEGIN(manner, request, scatter, Scatter, from->buffer, from->count, from->type,
                     to->buffer, to->count, to->type, trial->root, comm);
    case SCATTERV:
        return BEGIN(manner, request, scatterv, Scatterv, from->buffer, from->counts,
                     from->displacements, from->type, to->buffer, to->count, to->type, trial->root,
                     comm);
    case ALLGATHER:
        return BEGIN(manner, request, allgather, Allgather, from->buffer, from->count, from->type,
                     to->buffer, to->count, to->type, comm);
    case ALLGATHERV:
        return BEGIN(manner, request, allgatherv, Allgatherv, from->buffer, from->count, from->type,
                     to->buffer, to->counts, to->displacements, to->type, comm);
    case ALLTOALL:
        return BEGIN(manner, request, alltoall, Alltoall, from->buffer, from->count, from->type,
                     to->buffer, to->count, to->type, comm);
    case ALLTOALLV:
        return BEGIN(manner, request, alltoallv, Alltoallv, from->buffer, from->counts,
                     from->displacements, from->type, to->buffer, to->counts, to->displacements,
                     to->type, comm);
    default:
        return BEGIN(manner, request, alltoallw, Alltoallw, from->buffer, from->counts,
                     from->byte_displacements, from->types, to->buffer, to->counts,
                     to->byte_displacements, to->types, comm);
    }
}

static int reduce(const struct trial *trial, struct arguments *from, void *to, MPI_Op op,
                  MPI_Comm comm, MPI_Request *request)
{
    enum manner manner = manner_of(trial);
    switch (trial->collective) {
    case REDUCE:
        return BEGIN(manner, request, reduce, Reduce, from->buffer, to, from->count, from->type, op,
                     trial->root, comm);
    case ALLREDUCE:
        return BEGIN(manner, request, allreduce, Allreduce, from->buffer, to, from->count,
                     from->type, op, comm);
    case REDUCE_SCATTER:
        return BEGIN(manner, request, reduce_scatter, Reduce_scatter, from->buffer, to,
                     from->counts, from->type, op, comm);
    case REDUCE_SCATTER_BLOCK:
        return BEGIN(manner, request, reduce_scatter_block, Reduce_scatter_block, from->buffer, to,
                     from->count, from->type, op, comm);
    case SCAN:
        return BEGIN(manner, request, scan, Scan, from->buffer, to, from->count, from->type, op,
                     comm);
    default:
        return BEGIN(manner, request, exscan, Exscan, from->buffer, to, from->count, from->type, op,
                     comm);
    }
}

static void call(const struct trial *trial, int own_rank, struct arguments from,
                 struct arguments to, MPI_Comm comm, MPI_Request *request)
{
    const struct shape *shape = &shapes[trial->collective];
    bool is_root = own_rank == trial->root;
    if (to.buffer == MPI_IN_PLACE || (shape->flow == TO_ROOT && !is_root))
        spoil(&to);
    if (shape->traits & REDUCES) {
        MPI_Op op = MPI_SUM;
        if (trial->ordered)
            MPI_Op_create(compose_words, false, &op);
        CHECK_EQUAL(reduce(trial, &from, to.buffer, op, comm, request), MPI_SUCCESS);
        if (trial->ordered)
            MPI_Op_free(&op);
        return;
    }
    if (from.buffer == MPI_IN_PLACE || (shape->flow == FROM_ROOT && !is_root))
        spoil(&from);
    CHECK_EQUAL(move(trial, &from, &to, comm, request), MPI_SUCCESS);
}

void run_trial(const struct trial *trial, MPI_Comm comm)
{
    int own_rank;
    struct party party;
    struct arguments from, to;
    MPI_Comm_rank(comm, &own_rank);
    party_prepare(&party, trial, own_rank);

    bool may_bundle = trial->scrambled && !(shapes[trial->collective].traits & REDUCES);
    describe(&from, &party.send, trial, may_bundle && own_rank % 2 == 0);
    describe(&to, &party.receive, trial, may_bundle && own_rank % 3 == 1);
    /* A request outlives its operation, its types and the arrays of counts. */
    MPI_Request request;
    call(trial, own_rank, from, to, comm, &request);
    if (trial->scrambled) {
        MPI_Type_free(&from.type);
        MPI_Type_free(&to.type);
    }
    finish(manner_of(trial), &request);
    const char *fault = party_fault(&party, trial, own_rank);
    if (fault)
        job_fail(__FILE__, __LINE__, "%s", fault);
    party_free(&party);
}

void warm_up(MPI_Comm comm)
{
    for (int i = 0; i < 16; i++)
        MPI_Barrier(comm);
}

void on_each_size(void (*test)(MPI_Comm comm, int comm_size))
{
    for (int comm_size = 1, next = 2; comm_size <= size;) {
        MPI_Comm comm;
        MPI_Comm_split(WORLD, rank < comm_size ? 0 : MPI_UNDEFINED, -rank, &comm);
        if (comm != MPI_COMM_NULL) {
            test(comm, comm_size);
            MPI_Comm_free(&comm);
        }
        next += comm_size;
        comm_size = next - comm_size;
    }
}

MPI_Info new_hint(const char *algorithms)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, "sluice_algorithm", algorithms);
    return info;
}

void on_each_method(void (*check)(MPI_Comm comm))
{
    static const char *const methods[] = {
        "auto",          "direct",     "flat",     "binomial", "knomial",  "pipeline",
        "ring",          "doubling",   "halving",  "bruck",    "pairwise", "scatter_allgather",
        "dissemination", "node_aware", "multicast"};
    for (size_t i = 0; i < sizeof methods / sizeof *methods; i++) {
        MPI_Comm comm;
        MPI_Info info = new_hint(methods[i]);
        MPI_Comm_dup_with_info(WORLD, info, &comm);
        warm_up(comm);
        check(comm);
        MPI_Comm_free(&comm);
        MPI_Info_free(&info);
    }
}
