/* Every algorithm, whether or not the rules would select it on this machine, against the model.
 *
 * All the ranks run in this process, over a network that buffers nothing and moves each message
 * at a random moment. A schedule that relies on buffering stalls, and one that touches data in
 * flight gets a wrong result. */
#include "mpi/coll/algorithms/algorithms.h"
#include "mpi/coll/model.h"
#include "mpi/coll/run.h"
#include "mpi/comm/comm.h"
#include "mpi/datatype/type_calls.h"
#include "mpi/op/op.h"
#include "support/random.h"
#include "support/unit.h"

#include <string.h>

static struct sl_datatype *word_types[LAYOUT_COUNT];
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
    struct party party;
    sl_count counts[2][MAX_RANKS], displacements[2][MAX_RANKS];
    struct sl_schedule schedule;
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

static void run_all(int size)
{
    for (int rank = 0; rank < size; rank++)
        sl_run_start(&members[rank].run, &members[rank].schedule, 0, &members[rank].comm);
    for (int over_count = 0, idle_laps = 0; over_count < size;) {
        over_count = 0;
        for (int rank = 0; rank < size; rank++)
            over_count += sl_run_advance(&members[rank].run);
        idle_laps = deliver_some(size) ? 0 : idle_laps + 1;
        if (idle_laps > size + 1)
            fail_msg("%d of %d ranks are stuck", size - over_count, size);
    }
    for (int rank = 0; rank < size; rank++)
        assert_int_equal(sl_run_finish(&members[rank].run), SL_OK);
}

static void compose_words(void (*function)(void) __attribute__((unused)), const void *in,
                          void *inout, sl_count count, struct sl_datatype *type)
{
    compose_all(in, inout, count, type->true_lb, type->extent);
}

static const struct sl_op composition = {.object = {SL_TABLE_CHUNK, 1},
                                         .user.invoke = compose_words};

static struct sl_rank_blocks describe(const struct side *side, const struct trial *trial,
                                      bool has_blocks, sl_count *counts, sl_count *displacements)
{
    void *buffer = side->in_place ? SL_IN_PLACE : side->buffer;
    struct sl_rank_blocks blocks = {
        .base = sl_user_data(buffer, (sl_count)side->units[0] * trial->unit_words,
                             word_types[side->layout])};
    if (!has_blocks || !(shapes[trial->collective].traits & UNEVEN))
        return blocks;
    for (int rank = 0; rank < trial->size; rank++) {
        counts[rank] = (sl_count)side->units[rank] * trial->unit_words;
        displacements[rank] = (sl_count)side->displacements[rank] * trial->unit_words;
    }
    blocks.counts = counts;
    blocks.displacements = displacements;
    return blocks;
}

static void write_schedule(sl_algorithm *algorithm, const struct trial *trial, int rank)
{
    struct member *member = &members[rank];
    unsigned traits = shapes[trial->collective].traits;
    member->comm.rank = rank;
    party_prepare(&member->party, trial, rank);
    struct sl_call call = {.rank = rank,
                           .size = trial->size,
                           .root = trial->root,
                           .send = describe(&member->party.send, trial, traits & DEALS,
                                            member->counts[0], member->displacements[0]),
                           .receive = describe(&member->party.receive, trial, traits & COLLECTS,
                                               member->counts[1], member->displacements[1])};
    if (trial->collective == REDUCE_SCATTER)
        call.receive.counts = call.send.counts;
    sl_schedule_init(&member->schedule,
                     trial->ordered ? &composition : &sl_predefined_ops[SL_OP_SUM]);
    algorithm(&member->schedule, &call);
}

static void run_trial(sl_algorithm *algorithm, const struct trial *trial)
{
    for (int rank = 0; rank < trial->size; rank++)
        write_schedule(algorithm, trial, rank);
    run_all(trial->size);
    for (int rank = 0; rank < trial->size; rank++) {
        const char *fault = party_fault(&members[rank].party, trial, rank);
        if (fault)
            fail_msg("%s", fault);
        party_free(&members[rank].party);
        sl_schedule_destroy(&members[rank].schedule);
    }
}

struct subject {
    enum collective collective;
    sl_algorithm *algorithm;
};

static void try_each_form(const struct subject *subject, int size, int root, int unit_words)
{
    int form_count = shapes[subject->collective].traits & REDUCES ? 4 : 2;
    for (int form = 0; form < form_count; form++) {
        struct trial trial = {.collective = subject->collective,
                              .size = size,
                              .root = has_root(subject->collective) ? root : 0,
                              .unit_words = unit_words,
                              .in_place = form & 1,
                              .ordered = form & 2,
                              .scrambled = form & 2 || form_count == 2,
                              .salt = random_next(&seed)};
        run_trial(subject->algorithm, &trial);
    }
}

static void matches_the_model(void **state)
{
    const struct subject *subject = *state;
    for (int size = 1; size <= 17; size++) {
        for (int root = 0; root < (has_root(subject->collective) ? size : 1); root++) {
            try_each_form(subject, size, root, 0);
            try_each_form(subject, size, root, 1);
            try_each_form(subject, size, root, 2 + random_below(&seed, 40));
        }
    }
    /* More peers than are in flight at once, and more data than a segment. */
    try_each_form(subject, SL_PEERS_IN_FLIGHT + 1, 5, 3);
    try_each_form(subject, MAX_RANKS, 69, 3);
    try_each_form(subject, 3, 1, 33001);
}

