/* Partitioned communication. Ranks form a ring. */
#include "support/job.h"
#include "support/random.h"

#include <pthread.h>
#include <stdlib.h>

#define NEXT ((rank + 1) % size)
#define PREVIOUS ((rank + size - 1) % size)

enum { THREADS = 3 };

int job_thread_level(void)
{
    return MPI_THREAD_MULTIPLE;
}

/* Each side has a stride of 1 or 2 ints. */
struct side {
    int partitions, count, stride;
    int *values;
    MPI_Request request;
};

static struct side open_side(int is_sender, int partitions, int total, int stride)
{
    int count = total / partitions, *values = calloc((size_t)total * stride + 1, sizeof(int));
    MPI_Request request;
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_INT, 0, stride * (MPI_Aint)sizeof(int), &type);
    MPI_Type_commit(&type);
    if (is_sender)
        MPI_Psend_init(values, partitions, count, type, NEXT, 5, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(values, partitions, count, type, PREVIOUS, 5, WORLD, MPI_INFO_NULL,
                       &request);
    MPI_Type_free(&type);
    return (struct side){partitions, count, stride, values, request};
}

static void close_side(struct side *side)
{
    MPI_Request_free(&side->request);
    free(side->values);
}

static void make_ready(const struct side *side, int partition, int round)
{
    for (long i = (long)partition * side->count; i < (partition + 1L) * side->count; i++)
        side->values[i * side->stride] = (int)i + round;
    MPI_Pready(partition, side->request);
}

static int has_arrived(const struct side *side, int partition)
{
    int flag;
    MPI_Parrived(side->request, partition, &flag);
    return flag;
}

static void await_partition(const struct side *side, int partition, int round)
{
    while (!has_arrived(side, partition))
        continue;
    for (long i = (long)partition * side->count; i < (partition + 1L) * side->count; i++) {
        CHECK_EQUAL(side->values[i * side->stride], i + round);
        CHECK(side->stride == 1 || side->values[i * side->stride + 1] == 0);
    }
}

struct share {
    const struct side *side;
    int first, round;
};

static void *make_share_ready(void *argument)
{
    const struct share *share = argument;
    for (int i = share->first; i < share->side->partitions; i += THREADS)
        make_ready(share->side, share->round % 2 ? i : share->side->partitions - 1 - i,
                   share->round);
    return NULL;
}

static void run_round(struct side *out, struct side *in, int round)
{
    pthread_t threads[THREADS];
    struct share shares[THREADS];
    MPI_Start(&out->request);
    if (round > 0)
        MPI_Start(&in->request);
    for (int t = 0; t < THREADS; t++) {
        shares[t] = (struct share){out, t, round};
        pthread_create(&threads[t], NULL, make_share_ready, &shares[t]);
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(threads[t], NULL);
    if (round == 0)
        MPI_Start(&in->request);
    for (int i = 0; i < in->partitions; i++)
        await_partition(in, i, round);

    MPI_Status status;
    int count;
    MPI_Wait(&in->request, &status);
    MPI_Wait(&out->request, MPI_STATUS_IGNORE);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(status.MPI_SOURCE == PREVIOUS && status.MPI_TAG == 5);
    CHECK_EQUAL(count, in->partitions * in->count);
}

JOB_TEST(threads_make_partitions_ready_and_the_receiver_cuts_them_its_own_way)
{
    static const int cuts[] = {1, 2, 3, 7, 12, 84}, totals[] = {0, 84, 84 * 2000};
    uint64_t seed = 3;
    for (int trial = 0; trial < 12; trial++) {
        struct side sides[2];
        for (int i = 0; i < 2; i++) {
            int partitions = cuts[random_below(&seed, 6)];
            sides[i] = open_side(i == trial % 2, partitions, totals[trial % 3],
                                 1 + random_below(&seed, 2));
        }
        for (int round = 0; round < 2; round++)
            run_round(&sides[trial % 2], &sides[!(trial % 2)], round);
        close_side(&sides[0]);
        close_side(&sides[1]);
    }
}

JOB_TEST(a_partition_arrives_while_the_others_are_not_ready)
{
    struct side out = open_side(1, 4, 8, 1), in = open_side(0, 2, 8, 1);
    CHECK(has_arrived(&in, 0));
    MPI_Startall(2, (MPI_Request[]){in.request, out.request});
    make_ready(&out, 3, 9);
    make_ready(&out, 0, 9);
    make_ready(&out, 2, 9);
    await_partition(&in, 1, 9);
    CHECK(!has_arrived(&in, 0));
    MPI_Barrier(WORLD);
    make_ready(&out, 1, 9);
    MPI_Waitall(2, (MPI_Request[]){in.request, out.request}, MPI_STATUSES_IGNORE);
    await_partition(&in, 0, 9);
    close_side(&out);
    close_side(&in);
}

JOB_TEST(an_empty_partition_does_not_arrive_before_it_is_ready)
{
    struct side out = open_side(1, 2, 0, 1), in = open_side(0, 2, 0, 1);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, (MPI_Request[]){in.request, out.request});
        MPI_Pready(0, out.request);
        MPI_Barrier(WORLD);
        CHECK(!has_arrived(&in, 1));
        MPI_Barrier(WORLD);
        MPI_Pready(1, out.request);
        await_partition(&in, 1, round);
        MPI_Waitall(2, (MPI_Request[]){in.request, out.request}, MPI_STATUSES_IGNORE);
    }
    close_side(&out);
    close_side(&in);
}

