#include "mpi/check/mismatch.h"

#include "mpi/op/kernels.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define MISMATCH "mismatched collectives: "

static const char *const names[SL_FORM_COUNT] = {
    [SL_FORM_BARRIER] = "Barrier",
    [SL_FORM_BCAST] = "Bcast",
    [SL_FORM_GATHER] = "Gather",
    [SL_FORM_GATHERV] = "Gatherv",
    [SL_FORM_SCATTER] = "Scatter",
    [SL_FORM_SCATTERV] = "Scatterv",
    [SL_FORM_ALLGATHER] = "Allgather",
    [SL_FORM_ALLGATHERV] = "Allgatherv",
    [SL_FORM_ALLTOALL] = "Alltoall",
    [SL_FORM_ALLTOALLV] = "Alltoallv",
    [SL_FORM_ALLTOALLW] = "Alltoallw",
    [SL_FORM_REDUCE] = "Reduce",
    [SL_FORM_ALLREDUCE] = "Allreduce",
    [SL_FORM_REDUCE_SCATTER] = "Reduce_scatter",
    [SL_FORM_REDUCE_SCATTER_BLOCK] = "Reduce_scatter_block",
    [SL_FORM_SCAN] = "Scan",
    [SL_FORM_EXSCAN] = "Exscan",
    [SL_FORM_NEIGHBOR_ALLGATHER] = "Neighbor_allgather",
    [SL_FORM_NEIGHBOR_ALLGATHERV] = "Neighbor_allgatherv",
    [SL_FORM_NEIGHBOR_ALLTOALL] = "Neighbor_alltoall",
    [SL_FORM_NEIGHBOR_ALLTOALLV] = "Neighbor_alltoallv",
    [SL_FORM_NEIGHBOR_ALLTOALLW] = "Neighbor_alltoallw",
    [SL_FORM_COMM_DUP] = "Comm_dup",
    [SL_FORM_COMM_IDUP] = "Comm_idup",
    [SL_FORM_COMM_SPLIT] = "Comm_split",
    [SL_FORM_COMM_SPLIT_TYPE] = "Comm_split_type",
    [SL_FORM_COMM_CREATE] = "Comm_create",
    [SL_FORM_INTERCOMM_CREATE] = "Intercomm_create",
    [SL_FORM_INTERCOMM_MERGE] = "Intercomm_merge",
    [SL_FORM_CART_CREATE] = "Cart_create",
    [SL_FORM_CART_SUB] = "Cart_sub",
    [SL_FORM_GRAPH_CREATE] = "Graph_create",
    [SL_FORM_DIST_GRAPH_CREATE] = "Dist_graph_create",
    [SL_FORM_DIST_GRAPH_CREATE_ADJACENT] = "Dist_graph_create_adjacent",
    [SL_FORM_WIN_CREATE] = "Win_create",
    [SL_FORM_WIN_ALLOCATE] = "Win_allocate",
    [SL_FORM_WIN_ALLOCATE_SHARED] = "Win_allocate_shared",
    [SL_FORM_WIN_CREATE_DYNAMIC] = "Win_create_dynamic",
    [SL_FORM_WIN_FENCE] = "Win_fence",
    [SL_FORM_WIN_FREE] = "Win_free",
    [SL_FORM_FILE_OPEN] = "File_open",
    [SL_FORM_FILE_SET_VIEW] = "File_set_view",
    [SL_FORM_FILE_CLOSE] = "File_close",
};

struct fields {
    int form, manner, op, type, root, bytes;
};

/* In the order in which they are looked for. */
enum difference { NONE, CALL, ROOT, OP, TYPE, BYTES };
enum { DIFFERENCE_BITS = 3 };

struct bits {
    int first, end;
};

static const struct bits form_bits = {SL_FORM_BIT, SL_MANNER_BIT},
                         manner_bits = {SL_MANNER_BIT, SL_OP_BIT};

static const struct bits bits_of[1 << DIFFERENCE_BITS] = {
    [CALL] = {SL_FORM_BIT, SL_OP_BIT},
    [ROOT] = {SL_ROOT_BIT, SL_HEARSAY_BIT},
    [OP] = {SL_OP_BIT, SL_TYPE_BIT},
    [TYPE] = {SL_TYPE_BIT, SL_ROOT_BIT},
    [BYTES] = {SL_BYTES_BIT, SL_SIGNATURE_BITS}};

