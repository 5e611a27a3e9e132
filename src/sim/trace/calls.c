#include "sim/trace/calls.h"

#include "mpi/coll/call.h"
#include "sim/base/map.h"

#include <inttypes.h>
#include <string.h>

/* Less than this between two polls is a loop that only waits. */
#define SPIN_PS (2 * SIM_US)

enum { NONE = -1 };

struct thread {
    int64_t clock_ps;     /* Time is accounted for up to here. */
    int64_t computing_ps; /* Not yet in an operation. */
    int depth;
    bool has_polled; /* In vain, in its last call. */

    /* Of the call, or the request that it starts. */
    int traits;
    bool communicates;
    struct sim_span blocks;

    /* What its next operation needs: the last one, and after this call, those that it awaits. */
    int64_t last_op;
    SIM_ARRAY(uint32_t) awaited;
};

struct post {
    uint32_t op;
    size_t earlier; /* Accesses may share a request. */
    int traits;
    struct sim_span blocks;
};

struct calls {
    struct sim_builder *builder;
    struct sim_trace *trace;
    struct thread *threads;
    uint32_t call_count;
    int64_t start_ps, end_ps;
    struct sim_map requests;   /* The latest of each one's `posts`, from 1. */
    struct sim_map persistent; /* Which of `patterns`, from 1. */
    SIM_ARRAY(struct post) posts;
    SIM_ARRAY(struct post) patterns;
};

int sim_call_traits(const char *name)
{
    static const struct {
        const char *word;
        int traits;
    } words[] = {{"wait", SIM_CALL_WAITS},
                 {"test", SIM_CALL_WAITS | SIM_CALL_POLLS},
                 {"parrived", SIM_CALL_WAITS | SIM_CALL_POLLS},
                 {"get_status", SIM_CALL_WAITS | SIM_CALL_POLLS},
                 {"probe", SIM_CALL_WAITS | SIM_CALL_POLLS},
                 {"MPI_Win_", SIM_CALL_WAITS},
                 {"ssend", SIM_CALL_SYNCHRONOUS},
                 {"bsend", SIM_CALL_BUFFERED},
                 {"neighbor", SIM_CALL_NEIGHBOURS}};
    if (strcmp(name, "MPI_Init") == 0 || strcmp(name, "MPI_Init_thread") == 0)
        return SIM_CALL_INIT | SIM_CALL_WAITS;
    if (strcmp(name, "MPI_Finalize") == 0 || strcmp(name, "MPI_Session_finalize") == 0)
        return SIM_CALL_FINALIZE | SIM_CALL_WAITS;
    int traits = 0;
    for (size_t i = 0; i < SL_COUNT_OF(words); i++)
        if (strcasestr(name, words[i].word))
            traits |= words[i].traits;
    return traits;
}

static uint32_t add_op(struct calls *calls, struct thread *thread, struct sim_op op)
{
    op.origin = calls->call_count;
    op.cpu = (uint16_t)(thread - calls->threads);
    uint32_t number = sim_build_op(calls->builder, op);
    if (thread->last_op != NONE) {
        bool needs_end = calls->trace->ops.items[thread->last_op].kind == SIM_COMPUTE;
        sim_build_need(calls->builder, number, (uint32_t)thread->last_op, needs_end);
    }
    thread->last_op = number;
    return number;
}

/* Adds what the thread has done since it last communicated. */
static void compute(struct calls *calls, struct thread *thread)
{
    uint32_t op = add_op(calls, thread, (struct sim_op){.ps = thread->computing_ps});
    for (size_t i = 0; i < thread->awaited.count; i++)
        sim_build_need(calls->builder, op, thread->awaited.items[i], true);
    thread->awaited.count = 0;
    thread->computing_ps = 0;
}

static int64_t pass_time(struct thread *thread, int64_t until_ps)
{
    int64_t passed_ps = SL_MAX(0, until_ps - thread->clock_ps);
    thread->clock_ps += passed_ps;
    return passed_ps;
}

static void enter(struct calls *calls, struct thread *thread, const struct sim_record *record)
{
    if (thread->depth++ > 0)
        return;
    calls->call_count++;
    thread->clock_ps = SL_MAX(thread->clock_ps, calls->start_ps);
    int64_t gap_ps = pass_time(thread, record->time_ps);
    if (!thread->has_polled || !(record->traits & SIM_CALL_POLLS) || gap_ps >= SPIN_PS)
        thread->computing_ps += gap_ps;
    thread->traits = record->traits;
    thread->communicates = false;
    thread->blocks.count = 0;
    calls->end_ps = record->time_ps;
}

