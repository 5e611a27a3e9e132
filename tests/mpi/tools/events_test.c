/* Events, as a tool's callbacks see them. */
#include "mpi/tools/tools_test.h"

#include <stdatomic.h>
#include <unistd.h>

enum { TAG = 60, PEER_ELEMENT = 0, TAG_ELEMENT, BYTES_ELEMENT };

struct log {
    MPI_T_event_registration registration;
    _Atomic int events;
    int frees;
    MPI_Count dropped, elements[3], time;
    MPI_T_cb_safety safety;
    MPI_T_event_instance instance;
};

static void on_event(MPI_T_event_instance instance, MPI_T_event_registration registration,
                     MPI_T_cb_safety safety, void *user_data)
{
    struct log *log = user_data;
    MPI_Count time, second;
    int source;
    CHECK(registration == log->registration);
    OK(MPI_T_event_copy(instance, log->elements));
    OK(MPI_T_event_read(instance, 1, &second));
    CHECK_EQUAL(second, log->elements[1]);
    CHECK_EQUAL(MPI_T_event_read(instance, 3, &second), MPI_T_ERR_INVALID_INDEX);
    OK(MPI_T_event_get_timestamp(instance, &time));
    CHECK(time >= log->time);
    OK(MPI_T_event_get_source(instance, &source));
    OK(MPI_T_source_get_timestamp(source, &log->time));
    CHECK(time <= log->time);
    CHECK_EQUAL(MPI_T_event_handle_free(registration, NULL, NULL), MPI_T_ERR_NOT_ACCESSIBLE);
    log->safety = safety;
    log->instance = instance;
    log->events++;
}

static void on_dropped(MPI_Count count, MPI_T_event_registration registration, int source,
                       MPI_T_cb_safety safety, void *user_data)
{
    struct log *log = user_data;
    CHECK(registration == log->registration && source == 0);
    log->safety = safety;
    log->dropped += count;
}

static void on_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void *user_data)
{
    struct log *log = user_data;
    CHECK(registration == log->registration && safety == MPI_T_CB_REQUIRE_NONE);
    log->frees++;
}

static void listen_to(const char *name, MPI_T_cb_safety safety, struct log *log)
{
    int index;
    OK(MPI_T_event_get_index(name, &index));
    OK(MPI_T_event_handle_alloc(index, NULL, MPI_INFO_NULL, &log->registration));
    OK(MPI_T_event_set_dropped_handler(log->registration, on_dropped));
    OK(MPI_T_event_register_callback(log->registration, safety, MPI_INFO_NULL, log, on_event));
}

static void stop_listening(struct log *log)
{
    OK(MPI_T_event_handle_free(log->registration, log, on_free));
    CHECK_EQUAL(log->frees, 1);
    CHECK_EQUAL(MPI_T_event_set_dropped_handler(log->registration, NULL), MPI_T_ERR_INVALID_HANDLE);
}

static void keep_and_claim_own(int count)
{
    for (int i = 0; i < count; i++) {
        pattern_send(i, 24, rank, TAG);
        MPI_Probe(rank, TAG, WORLD, MPI_STATUS_IGNORE);
        pattern_receive(i, 24, rank, TAG);
    }
}

JOB_TEST(an_event_says_which_message_it_is_about)
{
    struct log claimed = {0};
    listen_to("message_claimed", MPI_T_CB_REQUIRE_MPI_RESTRICTED, &claimed);
    keep_and_claim_own(5);
    stop_listening(&claimed);
    keep_and_claim_own(1);
    CHECK(claimed.events == 5 && claimed.dropped == 0);
    CHECK_EQUAL(claimed.safety, MPI_T_CB_REQUIRE_MPI_RESTRICTED);
    CHECK_EQUAL(claimed.elements[PEER_ELEMENT], rank);
    CHECK_EQUAL(claimed.elements[TAG_ELEMENT], TAG);
    CHECK_EQUAL(claimed.elements[BYTES_ELEMENT], 24);
    CHECK_EQUAL(MPI_T_event_copy(claimed.instance, claimed.elements), MPI_T_ERR_INVALID_HANDLE);
}

