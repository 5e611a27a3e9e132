/* Signatures: what all members must agree on in a collective, in one word that travels with its
 * messages and notes. Equal words need no further look; mismatch.h judges those that differ. */
#ifndef SL_MPI_CHECK_SIGNATURE_H
#define SL_MPI_CHECK_SIGNATURE_H
#include "mpi/comm/comm.h"
#include "mpi/datatype/datatype.h"
#include "mpi/op/op.h"

/* The call that a collective belongs to. */
enum sl_form {
    SL_NO_FORM,
    SL_FORM_BARRIER,
    SL_FORM_BCAST,
    SL_FORM_GATHER,
    SL_FORM_GATHERV,
    SL_FORM_SCATTER,
    SL_FORM_SCATTERV,
    SL_FORM_ALLGATHER,
    SL_FORM_ALLGATHERV,
    SL_FORM_ALLTOALL,
    SL_FORM_ALLTOALLV,
    SL_FORM_ALLTOALLW,
    SL_FORM_REDUCE,
    SL_FORM_ALLREDUCE,
    SL_FORM_REDUCE_SCATTER,
    SL_FORM_REDUCE_SCATTER_BLOCK,
    SL_FORM_SCAN,
    SL_FORM_EXSCAN,
    SL_FORM_NEIGHBOR_ALLGATHER,
    SL_FORM_NEIGHBOR_ALLGATHERV,
    SL_FORM_NEIGHBOR_ALLTOALL,
    SL_FORM_NEIGHBOR_ALLTOALLV,
    SL_FORM_NEIGHBOR_ALLTOALLW,

    /* Calls that use one of those for their own ends. */
    SL_FIRST_PURPOSE,
    SL_FORM_COMM_DUP = SL_FIRST_PURPOSE,
    SL_FORM_COMM_IDUP,
    SL_FORM_COMM_SPLIT,
    SL_FORM_COMM_SPLIT_TYPE,
    SL_FORM_COMM_CREATE,
    SL_FORM_INTERCOMM_CREATE,
    SL_FORM_INTERCOMM_MERGE,
    SL_FORM_CART_CREATE,
    SL_FORM_CART_SUB,
    SL_FORM_GRAPH_CREATE,
    SL_FORM_DIST_GRAPH_CREATE,
    SL_FORM_DIST_GRAPH_CREATE_ADJACENT,
    SL_FORM_WIN_CREATE,
    SL_FORM_WIN_ALLOCATE,
    SL_FORM_WIN_ALLOCATE_SHARED,
    SL_FORM_WIN_CREATE_DYNAMIC,
    SL_FORM_WIN_FENCE,
    SL_FORM_WIN_FREE,
    SL_FORM_FILE_OPEN,
    SL_FORM_FILE_SET_VIEW,
    SL_FORM_FILE_CLOSE,
    SL_FORM_AGREEMENT, /* See mpi/coll/agreement.h. */
    SL_FORM_COUNT
};

enum sl_manner { SL_BLOCKING, SL_NONBLOCKING, SL_PERSISTENT };

/* Zero is that of messages which belong to no form. */
typedef uint64_t sl_signature;

/* The first bit of each field; a field ends where the next begins. A root or a length that is too
 * large for its field loses bits, in the same way on all members. */
enum sl_signature_field {
    SL_FORM_BIT = 0,
    SL_MANNER_BIT = 6,
    SL_OP_BIT = 8,
    SL_TYPE_BIT = 12,
    SL_ROOT_BIT = 19,
    SL_HEARSAY_BIT = 36, /* The word has other fields: see sl_hearsay_of. */
    SL_BYTES_BIT = 37,
    SL_SIGNATURE_BITS = 64
};

/* Members have different handles for a user's operation, so only this much is known of one. */
enum { SL_USER_OP = SL_PREDEFINED_OPS, SL_COMMUTATIVE_USER_OP };

/* The length's field is exact below SL_MANY_BYTES. */
enum {
    SL_MANY_BYTES = 1 << (SL_SIGNATURE_BITS - SL_BYTES_BIT - 1),
    SL_BYTES_VARY = 2 * SL_MANY_BYTES - 1
};

_Static_assert(SL_FORM_COUNT <= 1 << (SL_MANNER_BIT - SL_FORM_BIT) &&
                   SL_COMMUTATIVE_USER_OP < 1 << (SL_TYPE_BIT - SL_OP_BIT) &&
                   SL_TYPE_MIXED < 1 << (SL_ROOT_BIT - SL_TYPE_BIT),
               "each field has room");

/* A signature is the `|` of these parts. */
SL_INLINE sl_signature sl_sign_root(int root)
{
    return (sl_signature)((unsigned)root % (1 << (SL_HEARSAY_BIT - SL_ROOT_BIT))) << SL_ROOT_BIT;
}

SL_INLINE sl_signature sl_sign_predefined_op(const struct sl_op *op, const struct sl_datatype *type)
{
    return op->object.index << SL_OP_BIT | (unsigned)type->basic << SL_TYPE_BIT;
}

SL_INLINE sl_signature sl_sign_manner(enum sl_manner manner)
{
    return (sl_signature)manner << SL_MANNER_BIT;
}

SL_INLINE sl_signature sl_sign_bytes(sl_count bytes)
{
    if (SL_UNLIKELY(bytes >= SL_MANY_BYTES))
        bytes = SL_MANY_BYTES + bytes % (SL_MANY_BYTES - 1);
    return (sl_signature)bytes << SL_BYTES_BIT;
}

SL_INLINE bool sl_is_hearsay(sl_signature signature)
{
    return signature >> SL_HEARSAY_BIT & 1;
}

/* In place of sl_sign_bytes, where the members share no one length. It may also cover that up. */
#define SL_SIGN_VARYING_BYTES ((sl_signature)SL_BYTES_VARY << SL_BYTES_BIT)

/* The communicator's next collective, which must follow at once, is part of this call. Of calls
 * that are made of one another, the outermost counts. */
static inline void sl_declare(struct sl_comm *comm, enum sl_form purpose)
{
    struct sl_comm *all = sl_comm_all(comm);
    if (!all->purpose)
        all->purpose = (uint8_t)purpose;
}

/* The form of the collective that now begins on an intracommunicator: what was declared, if any. */
SL_INLINE sl_signature sl_sign_form(struct sl_comm *comm, enum sl_form form)
{
    if (SL_UNLIKELY(comm->purpose)) {
        form = comm->purpose;
        comm->purpose = SL_NO_FORM;
    }
    return form;
}

#endif
