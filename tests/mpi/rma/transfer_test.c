/* Data reaches the right bytes, and no others, under every kind of synchronisation. */
#include "support/pattern.h"
#include "support/random.h"
#include "windows.h"

#include <string.h>

enum epoch { FENCE, START, LOCK, LOCK_ALL, EPOCHS };

/* Each rank reaches its right neighbour. */
static void begin(enum epoch epoch, const struct window *w)
{
    if (epoch == FENCE) {
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
    } else if (epoch == START) {
        MPI_Group left = group_of(w->left), right = group_of(w->right);
        MPI_Win_post(left, 0, w->win);
        MPI_Win_start(right, 0, w->win);
        MPI_Group_free(&left);
        MPI_Group_free(&right);
    } else {
        MPI_Barrier(WORLD);
        if (epoch == LOCK)
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, w->right, 0, w->win);
        else
            MPI_Win_lock_all(0, w->win);
    }
}

static void end(enum epoch epoch, const struct window *w)
{
    if (epoch == FENCE) {
        MPI_Win_fence(MPI_MODE_NOSUCCEED, w->win);
    } else if (epoch == START) {
        MPI_Win_complete(w->win);
        for (int is_over = 0; !is_over;)
            MPI_Win_test(w->win, &is_over);
    } else {
        if (epoch == LOCK)
            MPI_Win_unlock(w->right, w->win);
        else
            MPI_Win_unlock_all(w->win);
        MPI_Barrier(WORLD);
    }
}

enum { LONGEST = 150000 };

static void put_and_get_back(const struct window *w)
{
    static const int lengths[] = {1, 24, 4097, LONGEST};
    const unsigned char *own = w->base;
    for (int i = 0; i < 4; i++) {
        enum epoch epoch = (i + w->kind) % EPOCHS;
        int bytes = lengths[i];
        unsigned char *out = pattern_new(rank + i, (size_t)bytes), *in = calloc(1, LONGEST + 1);
        begin(epoch, w);
        MPI_Put(out, bytes, MPI_BYTE, w->right, w->starts[w->right] + 1, bytes, MPI_BYTE, w->win);
        end(epoch, w);
        CHECK(own[0] == 0 && own[bytes + 1] == 0);
        CHECK(pattern_holds(own + 1, w->left + i, 0, (size_t)bytes));
        begin(epoch, w);
        MPI_Get(in, bytes + 1, MPI_BYTE, w->right, w->starts[w->right] + 1, bytes, MPI_BYTE,
                w->win);
        end(epoch, w);
        CHECK(in && memcmp(in, out, (size_t)bytes) == 0 && in[bytes] == 0);
        free(out);
        free(in);
    }
}

JOB_TEST(bytes_go_there_and_back)
{
    on_each_kind(LONGEST + 2, put_and_get_back);
}

enum { INTS = 18000, SPREAD_INTS = 4 * INTS };

/* INTS of them within SPREAD_INTS: as an array, a vector, or blocks in falling order. */
static MPI_Datatype layout_of(int shape, uint64_t *seed)
{
    static int lengths[INTS], places[INTS];
    int count = 0;
    for (int taken = 0, place = SPREAD_INTS; shape == 2 && taken < INTS;
         taken += lengths[count++]) {
        lengths[count] = 1 + random_below(seed, INTS - taken < 3 ? 1 : 3);
        places[count] = place -= lengths[count] + random_below(seed, 3);
    }
    MPI_Datatype type;
    if (shape == 0)
        MPI_Type_contiguous(INTS, MPI_INT, &type);
    else if (shape == 1)
        MPI_Type_vector(INTS / 3, 3, 7, MPI_INT, &type);
    else
        MPI_Type_indexed(count, lengths, places, MPI_INT, &type);
    MPI_Type_commit(&type);
    return type;
}

/* True if the memory has factor * (first + i) as the layout's i-th int, and zeros elsewhere. */
static bool is_laid_out(const void *memory, MPI_Datatype type, int first, int factor)
{
    static int packed[INTS], wanted[SPREAD_INTS];
    for (int i = 0; i < INTS; i++)
        packed[i] = factor * (first + i);
    memset(wanted, 0, sizeof wanted);
    MPI_Unpack(packed, sizeof packed, &(int){0}, wanted, 1, type, WORLD);
    return memcmp(memory, wanted, sizeof wanted) == 0;
}

static void move_between(const struct window *w, MPI_Datatype here, MPI_Datatype there)
{
    static int packed[INTS], out[SPREAD_INTS], in[SPREAD_INTS];
    for (int i = 0; i < INTS; i++)
        packed[i] = rank + i;
    MPI_Unpack(packed, sizeof packed, &(int){0}, out, 1, here, WORLD);
    memset(in, 0, sizeof in);
    memset(w->base, 0, (size_t)w->bytes);
    MPI_Aint start = w->starts[w->right];
    MPI_Win_fence(0, w->win);
    MPI_Put(out, 1, here, w->right, start, 1, there, w->win);
    MPI_Win_fence(0, w->win);
    MPI_Accumulate(out, 1, here, w->right, start, 1, there, MPI_SUM, w->win);
    MPI_Get_accumulate(out, 1, here, in, 1, here, w->right, start, 1, there, MPI_SUM, w->win);
    MPI_Win_fence(0, w->win);
    CHECK(is_laid_out(in, here, rank, 2));
    CHECK(is_laid_out(w->base, there, w->left, 3));

    /* A type may be freed while its operation is under way. */
    MPI_Datatype copy;
    MPI_Type_dup(there, &copy);
    MPI_Get(in, 1, here, w->right, start, 1, copy, w->win);
    MPI_Type_free(&copy);
    MPI_Win_fence(0, w->win);
    CHECK(is_laid_out(in, here, rank, 3));
}

