/* A bad argument gives the standard's class, and a message with the call, the argument and its
 * value. Each call here fails on every rank before it communicates. Runs on two ranks. */
#include "support/job.h"

#include <stddef.h>

#define NOT_A(type) ((type)0x7654321)

/* REFUSED(Send, RANK, "dest is 2", arguments...) */
#define REFUSED(function, class, cause, ...)                                                     \
    check_refusal(__LINE__, MPI_##function(__VA_ARGS__), "MPI_" #function ": ", MPI_ERR_##class, \
                  cause)

static int in[8], out[8], number, flag;
static const int ones[] = {1, 1}, places[] = {0, 1};
static MPI_Request request;
static MPI_Status status;

static void check_refusal(int line, int code, const char *call, int class, const char *cause)
{
    job_check_error(__FILE__, line, code, class, call);
    job_check_error(__FILE__, line, code, class, cause);
}

JOB_TEST(ranks_and_tags)
{
    job_return_errors();
    REFUSED(Send, RANK, "dest is 2, but the communicator's ranks are 0 to 1", in, 1, MPI_INT, 2, 0,
            WORLD);
    REFUSED(Send, RANK, "dest is 1,", in, 1, MPI_INT, 1, 0, MPI_COMM_SELF);
    REFUSED(Isend, RANK, "(MPI_ANY_SOURCE)", in, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
    REFUSED(Recv, RANK, "source is -9", out, 1, MPI_INT, -9, 0, WORLD, &status);
    REFUSED(Probe, RANK, "source is", MPI_ROOT, 0, WORLD, &status);
    REFUSED(Bcast, ROOT, "root is 2", out, 1, MPI_INT, 2, WORLD);
    REFUSED(Reduce, ROOT, "(MPI_PROC_NULL)", in, out, 1, MPI_INT, MPI_SUM, MPI_PROC_NULL, WORLD);
    REFUSED(Send, TAG, "tag is -", in, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD);
    REFUSED(Irecv, TAG, "tag is -7", out, 1, MPI_INT, 0, -7, WORLD, &request);
    REFUSED(Sendrecv, TAG, "recvtag is -7", in, 1, MPI_INT, 0, 0, out, 1, MPI_INT, 0, -7, WORLD,
            &status);

    MPI_Group group;
    MPI_Comm_group(WORLD, &group);
    REFUSED(Group_translate_ranks, RANK, "ranks1[1] is -", group, 2, (int[]){0, MPI_ROOT}, group,
            out);
    MPI_Group_free(&group);
}

JOB_TEST(counts)
{
    job_return_errors();
    const MPI_Count huge = INT64_MAX / 2 + 1;
    REFUSED(Send, COUNT, "count is -1", in, -1, MPI_INT, 0, 0, WORLD);
    REFUSED(Recv_c, COUNT, "count is -5000000000", out, -5000000000, MPI_INT, 0, 0, WORLD, &status);
    REFUSED(Send_c, COUNT, "4611686018427387904, at 4 bytes", in, huge, MPI_INT, 0, 0, WORLD);
    REFUSED(Alltoall_c, COUNT, "counts for sendbuf", in, huge, MPI_BYTE, out, huge, MPI_BYTE,
            WORLD);
    REFUSED(Reduce_scatter_c, COUNT, "counts for sendbuf", in, out, (MPI_Count[]){huge, huge},
            MPI_BYTE, MPI_BOR, WORLD);
    REFUSED(Allgatherv, COUNT, "recvcounts[1] is -3", in, 1, MPI_INT, out, (int[]){1, -3}, places,
            MPI_INT, WORLD);
    REFUSED(Waitall, COUNT, "count is -2", -2, &request, &status);
    REFUSED(Alloc_mem, ARG, "size is -1", -1, MPI_INFO_NULL, out);
}

JOB_TEST(handles_that_are_null_or_made_up)
{
    job_return_errors();
    MPI_Datatype type;
    REFUSED(Barrier, COMM, "comm is MPI_COMM_NULL", MPI_COMM_NULL);
    REFUSED(Barrier, COMM, "comm is 0x7654321, which is not a communicator", NOT_A(MPI_Comm));
    REFUSED(Barrier, COMM, "comm is 0,", (MPI_Comm)0);
    REFUSED(Barrier, COMM, "not a communicator", (MPI_Comm)MPI_INT);
    REFUSED(Send, TYPE, "datatype is MPI_DATATYPE_NULL", in, 1, MPI_DATATYPE_NULL, 0, 0, WORLD);
    REFUSED(Send, TYPE, "datatype is 0,", in, 1, (MPI_Datatype)0, 0, 0, WORLD);
    REFUSED(Send, TYPE, "datatype is 0x1,", in, 1, (MPI_Datatype)1, 0, 0, WORLD);
    REFUSED(Type_size, TYPE, "datatype is 0x7654321", NOT_A(MPI_Datatype), &number);
    REFUSED(Type_create_struct, TYPE, "array_of_types[1] is MPI_DATATYPE_NULL", 2, ones,
            (MPI_Aint[]){0, 4}, (MPI_Datatype[]){MPI_INT, MPI_DATATYPE_NULL}, &type);
    REFUSED(Allreduce, OP, "op is MPI_OP_NULL", in, out, 1, MPI_INT, MPI_OP_NULL, WORLD);
    REFUSED(Allreduce, OP, "op is 0,", in, out, 1, MPI_INT, (MPI_Op)0, WORLD);
    REFUSED(Allreduce, OP, "MPI_BAND", in, out, 1, MPI_FLOAT, MPI_BAND, WORLD);
    REFUSED(Group_size, GROUP, "group is MPI_GROUP_NULL", MPI_GROUP_NULL, &number);
    REFUSED(Comm_set_errhandler, ERRHANDLER, "errhandler is MPI_ERRHANDLER_NULL", WORLD,
            MPI_ERRHANDLER_NULL);
    REFUSED(Wait, REQUEST, "request is 0x7654321", &(MPI_Request){NOT_A(MPI_Request)}, &status);
    REFUSED(Start, REQUEST, "request is MPI_REQUEST_NULL", &(MPI_Request){MPI_REQUEST_NULL});
    REFUSED(Waitall, REQUEST, "array_of_requests[1] is 0x7654321", 2,
            (MPI_Request[]){MPI_REQUEST_NULL, NOT_A(MPI_Request)}, MPI_STATUSES_IGNORE);
    REFUSED(Mrecv, REQUEST, "message is MPI_MESSAGE_NULL", out, 1, MPI_INT,
            &(MPI_Message){MPI_MESSAGE_NULL}, &status);
    REFUSED(Alloc_mem, INFO, "info is 0x7654321", 1, NOT_A(MPI_Info), out);
}

JOB_TEST(handles_that_are_freed_or_not_committed)
{
    job_return_errors();
    MPI_Datatype type;
    MPI_Type_contiguous(2, MPI_INT, &type);
    REFUSED(Send, TYPE, "not committed", in, 1, type, 0, 0, WORLD);
    MPI_Type_free(&(MPI_Datatype){type});
    REFUSED(Type_free, TYPE, "a datatype that has been freed", &type);

    MPI_Comm comm;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_free(&(MPI_Comm){comm});
    REFUSED(Comm_rank, COMM, "a communicator that has been freed", comm, &number);

    MPI_Recv_init(out, 1, MPI_INT, 0, 0, WORLD, &request);
    MPI_Request_free(&(MPI_Request){request});
    REFUSED(Test, REQUEST, "a request that has been freed", &request, &flag, &status);
}

JOB_TEST(buffers)
{
    job_return_errors();
    const MPI_Datatype ints[] = {MPI_INT, MPI_INT};
    const int bytes[] = {0, sizeof(int)};
    REFUSED(Send, BUFFER, "buf is NULL, but should hold 12 bytes", NULL, 3, MPI_INT, 0, 0, WORLD);
    REFUSED(Recv, BUFFER, "buf is MPI_IN_PLACE", MPI_IN_PLACE, 1, MPI_INT, 0, 0, WORLD, &status);
    REFUSED(Allreduce, BUFFER, "recvbuf is MPI_IN_PLACE", in, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM,
            WORLD);
    REFUSED(Reduce, BUFFER, "sendbuf is MPI_IN_PLACE", MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM,
            1 - rank, WORLD);
    REFUSED(Gather, BUFFER, "recvbuf is NULL, but should hold 8", in, 1, MPI_INT, NULL, 1, MPI_INT,
            rank, WORLD);
    REFUSED(Allgatherv, BUFFER, "recvbuf is NULL", in, 1, MPI_INT, NULL, ones, places, MPI_INT,
            WORLD);
    REFUSED(Alltoallw, BUFFER, "sendbuf is NULL", NULL, ones, bytes, ints, out, ones, bytes, ints,
            WORLD);
    REFUSED(Pack, BUFFER, "outbuf is NULL", in, 1, MPI_INT, NULL, 4, &(int){0}, WORLD);
    REFUSED(Buffer_attach, BUFFER, "buffer is NULL", NULL, 1000);

    REFUSED(Allreduce, BUFFER, "overlaps", out, out, 1, MPI_INT, MPI_SUM, WORLD);
    REFUSED(Exscan, BUFFER, "overlaps", out, out, 1, MPI_INT, MPI_SUM, WORLD);
    REFUSED(Reduce_local, BUFFER, "overlaps", out, out, 1, MPI_INT, MPI_SUM);
    REFUSED(Reduce_scatter_block, BUFFER, "overlaps", out, out, 1, MPI_INT, MPI_SUM, WORLD);
    REFUSED(Allgather, BUFFER, "overlaps", &out[rank], 1, MPI_INT, out, 1, MPI_INT, WORLD);
    REFUSED(Scatterv, BUFFER, "overlaps", out, ones, places, MPI_INT, &out[rank], 1, MPI_INT, rank,
            WORLD);
    REFUSED(Alltoallw, BUFFER, "overlaps", out, ones, bytes, ints, out, ones, bytes, ints, WORLD);
}

JOB_TEST(null_pointers_and_unknown_constants)
{
    job_return_errors();
    MPI_Datatype type;
    MPI_Op op;
    REFUSED(Comm_rank, ARG, "rank is NULL", WORLD, NULL);
    REFUSED(Comm_free, ARG, "comm is NULL", NULL);
    REFUSED(Initialized, ARG, "flag is NULL", NULL);
    REFUSED(Isend, ARG, "request is NULL", in, 1, MPI_INT, 0, 0, WORLD, NULL);
    REFUSED(Waitall, ARG, "array_of_requests is NULL", 1, NULL, MPI_STATUSES_IGNORE);
    REFUSED(Alltoallv, ARG, "rdispls is NULL", in, ones, places, MPI_INT, out, ones, NULL, MPI_INT,
            WORLD);
    REFUSED(Op_create, ARG, "user_fn is NULL", NULL, 1, &op);
    REFUSED(Get_count, ARG, "status is MPI_STATUS_IGNORE", MPI_STATUS_IGNORE, MPI_INT, &number);
    if (MPI_STATUS_IGNORE != NULL)
        REFUSED(Recv, ARG, "status is NULL", out, 1, MPI_INT, 0, 0, WORLD, NULL);

    REFUSED(Comm_get_attr, KEYVAL, "keyval is", WORLD, MPI_WIN_BASE, out, &flag);
    REFUSED(Type_create_subarray, ARG, "order is 99", 1, ones, ones, places, 99, MPI_INT, &type);
    REFUSED(Type_create_darray, ARG, "array_of_distribs[0] is 99", 1, 0, 1, ones, (int[]){99}, ones,
            ones, MPI_ORDER_C, MPI_INT, &type);
    REFUSED(Error_class, ARG, "errorcode is -4", -4, &number);
}

JOB_TEST(a_refused_call_writes_no_output)
{
    job_return_errors();
    request = NOT_A(MPI_Request);
    REFUSED(Irecv, RANK, "source is 2", out, 1, MPI_INT, 2, 0, WORLD, &request);
    CHECK(request == NOT_A(MPI_Request));
}

JOB_TEST(what_is_not_significant_is_not_looked_at)
{
    MPI_Datatype junk = NOT_A(MPI_Datatype);
    const int *volatile wild = (const int *)16; /* Hidden from the compiler, which would warn. */
    int all[2] = {10, 0}, mine = 10 + rank;
    if (rank == 0)
        MPI_Gatherv(MPI_IN_PLACE, -1, junk, all, ones, places, MPI_INT, 0, WORLD);
    else
        MPI_Gatherv(&mine, 1, MPI_INT, NULL, wild, wild, junk, 0, WORLD);
    CHECK_EQUAL(all[1], rank == 0 ? 11 : 0);

    if (rank == 0)
        MPI_Scatter((int[]){0, 77}, 1, MPI_INT, MPI_IN_PLACE, -1, junk, 0, WORLD);
    else
        MPI_Scatter(NULL, -1, junk, &mine, 1, MPI_INT, 0, WORLD);
    CHECK_EQUAL(mine, rank == 0 ? 10 : 77);

    int counts[] = {rank, 1 - rank};
    MPI_Datatype types[] = {junk, junk};
    types[1 - rank] = MPI_INT;
    MPI_Alltoallw(MPI_IN_PLACE, wild, wild, NULL, &mine, counts, (int[]){0, 0}, types, WORLD);
    CHECK_EQUAL(mine, rank == 0 ? 77 : 10);

    MPI_Exscan(&mine, rank == 0 ? NULL : &number, 1, MPI_INT, MPI_SUM, WORLD);
    CHECK(rank == 0 || number == 77);
}

JOB_TEST(an_empty_message_needs_no_datatype)
{
    const MPI_Datatype none = MPI_DATATYPE_NULL;
    const int peer = 1 - rank;
    MPI_Isend(NULL, 0, none, peer, 1, WORLD, &request);
    MPI_Recv(NULL, 0, none, peer, MPI_ANY_TAG, WORLD, &status);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(status.MPI_TAG, 1);

    MPI_Sendrecv(NULL, 0, none, peer, 2, out, 1, MPI_INT, peer, 2, WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &number);
    CHECK_EQUAL(number, 0);
    MPI_Sendrecv_replace(NULL, 0, none, peer, 3, peer, MPI_ANY_TAG, WORLD, &status);
    CHECK_EQUAL(status.MPI_TAG, 3);
    MPI_Mrecv(NULL, 0, none, &(MPI_Message){MPI_MESSAGE_NO_PROC}, &status);
    CHECK_EQUAL(status.MPI_SOURCE, MPI_PROC_NULL);
    MPI_Bcast(NULL, 0, none, 0, WORLD);

    job_return_errors();
    REFUSED(Sendrecv, TYPE, "recvtype is MPI_DATATYPE_NULL", NULL, 0, none, peer, 0, out, 1, none,
            peer, 0, WORLD, &status);
    REFUSED(Send, TYPE, "datatype is 0x7654321", NULL, 0, NOT_A(MPI_Datatype), peer, 0, WORLD);
}

JOB_TEST(buffers_that_only_look_bad_are_taken)
{
    MPI_Allreduce(NULL, NULL, 0, MPI_INT, MPI_SUM, WORLD);
    MPI_Allreduce(out, out, 0, MPI_INT, MPI_SUM, WORLD);

    int value = rank == 0 ? 42 : 0;
    MPI_Aint address;
    MPI_Datatype absolute;
    MPI_Get_address(&value, &address);
    MPI_Type_create_hindexed_block(1, 1, &address, MPI_INT, &absolute);
    MPI_Type_commit(&absolute);
    MPI_Bcast(MPI_BOTTOM, 1, absolute, 0, WORLD);
    CHECK_EQUAL(value, 42);
    MPI_Type_free(&absolute);

    int halves[4] = {rank, rank, -1, -1};
    MPI_Alltoallv(halves, ones, places, MPI_INT, halves, ones, (int[]){2, 3}, MPI_INT, WORLD);
    CHECK(halves[2] == 0 && halves[3] == 1);
}
