#include "mpi/coll/slow_network.h"

#include "mpi/coll/algorithms/algorithms.h"
#include "mpi/coll/run.h"
#include "mpi/comm/comm.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>

struct sl_schedule schedules[MAX_RANKS];
static uint64_t seed = 1;

struct transfer {
    struct sl_batch *batch;
    void *buffer;
    sl_count count;
    struct sl_datatype *type;
    int peer;
};

/* In the order of posting. */
struct queue {
    struct transfer transfers[SL_PEERS_IN_FLIGHT];
    int count;
};

static struct member {
    struct sl_comm comm;
    struct sl_run run;
    struct queue sends, receives;
} members[MAX_RANKS];

static struct transfer *find(struct queue *queue, int peer)
{
    for (int i = 0; i < queue->count; i++)
        if (queue->transfers[i].peer == peer)
            return &queue->transfers[i];
    return NULL;
}

static void complete(struct queue *queue, struct transfer *transfer)
{
    transfer->batch->pending--;
    size_t later_count = (size_t)(&queue->transfers[--queue->count] - transfer);
    memmove(transfer, transfer + 1, later_count * sizeof *transfer);
}

static bool deliver(int source, int dest)
{
    struct transfer *send = find(&members[source].sends, dest);
    struct transfer *receive = find(&members[dest].receives, source);
    if (!send || !receive)
        return false;
    sl_count bytes = send->count * send->type->size;
    assert_int_equal(bytes, receive->count * receive->type->size);
    if (bytes > 0)
        sl_datatype_copy(send->type, send->buffer, receive->type, receive->buffer, bytes);
    complete(&members[source].sends, send);
    complete(&members[dest].receives, receive);
    return true;
}

static void post(struct queue *queue, struct transfer transfer, int source, int dest)
{
    assert_in_range(queue->count, 0, SL_PEERS_IN_FLIGHT - 1);
    queue->transfers[queue->count++] = transfer;
    transfer.batch->pending++;
    if (random_below(&seed, 2))
        deliver(source, dest);
}

void sl_batch_send(struct sl_batch *batch, const void *buffer, sl_count count,
                   struct sl_datatype *type, int dest, int tag __attribute__((unused)),
                   struct sl_comm *comm)
{
    post(&members[comm->rank].sends, (struct transfer){batch, (void *)buffer, count, type, dest},
         comm->rank, dest);
}

void sl_batch_receive(struct sl_batch *batch, void *buffer, sl_count count,
                      struct sl_datatype *type, int source, int tag __attribute__((unused)),
                      struct sl_comm *comm)
{
    post(&members[comm->rank].receives, (struct transfer){batch, buffer, count, type, source},
         source, comm->rank);
}

/* Delivers one message for each rank that can get one. */
static bool deliver_some(int size)
{
    bool any = false;
    for (int dest = 0; dest < size; dest++) {
        struct queue *receives = &members[dest].receives;
        for (int i = 0; i < receives->count; i++) {
            if (deliver(receives->transfers[i].peer, dest)) {
                any = true;
                break;
            }
        }
    }
    return any;
}

static void open_all(int size)
{
    for (int rank = 0; rank < size; rank++) {
        members[rank].comm.rank = rank;
        sl_run_open(&members[rank].run, &schedules[rank], 0, &members[rank].comm);
    }
}

static void finish_all(int size)
{
    for (int over_count = 0, idle_laps = 0; over_count < size;) {
        over_count = 0;
        for (int rank = 0; rank < size; rank++)
            over_count += sl_run_advance(&members[rank].run);
        idle_laps = deliver_some(size) ? 0 : idle_laps + 1;
        if (idle_laps > 4 * size)
            fail_msg("%d of %d ranks are stuck", size - over_count, size);
    }
    for (int rank = 0; rank < size; rank++) {
        assert_int_equal(sl_run_status(&members[rank].run), SL_OK);
        sl_run_close(&members[rank].run);
        sl_schedule_destroy(&schedules[rank]);
    }
}

void run_schedules(int size)
{
    open_all(size);
    finish_all(size);
}

void run_schedules_with_latecomer(int size, int late_rank)
{
    open_all(size);
    for (int lap = 0; lap < 4 * size; lap++, deliver_some(size))
        for (int rank = 0; rank < size; rank++)
            assert_false(rank != late_rank && sl_run_advance(&members[rank].run));
    finish_all(size);
}
