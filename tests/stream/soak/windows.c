/* Passive-target epochs, on a created window and on an allocated one.
 *
 * A target has a counter, and then a slot for each origin, who keeps a copy of what it holds. */
#include "stream/soak/soak.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

enum { CREATED, ALLOCATED, WINDOWS };
enum { SLOT_BYTES = 1 << 19, COUNTER_BYTES = 64, MOST_ACCESSES = 3 };

static struct window {
    MPI_Win win;
    unsigned char *memory;
    unsigned char *copies; /* A slot for each target. */
    int64_t increments;
} windows[WINDOWS];

void open_windows(void)
{
    size_t bytes = COUNTER_BYTES + (size_t)size * SLOT_BYTES;
    windows[CREATED].memory = malloc(bytes);
    MPI_Win_create(windows[CREATED].memory, (MPI_Aint)bytes, 1, MPI_INFO_NULL, WORLD,
                   &windows[CREATED].win);
    MPI_Win_allocate((MPI_Aint)bytes, 1, MPI_INFO_NULL, WORLD, &windows[ALLOCATED].memory,
                     &windows[ALLOCATED].win);
    for (struct window *window = windows; window < windows + WINDOWS; window++) {
        window->copies = calloc((size_t)size, SLOT_BYTES);
        CHECK(window->memory && window->copies);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window->win);
        memset(window->memory, 0, bytes);
        MPI_Win_unlock(rank, window->win);
    }
    MPI_Barrier(WORLD);
}

static void check_window(struct window *window)
{
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_BYTE, window->copies, SLOT_BYTES, MPI_BYTE, WORLD);
    int64_t counted, uncounted;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, window->win);
    CHECK(memcmp(window->memory + COUNTER_BYTES, window->copies, (size_t)size * SLOT_BYTES) == 0);
    memcpy(&counted, window->memory, sizeof counted);
    MPI_Win_unlock(rank, window->win);
    MPI_Allreduce(&(int64_t){window->increments - counted}, &uncounted, 1, MPI_INT64_T, MPI_SUM,
                  WORLD);
    CHECK_EQUAL(uncounted, 0);
}

void close_windows(void)
{
    for (struct window *window = windows; window < windows + WINDOWS; window++) {
        check_window(window);
        MPI_Win_free(&window->win);
        free(window->copies);
    }
    free(windows[CREATED].memory);
}

/* Begins an access, which the next flush or unlock completes. */
static struct buffer begin_access(struct window *window, int target)
{
    int bytes = draw_length(&own, SLOT_BYTES), offset = random_below(&own, SLOT_BYTES - bytes + 1);
    MPI_Aint place = COUNTER_BYTES + (MPI_Aint)rank * SLOT_BYTES + offset;
    unsigned char *copy = window->copies + (size_t)target * SLOT_BYTES + offset;
    const unsigned char *payload = noise(random_next(&own));
    struct buffer it = random_buffer(bytes, "a one-sided access");
    MPI_Request request;
    switch (random_below(&own, 4)) {
    case 0:
        buffer_fill(&it, payload);
        memcpy(copy, payload, (size_t)bytes);
        MPI_Put(it.memory, it.count, it.type, target, place, bytes, MPI_BYTE, window->win);
        break;
    case 1:
        buffer_fill(&it, payload);
        exclusive_or(copy, payload, bytes);
        MPI_Accumulate(it.memory, it.count, it.type, target, place, bytes, MPI_BYTE, MPI_BXOR,
                       window->win);
        break;
    case 2:
        buffer_expect(&it, copy);
        MPI_Get(it.memory, it.count, it.type, target, place, bytes, MPI_BYTE, window->win);
        break;
    default:
        buffer_expect(&it, copy);
        exclusive_or(copy, payload, bytes);
        MPI_Rget_accumulate(payload, bytes, MPI_BYTE, it.memory, it.count, it.type, target, place,
                            bytes, MPI_BYTE, MPI_BXOR, window->win, &request);
        dawdle();
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        buffer_check(&it);
    }
    return it;
}

void access_window(int step)
{
    (void)step;
    if (random_below(&own, 2))
        return;
    struct window *window = &windows[random_below(&own, WINDOWS)];
    int target = random_below(&own, size);
    int64_t one = 1, before;
    MPI_Win_lock(random_below(&own, 2) ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, target, 0,
                 window->win);
    MPI_Fetch_and_op(&one, &before, MPI_INT64_T, target, 0, MPI_SUM, window->win);
    window->increments++;
    for (int left = random_below(&own, MOST_ACCESSES); left >= 0; left--) {
        struct buffer buffer = begin_access(window, target);
        dawdle();
        (left > 0 ? MPI_Win_flush : MPI_Win_unlock)(target, window->win);
        buffer_check_and_free(&buffer);
    }
}
