/* Nonblocking and persistent collectives. */
#include "stream/soak/soak.h"
#include "support/random.h"

#include <string.h>

enum { LONGEST_BYTES = MOST_BYTES / 2, MOST_STARTS = 3 };
enum kind { BARRIER, BCAST, ALLGATHER, ALLTOALL, ALLREDUCE, REDUCE, SCAN, KINDS };
static const char *const NAMES[] = {"a barrier",    "a broadcast", "an allgather", "an all-to-all",
                                    "an allreduce", "a reduce",    "a scan"};

struct collective {
    enum kind kind;
    int root, bytes; /* Of one rank's share. */
    MPI_Op op;
    struct buffer out, in;
};

/* At this thread level, the agent must leave it to the program's thread. */
static void own_operation(void *terms, void *sums, int *count, MPI_Datatype *type)
{
    int is_main;
    MPI_Is_thread_main(&is_main);
    CHECK(is_main && *type == MPI_BYTE);
    exclusive_or(sums, terms, *count);
}

/* Gives it new data. Each rank's input is the noise of a key of its own. */
static void prepare(struct collective *it)
{
    uint64_t key = random_next(&common);
    size_t share = (size_t)it->bytes;
    buffer_fill(&it->out, noise(key + (uint64_t)rank));
    if (it->kind == BCAST) {
        (rank == it->root ? buffer_fill : buffer_expect)(&it->in, noise(key));
    } else if (it->kind == ALLGATHER || it->kind == ALLTOALL) {
        for (int peer = 0; peer < size; peer++)
            memcpy(it->in.expected + (size_t)peer * share,
                   noise(key + (uint64_t)peer) + (it->kind == ALLTOALL ? (size_t)rank * share : 0),
                   share);
    } else if (it->kind != BARRIER && (it->kind != REDUCE || rank == it->root)) {
        buffer_expect(&it->in, noise(key));
        for (int peer = 1; peer < (it->kind == SCAN ? rank + 1 : size); peer++)
            exclusive_or(it->in.expected, noise(key + (uint64_t)peer), it->bytes);
    }
}

static void begin_once(const struct collective *it, MPI_Request *request)
{
    void *out = it->out.memory, *in = it->in.memory;
    if (it->kind == BARRIER)
        MPI_Ibarrier(WORLD, request);
    else if (it->kind == BCAST)
        MPI_Ibcast(in, it->in.count, it->in.type, it->root, WORLD, request);
    else if (it->kind == ALLGATHER)
        MPI_Iallgather(out, it->out.count, it->out.type, in, it->bytes, MPI_BYTE, WORLD, request);
    else if (it->kind == ALLTOALL)
        MPI_Ialltoall(out, it->bytes, MPI_BYTE, in, it->bytes, MPI_BYTE, WORLD, request);
    else if (it->kind == ALLREDUCE)
        MPI_Iallreduce(out, in, it->bytes, MPI_BYTE, it->op, WORLD, request);
    else if (it->kind == REDUCE)
        MPI_Ireduce(out, in, it->bytes, MPI_BYTE, it->op, it->root, WORLD, request);
    else
        MPI_Iscan(out, in, it->bytes, MPI_BYTE, it->op, WORLD, request);
}

static void make_persistent(const struct collective *it, MPI_Request *request)
{
    void *out = it->out.memory, *in = it->in.memory;
    MPI_Info info = MPI_INFO_NULL;
    if (it->kind == BARRIER)
        MPI_Barrier_init(WORLD, info, request);
    else if (it->kind == BCAST)
        MPI_Bcast_init(in, it->in.count, it->in.type, it->root, WORLD, info, request);
    else if (it->kind == ALLGATHER)
        MPI_Allgather_init(out, it->out.count, it->out.type, in, it->bytes, MPI_BYTE, WORLD, info,
                           request);
    else if (it->kind == ALLTOALL)
        MPI_Alltoall_init(out, it->bytes, MPI_BYTE, in, it->bytes, MPI_BYTE, WORLD, info, request);
    else if (it->kind == ALLREDUCE)
        MPI_Allreduce_init(out, in, it->bytes, MPI_BYTE, it->op, WORLD, info, request);
    else if (it->kind == REDUCE)
        MPI_Reduce_init(out, in, it->bytes, MPI_BYTE, it->op, it->root, WORLD, info, request);
    else
        MPI_Scan_init(out, in, it->bytes, MPI_BYTE, it->op, WORLD, info, request);
}

/* Runs it a few times, and leaves the last run pending. */
static void begin_persistent(struct collective *it, MPI_Request *request)
{
    make_persistent(it, request);
    for (int runs = random_below(&common, MOST_STARTS); runs > 0; runs--) {
        MPI_Start(request);
        dawdle();
        MPI_Wait(request, MPI_STATUS_IGNORE);
        buffer_check(&it->in);
        prepare(it);
    }
    MPI_Start(request);
}

void begin_collective(int step)
{
    (void)step;
    struct collective it = {.kind = (enum kind)random_below(&common, KINDS), .op = MPI_BXOR};
    int shares = it.kind == ALLGATHER || it.kind == ALLTOALL ? size : 1;
    const char *name = NAMES[it.kind];
    it.root = random_below(&common, size);
    it.bytes = it.kind == BARRIER ? 0 : draw_length(&common, LONGEST_BYTES) / shares;
    it.out = (it.kind == ALLGATHER ? random_buffer : contiguous_buffer)(
        it.kind == ALLTOALL ? size * it.bytes : it.bytes, name);
    it.in = (it.kind == BCAST ? random_buffer : contiguous_buffer)(shares * it.bytes, name);
    if (random_below(&common, 4) == 0)
        MPI_Op_create(own_operation, true, &it.op);

    MPI_Request request;
    prepare(&it);
    if (random_below(&common, 3) == 0)
        begin_persistent(&it, &request);
    else
        begin_once(&it, &request);
    if (it.op != MPI_BXOR)
        MPI_Op_free(&it.op);
    leave_pending(request, it.in);
    keep_for_round(it.out);
}