/* Hearsay keeps the form. Then it says what differs, and gives that field of each side. */
static const struct bits difference_bits = {SL_MANNER_BIT, SL_MANNER_BIT + DIFFERENCE_BITS},
                         side_bits[2] = {{SL_MANNER_BIT + DIFFERENCE_BITS, SL_HEARSAY_BIT},
                                         {SL_BYTES_BIT, SL_SIGNATURE_BITS}};
_Static_assert(SL_HEARSAY_BIT - SL_MANNER_BIT - DIFFERENCE_BITS >= SL_SIGNATURE_BITS - SL_BYTES_BIT,
               "hearsay has room for two lengths");

static sl_signature mask_of(struct bits bits)
{
    return ((UINT64_C(1) << (bits.end - bits.first)) - 1) << bits.first;
}

static int field(sl_signature signature, struct bits bits)
{
    return (int)((signature & mask_of(bits)) >> bits.first);
}

static sl_signature with_field(sl_signature signature, struct bits bits, int value)
{
    return (signature & ~mask_of(bits)) | ((sl_signature)value << bits.first & mask_of(bits));
}

static struct fields fields_of(sl_signature signature)
{
    return (struct fields){field(signature, form_bits),     field(signature, manner_bits),
                           field(signature, bits_of[OP]),   field(signature, bits_of[TYPE]),
                           field(signature, bits_of[ROOT]), field(signature, bits_of[BYTES])};
}

static bool hold_same_numbers(int type, int other)
{
    return type == other || (type < SL_PREDEFINED_TYPES && other < SL_PREDEFINED_TYPES &&
                             sl_number_of(&sl_predefined_datatypes[type]) ==
                                 sl_number_of(&sl_predefined_datatypes[other]));
}

static enum difference difference_of(sl_signature own_signature, sl_signature their_signature)
{
    struct fields own = fields_of(own_signature), theirs = fields_of(their_signature);
    if (own.form != theirs.form || own.manner != theirs.manner)
        return CALL;
    if (own.root != theirs.root)
        return ROOT;
    if (own.op != theirs.op)
        return OP;
    if (own.bytes > 0 && theirs.bytes > 0 && !hold_same_numbers(own.type, theirs.type))
        return TYPE;
    return own.bytes != theirs.bytes ? BYTES : NONE;
}

bool sl_signatures_agree(sl_signature own, sl_signature theirs)
{
    return !sl_is_hearsay(theirs) && difference_of(own, theirs) == NONE;
}

bool sl_is_same_call(sl_signature own, sl_signature theirs)
{
    return difference_of(own, theirs) != CALL;
}

sl_signature sl_hearsay_of(sl_signature own, sl_signature theirs)
{
    if (sl_is_hearsay(theirs))
        return theirs;
    enum difference difference = difference_of(own, theirs);
    sl_signature hearsay = (own & mask_of(form_bits)) | UINT64_C(1) << SL_HEARSAY_BIT;
    hearsay = with_field(hearsay, difference_bits, (int)difference);
    hearsay = with_field(hearsay, side_bits[0], field(own, bits_of[difference]));
    return with_field(hearsay, side_bits[1], field(theirs, bits_of[difference]));
}

/* A side that this rank is not on. What hearsay leaves out is taken to be as in its own call. */
static sl_signature other_side(sl_signature own, sl_signature hearsay)
{
    sl_signature rest = with_field(own, form_bits, field(hearsay, form_bits));
    struct bits bits = bits_of[field(hearsay, difference_bits)];
    sl_signature first = with_field(rest, bits, field(hearsay, side_bits[0]));
    return difference_of(own, first) != NONE ? first
                                             : with_field(rest, bits, field(hearsay, side_bits[1]));
}