JOB_TEST(events_that_no_callback_is_safe_for_are_counted_as_dropped)
{
    struct log log = {0};
    listen_to("message_claimed", MPI_T_CB_REQUIRE_NONE, &log);
    keep_and_claim_own(3);
    const MPI_T_cb_safety safest = MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE;
    OK(MPI_T_event_register_callback(log.registration, safest, MPI_INFO_NULL, &log, on_event));
    keep_and_claim_own(1);
    CHECK(log.events == 1 && log.dropped == 3);
    OK(MPI_T_event_register_callback(log.registration, safest, MPI_INFO_NULL, NULL, NULL));
    keep_and_claim_own(2);

    MPI_Info hints;
    int keys;
    OK(MPI_T_event_callback_get_info(log.registration, safest, &hints));
    MPI_Info_set(hints, "unknown", "1");
    OK(MPI_T_event_handle_set_info(log.registration, hints));
    OK(MPI_T_event_callback_set_info(log.registration, safest, hints));
    MPI_Info_free(&hints);
    OK(MPI_T_event_handle_get_info(log.registration, &hints));
    MPI_Info_get_nkeys(hints, &keys);
    CHECK_EQUAL(keys, 0);
    MPI_Info_free(&hints);

    stop_listening(&log);
    CHECK(log.events == 1 && log.dropped == 5);
}

JOB_TEST(the_agent_needs_a_thread_safe_callback)
{
    struct log safe = {0}, restricted = {0};
    unsigned char *buffer = pattern_new(0, LONG_BYTES);
    MPI_Request unfinished; /* It starts the agent. */
    MPI_Irecv(buffer, LONG_BYTES, MPI_BYTE, rank, TAG + 1, WORLD, &unfinished);
    listen_to("message_kept", MPI_T_CB_REQUIRE_MPI_RESTRICTED, &restricted);
    listen_to("message_kept", MPI_T_CB_REQUIRE_THREAD_SAFE, &safe);
    pattern_send(0, 8, rank, TAG);
    while (safe.events == 0)
        usleep(500);
    stop_listening(&safe);
    stop_listening(&restricted);
    CHECK_EQUAL(safe.safety, MPI_T_CB_REQUIRE_THREAD_SAFE);
    CHECK(restricted.events == 0 && restricted.dropped > 0);
    pattern_receive(0, 8, rank, TAG);
    MPI_Cancel(&unfinished);
    MPI_Wait(&unfinished, MPI_STATUS_IGNORE);
    free(buffer);
}

/* Rank 0 waits for a message that comes after one which its budget cannot hold. */
JOB_TEST(a_stall_shows_as_an_offer_a_pull_and_a_raised_budget)
{
    struct log offered = {0}, pulled = {0}, raised = {0};
    const int bytes = 16 * BUDGET_BYTES;
    listen_to("message_offered", MPI_T_CB_REQUIRE_THREAD_SAFE, &offered);
    listen_to("body_pulled", MPI_T_CB_REQUIRE_THREAD_SAFE, &pulled);
    listen_to("budget_raised", MPI_T_CB_REQUIRE_THREAD_SAFE, &raised);
    send_unexpected(1, bytes, TAG);
    receive_unexpected(1, bytes, TAG);
    stop_listening(&offered);
    stop_listening(&pulled);
    stop_listening(&raised);
    const struct log *mine = rank ? &offered : &pulled;
    CHECK(mine->events == 1 && mine->elements[BYTES_ELEMENT] == bytes);
    CHECK(rank == 1 || raised.elements[0] > BUDGET_BYTES);
}

JOB_TEST(sends_that_lack_an_envelope_are_announced)
{
    enum { SENDS = 3000 };
    static MPI_Request requests[SENDS];
    struct log delayed = {0};
    listen_to("send_delayed", MPI_T_CB_REQUIRE_THREAD_SAFE, &delayed);
    for (int i = 0; i < SENDS; i++)
        MPI_Isend(NULL, 0, MPI_BYTE, rank, TAG, WORLD, &requests[i]);
    for (int i = 0; i < SENDS; i++)
        pattern_receive(0, 0, rank, TAG);
    MPI_Waitall(SENDS, requests, MPI_STATUSES_IGNORE);
    stop_listening(&delayed);
    CHECK(delayed.events > 0 && delayed.elements[PEER_ELEMENT] == rank);
}