static void no_rank_leaves_a_barrier_early(sl_algorithm *algorithm, int size, int late_rank)
{
    for (int rank = 0; rank < size; rank++) {
        members[rank].comm.rank = rank;
        sl_schedule_init(&members[rank].schedule, NULL);
        algorithm(&members[rank].schedule, &(struct sl_call){.rank = rank, .size = size});
        sl_run_start(&members[rank].run, &members[rank].schedule, 0, &members[rank].comm);
    }
    for (int lap = 0; lap < 4 * size; lap++, deliver_some(size))
        for (int rank = 0; rank < size; rank++)
            assert_false(rank != late_rank && sl_run_advance(&members[rank].run));
    for (int lap = 0; lap < 4 * size; lap++, deliver_some(size))
        for (int rank = 0; rank < size; rank++)
            sl_run_advance(&members[rank].run);
    for (int rank = 0; rank < size; rank++) {
        assert_true(sl_run_advance(&members[rank].run));
        sl_schedule_destroy(&members[rank].schedule);
    }
}

UNIT_TEST(barriers_wait_for_every_rank)
{
    for (int size = 1; size <= 17; size++) {
        for (int late_rank = 0; late_rank < size; late_rank++) {
            no_rank_leaves_a_barrier_early(sl_barrier_dissemination, size, late_rank);
            no_rank_leaves_a_barrier_early(sl_barrier_flat, size, late_rank);
        }
    }
}

/* The buffers do not exist, and their counts need 64 bits. */
static size_t scratch_for(sl_algorithm *algorithm, const void *send_buffer, sl_count count)
{
    struct sl_call call = {.rank = 6,
                           .size = 100,
                           .send.base = sl_user_data(send_buffer, count, SL_BYTE),
                           .receive.base = sl_user_data(NULL, count, SL_BYTE)};
    struct sl_schedule schedule;
    sl_schedule_init(&schedule, &sl_predefined_ops[SL_OP_BOR]);
    algorithm(&schedule, &call);
    sl_schedule_destroy(&schedule);
    return schedule.scratch_bytes;
}

UNIT_TEST(scratch_memory_is_bounded)
{
    const sl_count count = INT64_C(1) << 32;
    assert_int_equal(scratch_for(sl_alltoall_pairwise, NULL, count), 0);
    assert_int_equal(scratch_for(sl_alltoall_pairwise, SL_IN_PLACE, count), count);
    assert_int_equal(scratch_for(sl_bcast_scatter_ring, NULL, count), 0);
    sl_algorithm *const reductions[] = {sl_reduce_tree, sl_reduce_halving, sl_allreduce_halving,
                                        sl_scan_chain, sl_exscan_chain};
    for (size_t i = 0; i < SL_COUNT_OF(reductions); i++)
        assert_in_range(scratch_for(reductions[i], SL_IN_PLACE, count), 0, SL_MIB);
}

static int make_word_types(void **state __attribute__((unused)))
{
    struct sl_datatype *word = &sl_predefined_datatypes[SL_TYPE_UINT64_T], *shifted;
    word_types[PLAIN] = word;
    for (int layout = PLAIN + 1; layout < LAYOUT_COUNT; layout++) {
        sl_count one = 1, shift = placements[layout].shift * word->size;
        sl_type_create_hindexed(1, &one, &shift, word, &shifted);
        sl_type_create_resized(shifted, shift, placements[layout].stride * word->size,
                               &word_types[layout]);
        sl_type_commit(word_types[layout]);
    }
    return 0;
}

#define SUBJECT(collective, algorithm)                                         \
    {                                                                          \
        .name = #collective " by " #algorithm, .test_func = matches_the_model, \
        .initial_state = &(struct subject)                                     \
        {                                                                      \
            collective, algorithm                                              \
        }                                                                      \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(barriers_wait_for_every_rank),
        cmocka_unit_test(scratch_memory_is_bounded),
        SUBJECT(BCAST, sl_bcast_tree),
        SUBJECT(BCAST, sl_bcast_scatter_ring),
        SUBJECT(GATHER, sl_gather_tree),
        SUBJECT(GATHERV, sl_gather_flat),
        SUBJECT(SCATTER, sl_scatter_tree),
        SUBJECT(SCATTERV, sl_scatter_flat),
        SUBJECT(ALLGATHER, sl_allgather_bruck),
        SUBJECT(ALLGATHERV, sl_allgather_bruck),
        SUBJECT(ALLGATHERV, sl_allgather_flat),
        SUBJECT(ALLGATHERV, sl_allgather_ring),
        SUBJECT(ALLTOALL, sl_alltoall_bruck),
        SUBJECT(ALLTOALL, sl_alltoall_pairwise),
        SUBJECT(ALLTOALLV, sl_alltoall_pairwise),
        SUBJECT(REDUCE, sl_reduce_tree),
        SUBJECT(REDUCE, sl_reduce_halving),
        SUBJECT(ALLREDUCE, sl_allreduce_doubling),
        SUBJECT(ALLREDUCE, sl_allreduce_halving),
        SUBJECT(ALLREDUCE, sl_allreduce_tree),
        SUBJECT(REDUCE_SCATTER, sl_reduce_scatter_tree),
        SUBJECT(REDUCE_SCATTER, sl_reduce_scatter_pairwise),
        SUBJECT(REDUCE_SCATTER_BLOCK, sl_reduce_scatter_pairwise),
        SUBJECT(SCAN, sl_scan_doubling),
        SUBJECT(SCAN, sl_scan_chain),
        SUBJECT(EXSCAN, sl_exscan_doubling),
        SUBJECT(EXSCAN, sl_exscan_chain),
    };
    return cmocka_run_group_tests(tests, make_word_types, NULL);
}