struct sl_phrase sl_phrase(const char *format, ...)
{
    struct sl_phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

struct sl_phrase sl_call_of(sl_signature signature)
{
    struct fields call = fields_of(signature);
    const char *name = call.form < SL_FORM_COUNT ? names[call.form] : NULL;
    if (call.form == SL_FORM_AGREEMENT)
        return sl_phrase("a collective under SLUICE_CHECK");
    if (!name)
        return sl_phrase("another collective");
    if (call.form >= SL_FIRST_PURPOSE || call.manner == SL_BLOCKING)
        return sl_phrase("MPI_%s", name);
    return call.manner == SL_PERSISTENT ? sl_phrase("MPI_%s_init", name)
                                        : sl_phrase("MPI_I%c%s", tolower(*name), name + 1);
}

static struct sl_phrase member(const struct sl_comm *comm, int rank)
{
    if (!sl_comm_is_inter(comm))
        return sl_phrase("rank %d", rank);
    int local_rank = rank - (comm->whole->rank - comm->rank);
    if (local_rank >= 0 && local_rank < comm->size)
        return sl_phrase("local rank %d", local_rank);
    return sl_phrase("remote rank %d", local_rank < 0 ? rank : rank - comm->size);
}

static struct sl_phrase self(const struct sl_comm *comm)
{
    return member(comm, sl_comm_is_inter(comm) ? comm->whole->rank : comm->rank);
}

static const char *op_name(int op)
{
    return op == SL_USER_OP               ? "a user's, not commutative"
           : op == SL_COMMUTATIVE_USER_OP ? "a user's, commutative"
                                          : sl_predefined_ops[op].name;
}

static struct sl_phrase argument(const struct sl_comm *comm, struct fields call,
                                 enum difference difference)
{
    switch (difference) {
    case ROOT:
        return sl_phrase(" with %s as root", member(comm, call.root).text);
    case OP:
        return sl_phrase(" with op %s", op_name(call.op));
    case TYPE:
        return sl_phrase(" with datatype %s", call.type < SL_PREDEFINED_TYPES
                                                  ? sl_predefined_datatypes[call.type].name
                                                  : "of mixed elements");
    case BYTES:
        if (call.bytes == SL_BYTES_VARY)
            return sl_phrase(" with another count");
        return call.bytes < SL_MANY_BYTES
                   ? sl_phrase(" with a count that makes %d bytes", call.bytes)
                   : sl_phrase(" with its own count of %d MiB or more", SL_MANY_BYTES / SL_MIB);
    default:
        return (struct sl_phrase){""};
    }
}

sl_status sl_fail_mismatch(const struct sl_comm *comm, sl_signature own, int rank,
                           sl_signature theirs)
{
    bool is_hearsay = sl_is_hearsay(theirs);
    if (is_hearsay)
        theirs = other_side(own, theirs);
    struct fields own_call = fields_of(own), their_call = fields_of(theirs);
    enum difference difference = difference_of(own, theirs);
    if (difference == NONE)
        return sl_fail(SL_ERR_NOT_SAME,
                       MISMATCH "%s calls %s, but %s has found that not all ranks make that call "
                                "with the same arguments",
                       self(comm).text, sl_call_of(own).text, member(comm, rank).text);
    bool is_longer = difference == BYTES && their_call.bytes > own_call.bytes &&
                     their_call.bytes != SL_BYTES_VARY && own_call.bytes < SL_MANY_BYTES;
    return sl_fail(is_longer ? SL_ERR_TRUNCATE : SL_ERR_NOT_SAME,
                   MISMATCH "%s calls %s%s, but %s%s calls %s%s", self(comm).text,
                   sl_call_of(own).text, argument(comm, own_call, difference).text,
                   member(comm, rank).text, is_hearsay ? " knows of one that" : "",
                   sl_call_of(theirs).text, argument(comm, their_call, difference).text);
}

sl_status sl_fail_length(const struct sl_comm *comm, sl_signature own, int rank, sl_count bytes,
                         sl_count room)
{
    return sl_fail(bytes > room ? SL_ERR_TRUNCATE : SL_ERR_NOT_SAME,
                   MISMATCH "%s calls %s with a count that expects %" PRId64
                            " bytes, but %s calls %s with one that sends it %" PRId64,
                   self(comm).text, sl_call_of(own).text, room, member(comm, rank).text,
                   sl_call_of(own).text, bytes);
}

sl_status sl_fail_argument(const struct sl_comm *comm, sl_signature own, const char *own_text,
                           int rank, const char *their_text)
{
    return sl_fail(SL_ERR_NOT_SAME, MISMATCH "%s calls %s with %s, but %s calls %s with %s",
                   self(comm).text, sl_call_of(own).text, own_text, member(comm, rank).text,
                   sl_call_of(own).text, their_text);
}

sl_status sl_fail_order(const struct sl_comm *comm, sl_signature own, int rank, sl_signature theirs)
{
    return sl_fail(SL_ERR_NOT_SAME,
                   MISMATCH "%s calls %s and %s calls %s, but after different series of "
                            "collectives on this communicator",
                   self(comm).text, sl_call_of(own).text, member(comm, rank).text,
                   sl_call_of(theirs).text);
}
