/* From the model's parties to MPI's arguments. Those that MPI ignores are passed as rubbish. */
#include "mpi/coll/trial.h"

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

static int move(const struct trial *trial, struct arguments *from, struct arguments *to,
                MPI_Comm comm)
{
    switch (trial->collective) {
    case BCAST:
        return MPI_Bcast(to->buffer, to->count, to->type, trial->root, comm);
    case GATHER:
        return MPI_Gather(from->buffer, from->count, from->type, to->buffer, to->count, to->type,
                          trial->root, comm);
    case GATHERV:
        return MPI_Gatherv(from->buffer, from->count, from->type, to->buffer, to->counts,
                           to->displacements, to->type, trial->root, comm);
    case SCATTER:
        return MPI_Scatter(from->buffer, from->count, from->type, to->buffer, to->count, to->type,
                           trial->root, comm);
    case SCATTERV:
        return MPI_Scatterv(from->buffer, from->counts, from->displacements, from->type, to->buffer,
                            to->count, to->type, trial->root, comm);
    case ALLGATHER:
        return MPI_Allgather(from->buffer, from->count, from->type, to->buffer, to->count, to->type,
                             comm);
    case ALLGATHERV:
        return MPI_Allgatherv(from->buffer, from->count, from->type, to->buffer, to->counts,
                              to->displacements, to->type, comm);
    case ALLTOALL:
        return MPI_Alltoall(from->buffer, from->count, from->type, to->buffer, to->count, to->type,
                            comm);
    case ALLTOALLV:
        return MPI_Alltoallv(from->buffer, from->counts, from->displacements, from->type,
                             to->buffer, to->counts, to->displacements, to->type, comm);
    default:
        return MPI_Alltoallw(from->buffer, from->counts, from->byte_displacements, from->types,
                             to->buffer, to->counts, to->byte_displacements, to->types, comm);
    }
}

static int reduce(const struct trial *trial, struct arguments *from, void *to, MPI_Op op,
                  MPI_Comm comm)
{
    switch (trial->collective) {
    case REDUCE:
        return MPI_Reduce(from->buffer, to, from->count, from->type, op, trial->root, comm);
    case ALLREDUCE:
        return MPI_Allreduce(from->buffer, to, from->count, from->type, op, comm);
    case REDUCE_SCATTER:
        return MPI_Reduce_scatter(from->buffer, to, from->counts, from->type, op, comm);
    case REDUCE_SCATTER_BLOCK:
        return MPI_Reduce_scatter_block(from->buffer, to, from->count, from->type, op, comm);
    case SCAN:
        return MPI_Scan(from->buffer, to, from->count, from->type, op, comm);
    default:
        return MPI_Exscan(from->buffer, to, from->count, from->type, op, comm);
    }
}

static void call(const struct trial *trial, int own_rank, struct arguments from,
                 struct arguments to, MPI_Comm comm)
{
    const struct shape *shape = &shapes[trial->collective];
    bool is_root = own_rank == trial->root;
    if (to.buffer == MPI_IN_PLACE || (shape->flow == TO_ROOT && !is_root))
        spoil(&to);
    if (shape->traits & REDUCES) {
        MPI_Op op = MPI_SUM;
        if (trial->ordered)
            MPI_Op_create(compose_words, false, &op);
        CHECK_EQUAL(reduce(trial, &from, to.buffer, op, comm), MPI_SUCCESS);
        if (trial->ordered)
            MPI_Op_free(&op);
        return;
    }
    if (from.buffer == MPI_IN_PLACE || (shape->flow == FROM_ROOT && !is_root))
        spoil(&from);
    CHECK_EQUAL(move(trial, &from, &to, comm), MPI_SUCCESS);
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
    call(trial, own_rank, from, to, comm);
    const char *fault = party_fault(&party, trial, own_rank);
    if (fault)
        job_fail(__FILE__, __LINE__, "%s", fault);

    if (trial->scrambled) {
        MPI_Type_free(&from.type);
        MPI_Type_free(&to.type);
    }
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
