/* Every send mode and kind of receive, at the lengths where the path changes. Ranks form a ring. */
#include "support/pattern.h"

#include <string.h>

#define NEXT ((rank + 1) % size)
#define PREVIOUS ((rank + size - 1) % size)
#define FOR_EACH_LENGTH(bytes) for (int i_ = 0, bytes; ((bytes) = LENGTHS[i_]) >= 0; i_++)

static const int LENGTHS[] = {0,     1,     7,     8,     24,     25,     40,
                              41,    64,    65,    1000,  2048,   4096,   4097,
                              16384, 16385, 65536, 65537, 262144, 700001, -1};

typedef int blocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int nonblocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static void attach_automatic_buffer(void)
{
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
}

static void *detach_buffer(void)
{
    void *buffer;
    int bytes;
    MPI_Buffer_detach(&buffer, &bytes);
    return buffer;
}

JOB_TEST(each_blocking_mode_reaches_a_posted_receive)
{
    blocking_send *const sends[] = {MPI_Send, MPI_Ssend, MPI_Rsend, MPI_Bsend};
    attach_automatic_buffer();
    for (int mode = 0; mode < 4; mode++) {
        FOR_EACH_LENGTH (bytes) {
            unsigned char *out = pattern_new(rank, bytes), *in = pattern_new(-1, bytes);
            MPI_Request request;
            MPI_Irecv(in, bytes, MPI_BYTE, PREVIOUS, mode, WORLD, &request);
            MPI_Barrier(WORLD);
            sends[mode](out, bytes, MPI_BYTE, NEXT, mode, WORLD);
            free(out);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            CHECK(pattern_holds(in, PREVIOUS, 0, bytes));
            free(in);
        }
    }
    CHECK(detach_buffer() == MPI_BUFFER_AUTOMATIC);
}

JOB_TEST(each_nonblocking_mode_reaches_a_late_receive)
{
    nonblocking_send *const sends[] = {MPI_Isend, MPI_Issend, MPI_Ibsend};
    attach_automatic_buffer();
    for (int mode = 0; mode < 3; mode++) {
        FOR_EACH_LENGTH (bytes) {
            unsigned char *out = pattern_new(rank, bytes);
            MPI_Request request;
            MPI_Status status;
            int count;
            sends[mode](out, bytes, MPI_BYTE, NEXT, mode, WORLD, &request);
            MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
            MPI_Get_count(&status, MPI_BYTE, &count);
            CHECK(count == bytes && status.MPI_SOURCE == PREVIOUS && status.MPI_TAG == mode);
            pattern_receive(PREVIOUS, bytes, PREVIOUS, mode);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            free(out);
        }
    }
    detach_buffer();
}

JOB_TEST(persistent_requests_run_again_and_again)
{
    nonblocking_send *const inits[] = {MPI_Send_init, MPI_Ssend_init, MPI_Rsend_init,
                                       MPI_Bsend_init};
    attach_automatic_buffer();
    for (int mode = 0; mode < 4; mode++) {
        FOR_EACH_LENGTH (bytes) {
            unsigned char *out = pattern_new(rank, bytes), *in = pattern_new(-1, bytes);
            MPI_Request requests[2];
            MPI_Recv_init(in, bytes, MPI_BYTE, MPI_ANY_SOURCE, 5, WORLD, &requests[0]);
            inits[mode](out, bytes, MPI_BYTE, NEXT, 5, WORLD, &requests[1]);
            for (int round = 0; round < 3; round++) {
                memset(in, 0, bytes);
                MPI_Start(&requests[0]);
                MPI_Barrier(WORLD);
                MPI_Startall(1, &requests[1]);
                MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
                CHECK(pattern_holds(in, PREVIOUS, 0, bytes));
            }
            MPI_Request_free(&requests[0]);
            MPI_Request_free(&requests[1]);
            free(out);
            free(in);
        }
    }
    detach_buffer();
}

JOB_TEST(the_four_exchanges_pass_data_round_the_ring)
{
    FOR_EACH_LENGTH (bytes) {
        unsigned char *a = pattern_new(rank, bytes), *b = pattern_new(-1, bytes);
        MPI_Request request;
        MPI_Status status;
        MPI_Sendrecv(a, bytes, MPI_BYTE, NEXT, 1, b, bytes, MPI_BYTE, PREVIOUS, 1, WORLD, &status);
        CHECK(pattern_holds(b, PREVIOUS, 0, bytes) && status.MPI_SOURCE == PREVIOUS);
        MPI_Sendrecv_replace(b, bytes, MPI_BYTE, PREVIOUS, 2, NEXT, 2, WORLD, &status);
        CHECK(pattern_holds(b, rank, 0, bytes) && status.MPI_TAG == 2);
        MPI_Isendrecv(b, bytes, MPI_BYTE, PREVIOUS, 3, a, bytes, MPI_BYTE, NEXT, 3, WORLD,
                      &request);
        MPI_Wait(&request, &status);
        CHECK(pattern_holds(a, NEXT, 0, bytes) && status.MPI_SOURCE == NEXT);
        MPI_Isendrecv_replace(a, bytes, MPI_BYTE, NEXT, 4, PREVIOUS, 4, WORLD, &request);
        MPI_Wait(&request, &status);
        CHECK(pattern_holds(a, rank, 0, bytes) && status.MPI_TAG == 4);
        free(a);
        free(b);
    }
}

