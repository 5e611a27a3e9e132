/* sluice.h. Ranks form a ring. */
#include "support/pattern.h"

#include <sluice.h>
#include <stdint.h>
#include <string.h>

#define NEXT ((rank + 1) % size)
#define PREVIOUS ((rank + size - 1) % size)

enum { CHANNEL = 5, PACKET_BYTES = 64 << 10 };

static struct {
    int number;
    unsigned char *payload;
    size_t bytes;
} arriving;
static int received;

static void check_payload(sluice_stream *stream, void *context)
{
    CHECK(context == &arriving && sluice_remaining(stream) == 0);
    CHECK_EQUAL(arriving.number, received++);
    CHECK(pattern_holds(arriving.payload, arriving.number, 0, arriving.bytes));
    free(arriving.payload);
}

static void place_payload(sluice_stream *stream, void *context)
{
    arriving.bytes = sluice_remaining(stream);
    arriving.payload = pattern_new(-1, arriving.bytes);
    CHECK(!sluice_receive(stream, arriving.payload, arriving.bytes, check_payload, context));
}

static void read_number(sluice_stream *stream, void *context)
{
    CHECK_EQUAL(sluice_source(stream), PREVIOUS);
    CHECK(!sluice_receive(stream, &arriving.number, sizeof(int), place_payload, context));
}

static void send_numbered(int number, size_t bytes)
{
    unsigned char *payload = pattern_new(number, bytes);
    size_t cut = bytes / 3;
    sluice_piece pieces[] = {
        {&number, sizeof number}, {NULL, 0}, {payload, cut}, {payload + cut, bytes - cut}};
    CHECK(!sluice_send(NEXT, CHANNEL, pieces, 4));
    free(payload);
}

static void listen_with(sluice_step *first)
{
    received = 0;
    CHECK(!sluice_listen(CHANNEL, first, &arriving));
    MPI_Barrier(WORLD);
}

static void extract_until_received(int count)
{
    while (received < count)
        CHECK(!sluice_extract(SIZE_MAX, 1, NULL));
}

/* This comes first: a network may refuse a send until it has a connection, and then ask again. */
JOB_TEST(a_first_message_of_several_pieces_arrives)
{
    CHECK(!sluice_listen(CHANNEL, read_number, &arriving));
    send_numbered(0, 100);
    extract_until_received(1);
}

JOB_TEST(all_send_far_more_than_the_budget_at_once)
{
    int count = 0;
    listen_with(read_number);
    for (size_t bytes = 0; bytes < 6000000; bytes += 1 + bytes / 2)
        send_numbered(count++, bytes);
    extract_until_received(count);
}

JOB_TEST(what_comes_during_mpi_calls_waits_for_an_extract_and_its_budget)
{
    enum { COUNT = 20, BYTES = 1000 - sizeof(int) };
    size_t extracted;
    listen_with(read_number);
    for (int i = 0; i < COUNT; i++)
        send_numbered(i, BYTES);
    MPI_Sendrecv(NULL, 0, MPI_INT, NEXT, 0, NULL, 0, MPI_INT, PREVIOUS, 0, WORLD,
                 MPI_STATUS_IGNORE);
    int before = received;
    sluice_extract(0, 0, &extracted);
    CHECK(extracted == 0 && received == before && before < COUNT - 3);
    sluice_extract(2500, 0, &extracted);
    CHECK(extracted >= 2500 && extracted <= 3500 && received <= before + 3);
    extract_until_received(COUNT);
    MPI_Barrier(WORLD);
    sluice_extract(SIZE_MAX, 0, &extracted);
    CHECK_EQUAL(extracted, 0);
}

JOB_TEST(short_gathered_messages_survive_a_full_ring)
{
    listen_with(read_number);
    for (int i = 0; i < 5000; i++)
        send_numbered(i, 9);
    extract_until_received(5000);
}

static void count_and_drop(sluice_stream *stream, void *context)
{
    char byte;
    CHECK(sluice_receive(stream, &byte, sluice_remaining(stream) + 1, NULL, context));
    CHECK(strstr(sluice_failure(), "remaining"));
    CHECK(sluice_extract(1, 0, NULL) && sluice_send(0, 0, NULL, 0));
    CHECK(strstr(sluice_failure(), "a step cannot"));
    received++;
}

JOB_TEST(a_step_may_drop_its_message_and_an_empty_one_counts)
{
    listen_with(count_and_drop);
    send_numbered(0, 3 * (size_t)PACKET_BYTES);
    CHECK(!sluice_send(NEXT, CHANNEL, NULL, 0));
    send_numbered(1, 10);
    extract_until_received(3);
    CHECK_EQUAL(received, 3);
}

JOB_TEST(bad_arguments_are_named)
{
    CHECK(sluice_send(size, 0, NULL, 0) && strstr(sluice_failure(), "rank is"));
    CHECK(sluice_send(0, SLUICE_CHANNELS, NULL, 0) && strstr(sluice_failure(), "channel is 64"));
    CHECK(sluice_send(0, 0, &(sluice_piece){NULL, 4}, 1) && strstr(sluice_failure(), "piece 0"));
    CHECK(sluice_listen(-1, NULL, NULL) && strstr(sluice_failure(), "channel is -1"));
    CHECK(sluice_receive(NULL, NULL, 0, NULL, NULL) && strstr(sluice_failure(), "only a step"));
}