static void leave(struct calls *calls, struct thread *thread, int64_t time_ps)
{
    if (thread->depth == 0 || --thread->depth > 0)
        return;
    int64_t call_ps = pass_time(thread, time_ps);
    if (!thread->communicates && !(thread->traits & SIM_CALL_WAITS))
        thread->computing_ps += call_ps;
    thread->has_polled = !thread->communicates && thread->traits & SIM_CALL_POLLS;
    thread->communicates = false;
    if (thread->traits & SIM_CALL_INIT) {
        thread->computing_ps = 0;
        calls->start_ps = time_ps;
    }
    if (!(thread->traits & SIM_CALL_FINALIZE))
        calls->end_ps = time_ps;
}

static void note_persistent(struct calls *calls, struct thread *thread, uint64_t request)
{
    struct sim_entry *entry = sim_map_enter(&calls->persistent, (struct sim_key){request, 0});
    if (!entry->number || !calls->patterns.items) {
        SIM_APPEND(calls->patterns) =
            (struct post){.traits = thread->traits, .blocks = thread->blocks};
        entry->number = (int64_t)calls->patterns.count;
    }
    thread->traits = calls->patterns.items[entry->number - 1].traits;
    thread->blocks = calls->patterns.items[entry->number - 1].blocks;
}

static void add_block(struct sim_trace *trace, struct thread *thread,
                      const struct sim_record *record)
{
    if (thread->blocks.first + thread->blocks.count != trace->blocks.count)
        thread->blocks = (struct sim_span){(uint32_t)trace->blocks.count, 0};
    thread->blocks.count++;
    SIM_APPEND(trace->blocks) = (struct sim_block){record->bytes, record->peer};
}

/* An operation without a request is awaited by its own call. */
static struct post post(struct calls *calls, struct thread *thread, uint64_t request,
                        struct sim_op op)
{
    struct post made = {add_op(calls, thread, op), 0, thread->traits, thread->blocks};
    if (request == SIM_NO_REQUEST) {
        SIM_APPEND(thread->awaited) = made.op;
        return made;
    }
    struct sim_entry *entry = sim_map_enter(&calls->requests, (struct sim_key){request, 0});
    made.earlier = (size_t)entry->number;
    SIM_APPEND(calls->posts) = made;
    entry->number = (int64_t)calls->posts.count;
    return made;
}

/* Returns false if nothing was posted with the request. */
static bool complete(struct calls *calls, struct thread *thread, uint64_t request,
                     struct post *first)
{
    struct sim_entry *entry = sim_map_find(&calls->requests, (struct sim_key){request, 0});
    if (!entry || !calls->posts.items)
        return false;
    size_t next = (size_t)entry->number;
    do {
        *first = calls->posts.items[next - 1];
        SIM_APPEND(thread->awaited) = first->op;
    } while ((next = first->earlier));
    sim_map_remove(&calls->requests, entry);
    return true;
}

static struct sim_op transfer_of(const struct sim_record *record, enum sim_op_kind kind, int traits)
{
    return (struct sim_op){.kind = kind,
                           .bytes = record->bytes,
                           .peer = record->peer,
                           .tag = record->tag,
                           .context = kind == SIM_ACCESS ? record->fetched_bytes : record->context,
                           .mode = traits & SIM_CALL_SYNCHRONOUS ? SIM_SYNCHRONOUS
                                   : traits & SIM_CALL_BUFFERED  ? SIM_BUFFERED
                                                                 : SIM_STANDARD};
}

/* Says what an operation has turned out to be. */
static void describe(struct sim_trace *trace, struct post posted, const struct sim_record *record)
{
    struct sim_op *op = &trace->ops.items[posted.op], was = *op;
    *op = record->kind == SIM_RECORD_RECEIVE ? transfer_of(record, SIM_RECEIVE, 0)
                                             : (struct sim_op){0};
    op->origin = was.origin;
    op->cpu = was.cpu;
    if (record->kind != SIM_RECORD_COLLECTIVE)
        return;
    op->kind = SIM_COLLECTIVE;
    if (record->request != SIM_NO_REQUEST)
        op->cpu = SIM_AGENT_CPU;
    bool has_pairs = record->collective == SL_ALLTOALLV || posted.traits & SIM_CALL_NEIGHBOURS;
    SIM_APPEND(trace->parts) = (struct sim_part){
        .bytes = record->bytes,
        .op = posted.op,
        .context = record->context,
        .group = record->group,
        .member = record->member,
        .root = record->peer,
        .remote = posted.traits & SIM_CALL_NEIGHBOURS ? (struct sim_span){0} : record->remote,
        .out = has_pairs ? posted.blocks : (struct sim_span){0},
        .collective =
            posted.traits & SIM_CALL_NEIGHBOURS ? SL_NEIGHBOR_ALLTOALL : record->collective};
}