static void check_truncation(int bytes, int room, int is_posted, nonblocking_send *send)
{
    unsigned char *out = pattern_new(rank, bytes), *in = pattern_new(-1, bytes);
    MPI_Request sending, receiving;
    if (is_posted)
        MPI_Irecv(in, room, MPI_BYTE, PREVIOUS, 9, WORLD, &receiving);
    MPI_Barrier(WORLD);
    send(out, bytes, MPI_BYTE, NEXT, 9, WORLD, &sending);
    if (!is_posted) {
        MPI_Probe(PREVIOUS, 9, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(in, room, MPI_BYTE, PREVIOUS, 9, WORLD, &receiving);
    }
    CHECK_ERROR(MPI_Wait(&receiving, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE, "with tag 9 has");
    CHECK_EQUAL(MPI_Wait(&sending, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK(pattern_holds(in, PREVIOUS, 0, room) && pattern_holds(in, -1, room, bytes));
    free(out);
    free(in);
}

JOB_TEST(a_truncated_receive_stays_in_its_buffer_and_traffic_goes_on)
{
    job_return_errors();
    FOR_EACH_LENGTH (bytes) {
        for (int variant = 0; variant < 8 && bytes > 0; variant++)
            check_truncation(bytes, variant & 1 ? bytes / 2 : 0, variant & 2,
                             variant & 4 ? MPI_Issend : MPI_Isend);
    }
}

JOB_TEST(a_matched_probe_sets_its_message_aside)
{
    FOR_EACH_LENGTH (bytes) {
        unsigned char *first = pattern_new(1, bytes), *second = pattern_new(2, bytes);
        unsigned char *in = pattern_new(-1, bytes);
        MPI_Request requests[3];
        MPI_Message older, newer;
        MPI_Issend(first, bytes, MPI_BYTE, NEXT, 0, WORLD, &requests[0]);
        MPI_Isend(second, bytes, MPI_BYTE, NEXT, 0, WORLD, &requests[1]);
        MPI_Mprobe(PREVIOUS, 0, WORLD, &older, MPI_STATUS_IGNORE);
        for (int found = 0; !found;)
            MPI_Improbe(MPI_ANY_SOURCE, 0, WORLD, &found, &newer, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, bytes, MPI_BYTE, &newer, MPI_STATUS_IGNORE);
        CHECK(pattern_holds(in, 2, 0, bytes) && newer == MPI_MESSAGE_NULL);
        MPI_Imrecv(in, bytes, MPI_BYTE, &older, &requests[2]);
        MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
        CHECK(pattern_holds(in, 1, 0, bytes));
        free(first);
        free(second);
        free(in);
    }
}

JOB_TEST(the_null_process_answers_at_once)
{
    int value = 7, count, found;
    MPI_Status statuses[3];
    MPI_Message message;
    MPI_Ssend(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Bsend(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &statuses[0]);
    MPI_Improbe(MPI_PROC_NULL, 0, WORLD, &found, &message, &statuses[1]);
    CHECK(found && message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(&value, 1, MPI_INT, &message, &statuses[2]);
    for (int i = 0; i < 3; i++) {
        MPI_Get_count(&statuses[i], MPI_INT, &count);
        CHECK(statuses[i].MPI_SOURCE == MPI_PROC_NULL && statuses[i].MPI_TAG == MPI_ANY_TAG);
        CHECK(count == 0 && value == 7);
    }
}

JOB_TEST(an_attached_buffer_holds_what_the_standard_says_and_is_reused)
{
    enum { BYTES = 100003, AT_ONCE = 3, ROOM = AT_ONCE * (BYTES + MPI_BSEND_OVERHEAD) };
    unsigned char *buffer = pattern_new(0, ROOM + 1), *out = pattern_new(rank, ROOM + 1);
    job_return_errors();
    CHECK_ERROR(MPI_Bsend(out, 1, MPI_BYTE, NEXT, 0, WORLD), MPI_ERR_BUFFER,
                "no buffer is attached");
    MPI_Buffer_attach(buffer + 1, ROOM);
    CHECK_ERROR(MPI_Buffer_attach(out, 1000), MPI_ERR_BUFFER, "attached already");
    CHECK_ERROR(MPI_Bsend(out, ROOM + 1, MPI_BYTE, NEXT, 0, WORLD), MPI_ERR_BUFFER, "no room");
    for (int round = 0; round < 5; round++) {
        for (int tag = 0; tag < AT_ONCE; tag++)
            CHECK_EQUAL(MPI_Bsend(out, BYTES, MPI_BYTE, NEXT, tag, WORLD), MPI_SUCCESS);
        for (int i = 0; i < AT_ONCE; i++)
            pattern_receive(PREVIOUS, BYTES, PREVIOUS, (i + round) % AT_ONCE);
        MPI_Barrier(WORLD);
    }
    CHECK(detach_buffer() == buffer + 1);
    free(buffer);
    free(out);
}