JOB_TEST(inits_match_in_order_even_unused_ones_and_never_match_a_plain_message)
{
    int out[] = {10, 11, 12, 13}, in[4] = {0};
    MPI_Request sends[3], receives[3], plain;
    MPI_Irecv(&in[3], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &plain);
    for (int i = 0; i < 3; i++)
        MPI_Precv_init(&in[i], 1, 1, MPI_INT, PREVIOUS, 0, WORLD, MPI_INFO_NULL, &receives[i]);
    MPI_Request_free(&receives[0]);
    MPI_Barrier(WORLD);
    for (int i = 0; i < 3; i++)
        MPI_Psend_init(&out[i], 1, 1, MPI_INT, NEXT, 0, WORLD, MPI_INFO_NULL, &sends[i]);
    MPI_Request_free(&sends[0]);
    MPI_Startall(2, &receives[1]);
    for (int i = 2; i > 0; i--) {
        MPI_Start(&sends[i]);
        MPI_Pready_list(1, (int[]){0}, sends[i]);
        MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
        MPI_Request_free(&sends[i]);
    }
    MPI_Send(&out[3], 1, MPI_INT, NEXT, 0, WORLD);
    MPI_Waitall(3, (MPI_Request[]){receives[1], receives[2], plain}, MPI_STATUSES_IGNORE);
    CHECK(in[0] == 0 && in[1] == 11 && in[2] == 12 && in[3] == 13);
    MPI_Request_free(&receives[1]);
    MPI_Request_free(&receives[2]);
}

JOB_TEST(a_transfer_with_nobody_ends_when_its_partitions_are_ready)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    int value = 0, done;
    MPI_Psend_init(&value, 2, 0, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(&value, 1, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Testall(2, requests, &done, statuses);
    CHECK(!done);
    MPI_Pready_range(0, 1, requests[0]);
    MPI_Testall(2, requests, &done, statuses);
    CHECK(done && statuses[1].MPI_SOURCE == MPI_PROC_NULL);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

JOB_TEST(misuse_is_refused_and_a_long_send_stays_out_of_the_receivers_memory)
{
    struct side out = open_side(1, 4, 8, 1), in = open_side(0, 1, 5, 1);
    MPI_Request none;
    int flag;
    job_return_errors();
    CHECK_ERROR(
        MPI_Precv_init(&flag, 1, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_INFO_NULL, &none),
        MPI_ERR_RANK, "MPI_ANY_SOURCE");
    CHECK_ERROR(MPI_Psend_init(&flag, 8, 1LL << 60, MPI_INT, 0, 0, WORLD, MPI_INFO_NULL, &none),
                MPI_ERR_COUNT, "8 partitions");
    CHECK_ERROR(MPI_Pready(0, out.request), MPI_ERR_REQUEST, "has been started");
    MPI_Startall(2, (MPI_Request[]){in.request, out.request});
    CHECK_ERROR(MPI_Pready(0, in.request), MPI_ERR_REQUEST, "not a partitioned send");
    CHECK_ERROR(MPI_Parrived(out.request, 0, &flag), MPI_ERR_REQUEST, "not a partitioned receive");
    CHECK_ERROR(MPI_Parrived(in.request, 1, &flag), MPI_ERR_ARG, "no partition 1");
    CHECK_ERROR(MPI_Pready_range(2, INT32_MAX, out.request), MPI_ERR_ARG, "no partition 4");
    CHECK_ERROR(MPI_Pready_list(3, (int[]){1, 0, 1}, out.request), MPI_ERR_ARG, "ready already");
    CHECK_ERROR(MPI_Request_free(&out.request), MPI_ERR_REQUEST, "while it is active");
    for (int i = 0; i < 4; i++)
        make_ready(&out, i, 1);
    CHECK_ERROR(MPI_Wait(&in.request, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE, "have 32 bytes");
    CHECK_EQUAL(MPI_Wait(&out.request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    CHECK(in.values[4] == 5 && in.values[5] == 0);
    close_side(&out);
    close_side(&in);
}
