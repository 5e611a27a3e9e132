/* Seeded random traffic. Every rank draws the same script, so each knows what it must get, and in
 * which order. The busy senders change from round to round, which makes rings change hands. */
#include "support/pattern.h"
#include "support/random.h"

enum { ROUNDS = 24, MESSAGES = 600, TAGS = 3 };

static struct message {
    int source, dest, tag, bytes;
    int is_synchronous, is_posted_early;
    unsigned char *out, *in;
} script[MESSAGES];

static MPI_Request requests[2 * MESSAGES];

static int random_length(uint64_t *seed)
{
    int scale = random_below(seed, 100);
    return random_below(seed, scale < 60 ? 64 : scale < 90 ? 5000 : scale < 99 ? 80000 : 600000);
}

static void write_script(uint64_t seed)
{
    int favourite = random_below(&seed, size), hub = random_below(&seed, 2);
    int early_count = random_below(&seed, MESSAGES);
    for (int i = 0; i < MESSAGES; i++) {
        struct message *message = &script[i];
        message->source = random_below(&seed, 2) ? favourite : random_below(&seed, size);
        message->dest = random_below(&seed, 4) ? hub : random_below(&seed, size);
        message->tag = random_below(&seed, TAGS);
        message->bytes = random_length(&seed);
        message->is_synchronous = random_below(&seed, 8) == 0;
        message->is_posted_early = i < early_count;
    }
}

/* Receives are posted in the script's order, so one with any tag still has only one right match. */
static void post_receives(int early)
{
    for (int i = 0; i < MESSAGES; i++) {
        struct message *message = &script[i];
        if (message->dest != rank || message->is_posted_early != early)
            continue;
        message->in = pattern_new(i + 1, message->bytes);
        MPI_Irecv(message->in, message->bytes, MPI_BYTE, message->source,
                  i % 4 ? message->tag : MPI_ANY_TAG, WORLD, &requests[MESSAGES + i]);
    }
}

static void start_sends(void)
{
    for (int i = 0; i < MESSAGES; i++) {
        struct message *message = &script[i];
        if (message->source != rank)
            continue;
        message->out = pattern_new(i, message->bytes);
        (message->is_synchronous ? MPI_Issend : MPI_Isend)(message->out, message->bytes, MPI_BYTE,
                                                           message->dest, message->tag, WORLD,
                                                           &requests[i]);
    }
}

JOB_TEST(every_message_arrives_whole_and_in_order)
{
    for (int i = 0; i < 2 * MESSAGES; i++)
        requests[i] = MPI_REQUEST_NULL;
    for (int round = 0; round < ROUNDS; round++) {
        write_script((uint64_t)round);
        post_receives(1);
        start_sends();
        if (round % 2)
            MPI_Barrier(WORLD);
        post_receives(0);
        MPI_Waitall(2 * MESSAGES, requests, MPI_STATUSES_IGNORE);
        for (int i = 0; i < MESSAGES; i++) {
            struct message *message = &script[i];
            CHECK(message->dest != rank || pattern_holds(message->in, i, 0, message->bytes));
            free(message->in);
            free(message->out);
            message->in = message->out = NULL;
        }
    }
}
