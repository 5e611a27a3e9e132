/* Performance variables, against traffic whose amount is known. */
#include "mpi/tools/tools_test.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <unistd.h>

static MPI_T_pvar_session new_session(void)
{
    MPI_T_pvar_session session;
    OK(MPI_T_pvar_session_create(&session));
    return session;
}

JOB_TEST(short_and_long_messages_are_counted_on_both_sides)
{
    MPI_T_pvar_session session = new_session();
    MPI_T_pvar_handle messages =
        pvar_named(session, rank ? "messages_sent" : "messages_received", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle bytes =
        pvar_named(session, rank ? "bytes_sent" : "bytes_received", MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_handle offered = pvar_named(session, "messages_offered", MPI_T_PVAR_CLASS_COUNTER);
    (rank ? pattern_receive : pattern_send)(0, 0, 1 - rank, 0);
    const int lengths[] = {0, 8, 3000, LONG_BYTES};
    for (int i = 0; i < 4; i++)
        (rank ? pattern_send : pattern_receive)(i, lengths[i], 1 - rank, 0);
    OK(MPI_T_pvar_stop(session, MPI_T_PVAR_ALL_HANDLES));
    (rank ? pattern_receive : pattern_send)(0, 0, 1 - rank, 0);
    (rank ? pattern_send : pattern_receive)(0, 8, 1 - rank, 0);

    CHECK_EQUAL(pvar_value(session, messages), 4);
    CHECK_EQUAL(pvar_value(session, bytes), 3008 + LONG_BYTES);
    CHECK_EQUAL(pvar_value(session, offered), rank);
    OK(MPI_T_pvar_session_free(&session));
}

static void send_to_self(int count)
{
    for (int i = 0; i < count; i++) {
        pattern_send(i, 4, rank, 0);
        pattern_receive(i, 4, rank, 0);
    }
}

JOB_TEST(one_session_does_not_disturb_another)
{
    MPI_T_pvar_session one = new_session(), other = new_session();
    MPI_T_pvar_handle changed = pvar_named(one, "messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle steady = pvar_named(other, "messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    unsigned long long value;
    send_to_self(3);
    OK(MPI_T_pvar_readreset(one, changed, &value));
    CHECK_EQUAL(value, 3);
    send_to_self(1);
    OK(MPI_T_pvar_stop(one, changed));
    send_to_self(5);
    OK(MPI_T_pvar_start(one, MPI_T_PVAR_ALL_HANDLES));
    send_to_self(1);
    CHECK_EQUAL(pvar_value(one, changed), 2);
    OK(MPI_T_pvar_write(one, changed, &(unsigned long long){100}));
    send_to_self(1);
    CHECK_EQUAL(pvar_value(one, changed), 101);
    CHECK_EQUAL(pvar_value(other, steady), 11);

    CHECK_EQUAL(MPI_T_pvar_read(one, steady, &value), MPI_T_ERR_INVALID_HANDLE);
    CHECK_EQUAL(MPI_T_pvar_read(one, MPI_T_PVAR_ALL_HANDLES, &value), MPI_T_ERR_INVALID_HANDLE);
    OK(MPI_T_pvar_handle_free(other, &steady));
    CHECK(steady == MPI_T_PVAR_HANDLE_NULL);
    MPI_T_pvar_session stale = one;
    OK(MPI_T_pvar_session_free(&one));
    CHECK_EQUAL(MPI_T_pvar_read(stale, changed, &value), MPI_T_ERR_INVALID_SESSION);
    OK(MPI_T_pvar_session_free(&other));
}

JOB_TEST(unexpected_messages_have_levels_and_peaks)
{
    MPI_T_pvar_session session = new_session();
    MPI_T_pvar_handle kept = pvar_named(session, "unexpected_messages", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle bytes = pvar_named(session, "unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL);
    const char *peak_name = "unexpected_bytes_peak";
    MPI_T_pvar_handle early = pvar_named(session, peak_name, MPI_T_PVAR_CLASS_HIGHWATERMARK);
    MPI_T_pvar_handle late = pvar_named(session, peak_name, MPI_T_PVAR_CLASS_HIGHWATERMARK);
    send_unexpected(7, 100, 5);
    if (rank == 0) {
        CHECK_EQUAL(pvar_value(session, kept), 7);
        CHECK_EQUAL(pvar_value(session, bytes), 700);
    }
    receive_unexpected(7, 100, 5);
    CHECK_EQUAL(MPI_T_pvar_reset(session, kept), MPI_T_ERR_PVAR_NO_WRITE);
    OK(MPI_T_pvar_reset(session, late));
    send_unexpected(2, 100, 5);
    receive_unexpected(2, 100, 5);
    CHECK_EQUAL(pvar_value(session, bytes), 0);
    CHECK_EQUAL(pvar_value(session, early), rank ? 0 : 700);
    CHECK_EQUAL(pvar_value(session, late), rank ? 0 : 200);
    (rank ? pattern_receive : pattern_send)(0, 0, 1 - rank, 0);
    OK(MPI_T_pvar_session_free(&session));
}

JOB_TEST(posted_receives_have_a_level_and_a_peak)
{
    MPI_T_pvar_session session = new_session();
    MPI_T_pvar_handle posted = pvar_named(session, "posted_receives", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle peak =
        pvar_named(session, "posted_receives_peak", MPI_T_PVAR_CLASS_HIGHWATERMARK);
    MPI_Request requests[3];
    for (int i = 0; i < 3; i++)
        MPI_Irecv(NULL, 0, MPI_BYTE, i ? rank : MPI_ANY_SOURCE, 40, WORLD, &requests[i]);
    CHECK_EQUAL(pvar_value(session, posted), 3);
    for (int i = 0; i < 3; i++)
        MPI_Cancel(&requests[i]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    CHECK_EQUAL(pvar_value(session, posted), 0);
    CHECK_EQUAL(pvar_value(session, peak), 3);
    OK(MPI_T_pvar_session_free(&session));
}

static atomic_bool has_slept;

static void *watch_for_sleep(void *unused)
{
    MPI_T_pvar_session session = new_session();
    MPI_T_pvar_handle asleep = pvar_named(session, "sleep_ns", MPI_T_PVAR_CLASS_TIMER);
    while (pvar_value(session, asleep) == 0)
        usleep(1000);
    OK(MPI_T_pvar_session_free(&session));
    has_slept = true;
    return unused;
}

JOB_TEST(a_thread_may_sample_while_the_program_waits)
{
    pthread_t sampler;
    const bool samples = rank == 0;
    if (samples)
        CHECK(pthread_create(&sampler, NULL, watch_for_sleep, NULL) == 0);
    for (int is_over = 0; !is_over;) {
        if (rank == 1)
            usleep(10000);
        MPI_Allreduce(&(int){has_slept}, &is_over, 1, MPI_INT, MPI_LOR, WORLD);
    }
    if (samples)
        pthread_join(sampler, NULL);
}
