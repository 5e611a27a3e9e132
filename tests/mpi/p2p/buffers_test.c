/* Attached buffers, and cancelling sends that seem to be over. Ranks form a ring. */
#include "support/pattern.h"

#define NEXT ((rank + 1) % size)
#define PREVIOUS ((rank + size - 1) % size)

/* The second is more than a receiver will keep, so it stays in the buffer until it is received. */
enum { LONG_BYTES = 300000, UNKEPT_BYTES = 17 << 20 };

static int cancels(MPI_Request *request)
{
    MPI_Status status;
    int cancelled;
    MPI_Cancel(request);
    MPI_Cancel(request);
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    return cancelled;
}

static int start_persistent(const void *buffer, int count, MPI_Datatype type, int dest, int tag,
                            MPI_Comm comm, MPI_Request *request)
{
    MPI_Send_init(buffer, count, type, dest, tag, comm, request);
    return MPI_Start(request);
}

typedef int nonblocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

/* The middle one of three like messages is cancelled, after the receiver has had time to keep it.
 */
static void cancel_between(nonblocking_send *send, int bytes)
{
    unsigned char *out[3];
    MPI_Request requests[3];
    for (int n = 0; n < 3; n++) {
        out[n] = pattern_new(n, bytes);
        send(out[n], bytes, MPI_BYTE, NEXT, 0, WORLD, &requests[n]);
        MPI_Barrier(WORLD);
    }
    for (int done = 0; !done;)
        MPI_Request_get_status(requests[1], &done, MPI_STATUS_IGNORE);
    CHECK(cancels(&requests[1]));
    MPI_Barrier(WORLD);
    pattern_receive(0, bytes, PREVIOUS, 0);
    pattern_receive(2, bytes, PREVIOUS, 0);
    MPI_Barrier(WORLD);
    CHECK(!cancels(&requests[0]));
    MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
    for (int n = 0; n < 3; n++) {
        if (requests[n] != MPI_REQUEST_NULL)
            MPI_Request_free(&requests[n]);
        free(out[n]);
    }
}

JOB_TEST(a_send_that_has_gone_can_be_cancelled_until_it_is_matched)
{
    nonblocking_send *const sends[] = {MPI_Isend, MPI_Ibsend, start_persistent};
    const int lengths[] = {0, 8, 20000, LONG_BYTES};
    void *buffer;
    int bytes;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    for (int s = 0; s < 3; s++)
        for (int i = 0; i < 4; i++)
            cancel_between(sends[s], lengths[i]);
    MPI_Buffer_detach(&buffer, &bytes);
}

JOB_TEST(any_number_of_short_sends_may_be_left_unwaited)
{
    enum { SENDS = 10000 };
    static MPI_Request requests[SENDS];
    for (int i = 0; i < SENDS; i++) {
        MPI_Isend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[i]);
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    }
    CHECK(!cancels(&requests[0]) && !cancels(&requests[SENDS - 1]));
    MPI_Waitall(SENDS, requests, MPI_STATUSES_IGNORE);
    MPI_Isend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, requests);
    CHECK(cancels(requests));
}

static MPI_Comm comm_of_session(MPI_Session *session)
{
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, session);
    MPI_Group_from_session_pset(*session, "mpi://SELF", &group);
    MPI_Comm_create_from_group(group, "buffers", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    MPI_Group_free(&group);
    return comm;
}

JOB_TEST(a_send_uses_the_buffer_of_its_communicator_or_else_session_or_else_process)
{
    static char buffers[3][1000], message[2000];
    MPI_Session session;
    MPI_Comm comm = comm_of_session(&session);
    job_return_errors();
    MPI_Buffer_attach(buffers[0], 700);
    CHECK_ERROR(MPI_Bsend(message, 2000, MPI_BYTE, 0, 0, comm), MPI_ERR_BUFFER, "of 700 bytes");
    MPI_Session_attach_buffer(session, buffers[1], 800);
    CHECK_ERROR(MPI_Bsend(message, 2000, MPI_BYTE, 0, 0, comm), MPI_ERR_BUFFER, "of 800 bytes");
    MPI_Comm_attach_buffer(comm, buffers[2], 900);
    CHECK_ERROR(MPI_Bsend(message, 2000, MPI_BYTE, 0, 0, comm), MPI_ERR_BUFFER, "of 900 bytes");
    CHECK_ERROR(MPI_Bsend(message, 2000, MPI_BYTE, 0, 0, WORLD), MPI_ERR_BUFFER, "of 700 bytes");
    CHECK_ERROR(MPI_Comm_attach_buffer(comm, message, 1), MPI_ERR_BUFFER, "attached already");

    void *buffer;
    int bytes;
    MPI_Session_flush_buffer(session);
    MPI_Session_detach_buffer(session, &buffer, &bytes);
    CHECK(buffer == buffers[1] && bytes == 800);
    MPI_Buffer_detach(&buffer, &bytes);
    CHECK(buffer == buffers[0] && bytes == 700);
    CHECK_EQUAL(MPI_Session_attach_buffer(session, MPI_BUFFER_AUTOMATIC, 0), MPI_SUCCESS);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
}

JOB_TEST(a_flush_awaits_the_messages_before_it_and_no_others)
{
    char *data = calloc(1, UNKEPT_BYTES);
    MPI_Request flushes[2], send;
    int done, bytes;
    void *buffer;
    MPI_Comm_attach_buffer(MPI_COMM_SELF, MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(data, UNKEPT_BYTES, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    MPI_Comm_iflush_buffer(MPI_COMM_SELF, &flushes[0]);
    MPI_Ibsend(data, UNKEPT_BYTES, MPI_BYTE, 0, 1, MPI_COMM_SELF, &send);
    MPI_Comm_iflush_buffer(MPI_COMM_SELF, &flushes[1]);
    MPI_Bsend(data, 1, MPI_BYTE, 0, 2, MPI_COMM_SELF);
    MPI_Recv(data, 1, MPI_BYTE, 0, 2, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Buffer_flush();
    MPI_Test(&flushes[0], &done, MPI_STATUS_IGNORE);
    CHECK(!done);

    MPI_Recv(data, UNKEPT_BYTES, MPI_BYTE, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Wait(&flushes[0], MPI_STATUS_IGNORE);
    MPI_Test(&flushes[1], &done, MPI_STATUS_IGNORE);
    CHECK(!done && cancels(&send));
    MPI_Wait(&flushes[1], MPI_STATUS_IGNORE);
    MPI_Comm_detach_buffer(MPI_COMM_SELF, &buffer, &bytes);
    CHECK(buffer == MPI_BUFFER_AUTOMATIC);
    free(data);
}

JOB_TEST(a_message_that_ends_inside_an_element_of_a_type_with_gaps_is_an_error)
{
    int values[4] = {0};
    MPI_Datatype every_other;
    MPI_Type_vector(2, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    job_return_errors();
    for (int bytes = 4; bytes <= 5; bytes++) {
        int code = MPI_Sendrecv("abcde", bytes, MPI_CHAR, NEXT, 0, values, 1, every_other, PREVIOUS,
                                0, WORLD, MPI_STATUS_IGNORE);
        if (bytes == 4)
            CHECK_EQUAL(code, MPI_SUCCESS);
        else
            CHECK_ERROR(code, MPI_ERR_TYPE, "has 5 bytes, and so ends inside a basic element");
    }
    MPI_Type_free(&every_other);
}