static sl_status communicate(struct calls *calls, struct thread *thread,
                             const struct sim_record *record)
{
    /* It is not yet known what will come, or from whom. */
    const struct sim_op pending = {.kind = SIM_RECEIVE, .peer = SIM_ANY};
    struct post posted;
    if (!thread->communicates)
        compute(calls, thread);
    thread->communicates = thread->depth > 0;
    switch (record->kind) {
    case SIM_RECORD_SEND:
    case SIM_RECORD_ACCESS:
        post(calls, thread, record->request,
             transfer_of(record, record->kind == SIM_RECORD_SEND ? SIM_SEND : SIM_ACCESS,
                         thread->traits));
        return SL_OK;
    case SIM_RECORD_RECEIVE_POSTED:
    case SIM_RECORD_COLLECTIVE_POSTED:
        post(calls, thread, record->request, pending);
        return SL_OK;
    default:
        if (record->request == SIM_NO_REQUEST)
            posted = post(calls, thread, SIM_NO_REQUEST, pending);
        else if (!complete(calls, thread, record->request, &posted))
            return sl_fail(SL_ERR_OTHER, "call %" PRIu32 " ends a request that never began",
                           calls->call_count);
        if (record->kind != SIM_RECORD_COMPLETE)
            describe(calls->trace, posted, record);
        return SL_OK;
    }
}

static sl_status take_record(struct calls *calls, const struct sim_record *record)
{
    struct thread *thread = &calls->threads[record->thread];
    if (record->kind == SIM_RECORD_ENTER)
        enter(calls, thread, record);
    else if (record->kind == SIM_RECORD_LEAVE)
        leave(calls, thread, record->time_ps);
    else if (record->kind == SIM_RECORD_PAUSE)
        thread->clock_ps = SL_MIN(thread->clock_ps + record->ps, SIM_MOST_COMPUTING_PS);
    else if (record->kind == SIM_RECORD_PERSISTENT)
        note_persistent(calls, thread, record->request);
    else if (record->kind == SIM_RECORD_BLOCK)
        add_block(calls->trace, thread, record);
    else
        return communicate(calls, thread, record);
    return SL_OK;
}

/* What a request that never ended would have received is unknown, so it does nothing. */
static void drop_pending(struct calls *calls)
{
    for (size_t i = calls->builder->first_op; i < calls->trace->ops.count; i++) {
        struct sim_op *op = &calls->trace->ops.items[i];
        if (op->kind == SIM_RECEIVE && op->peer == SIM_ANY) {
            *op = (struct sim_op){.origin = op->origin, .cpu = op->cpu};
            SIM_APPEND(calls->trace->unended_receives) = (uint32_t)i;
        }
    }
}

static int compare_records(const void *first, const void *second)
{
    const struct sim_record *a = first, *b = second;
    return a->time_ps != b->time_ps ? SIM_ORDER(a->time_ps, b->time_ps)
                                    : SIM_ORDER(a->position, b->position);
}

sl_status sim_build_calls(struct sim_builder *builder, int rank, struct sim_record *records,
                          size_t count, int thread_count)
{
    struct thread *threads = sl_alloc_zeroed((size_t)thread_count + 1, sizeof *threads);
    struct calls calls = {.builder = builder, .trace = builder->trace, .threads = threads};
    for (int i = 0; i < thread_count; i++)
        threads[i].last_op = NONE;
    if (count && thread_count > 1)
        qsort(records, count, sizeof *records, compare_records);
    calls.start_ps = calls.end_ps = count ? records->time_ps : 0;
    sl_status status = SL_OK;
    for (size_t i = 0; i < count && status == SL_OK; i++)
        status = take_record(&calls, &records[i]);
    for (int i = 0; i < thread_count; i++) {
        compute(&calls, &threads[i]);
        free(threads[i].awaited.items);
    }
    drop_pending(&calls);
    builder->job->recorded_ps = SL_MAX(builder->job->recorded_ps, calls.end_ps - calls.start_ps);
    sim_map_clear(&calls.requests);
    sim_map_clear(&calls.persistent);
    free(calls.posts.items);
    free(calls.patterns.items);
    free(threads);
    return status == SL_OK ? sim_build_rank(builder, rank) : status;
}