static void move_between_layouts(const struct window *w)
{
    uint64_t seed = w->kind;
    for (int shape = 0; shape < 3; shape++) {
        MPI_Datatype here = layout_of((shape + (int)w->kind) % 3, &seed);
        MPI_Datatype there = layout_of(shape, &seed);
        move_between(w, here, there);
        MPI_Type_free(&here);
        MPI_Type_free(&there);
    }
}

JOB_TEST(derived_types_work_on_either_side)
{
    on_each_kind(SPREAD_INTS * sizeof(int), move_between_layouts);
}

static void fetch_more_than_is_given(const struct window *w)
{
    int *own = w->base, given[] = {10, 20}, fetched[5] = {0};
    for (int i = 0; i < 4; i++)
        own[i] = i + 1;
    MPI_Win_fence(0, w->win);
    MPI_Get_accumulate(given, 2, MPI_INT, fetched, 5, MPI_INT, w->right, w->starts[w->right], 4,
                       MPI_INT, MPI_SUM, w->win);
    MPI_Win_fence(0, w->win);
    CHECK(memcmp(fetched, (int[]){1, 2, 3, 4, 0}, sizeof fetched) == 0);
    CHECK(memcmp(own, (int[]){11, 22, 3, 4}, 4 * sizeof *own) == 0);
}

JOB_TEST(a_short_origin_updates_only_its_part)
{
    on_each_kind(4 * sizeof(int), fetch_more_than_is_given);
}

static void use_requests(const struct window *w)
{
    static int out[INTS], in[INTS], old[INTS];
    MPI_Aint start = w->starts[w->right];
    MPI_Request requests[3];
    for (int i = 0; i < INTS; i++)
        out[i] = i;
    MPI_Win_lock_all(0, w->win);
    MPI_Rput(out, INTS, MPI_INT, w->right, start, INTS, MPI_INT, w->win, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    for (int i = 0; i < INTS; i++)
        out[i] = 1;
    MPI_Win_flush(w->right, w->win);
    MPI_Raccumulate(out, INTS, MPI_INT, w->right, start, INTS, MPI_INT, MPI_SUM, w->win,
                    &requests[0]);
    MPI_Rget_accumulate(NULL, -1, MPI_DATATYPE_NULL, old, INTS, MPI_INT, w->right, start, INTS,
                        MPI_INT, MPI_NO_OP, w->win, &requests[1]);
    MPI_Rput(out, 1, MPI_INT, MPI_PROC_NULL, 0, 1, MPI_INT, w->win, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Win_flush_all(w->win);
    MPI_Rget(in, INTS, MPI_INT, w->right, start, INTS, MPI_INT, w->win, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    for (int i = 0; i < INTS; i++)
        CHECK(old[i] == i + 1 && in[i] == i + 1);
    MPI_Win_unlock_all(w->win);
}

JOB_TEST(requests_end_when_their_buffers_are_free)
{
    on_each_kind(INTS * sizeof(int), use_requests);
}

/* More than a window lets be under way, while unreceived messages hold all the origin's credit. */
JOB_TEST(a_flood_gets_through_without_credit)
{
    enum { FLOOD = 5000, MESSAGES = 400, MESSAGE_BYTES = 60000 };
    static char message[MESSAGE_BYTES];
    static int counts[INTS], tickets[FLOOD], last[INTS];
    MPI_Request sends[MESSAGES];
    MPI_Win win;
    MPI_Win_create(counts, sizeof counts, sizeof *counts, MPI_INFO_NULL, WORLD, &win);
    if (rank == 1) {
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, win);
        for (int i = 0; i < MESSAGES; i++)
            MPI_Isend(message, MESSAGE_BYTES, MPI_BYTE, 0, 0, WORLD, &sends[i]);
        for (int i = 0; i < FLOOD; i++)
            MPI_Fetch_and_op(&rank, &tickets[i], MPI_INT, 0, INTS - 1, MPI_SUM, win);
        MPI_Get_accumulate(NULL, 0, MPI_INT, last, INTS, MPI_INT, 0, 0, INTS, MPI_INT, MPI_NO_OP,
                           win);
        MPI_Win_unlock(0, win);
        for (int i = 0; i < FLOOD; i++)
            CHECK_EQUAL(tickets[i], i);
        CHECK_EQUAL(last[INTS - 1], FLOOD);
    }
    MPI_Win_free(&win);
    for (int i = 0; rank == 0 && size > 1 && i < MESSAGES; i++)
        MPI_Recv(message, MESSAGE_BYTES, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);
}
