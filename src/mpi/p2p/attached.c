#include "mpi/p2p/attached.h"

#include "base/memory.h"
#include "mpi/comm/session.h"
#include "mpi/p2p/task.h"

#include <stdlib.h>

struct sl_attached {
    char *start; /* Or SL_BUFFER_AUTOMATIC. */
    size_t bytes;
    struct sl_list blocks;  /* By address, unless they come from malloc. */
    struct sl_link *newest; /* The search for room starts after this, or at the start if NULL. */
    uint64_t taken, given_back;
    struct sl_list flushes;
};

/* With its alignment, it takes less than either ABI's MPI_BSEND_OVERHEAD. */
struct block {
    struct sl_link link;
    size_t bytes;    /* This header included. */
    uint64_t number; /* How many were taken before it. */
    struct sl_attached *home;
};

struct flush {
    struct sl_link link;
    struct sl_request *task;
    uint64_t end;     /* It awaits the blocks with numbers below this, */
    uint64_t awaited; /* of which this many are left. */
};

static struct sl_attached *of_process, *retired;

static struct block *block_of(struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct block, link);
}

/* Places a block right after `previous`, or first if that is NULL, if the gap there is enough. */
static struct block *place_after(struct sl_attached *home, struct sl_link *previous, size_t bytes)
{
    struct sl_link *next = previous ? previous->next : home->blocks.first;
    char *from = previous ? (char *)block_of(previous) + block_of(previous)->bytes : home->start;
    char *to = next ? (char *)block_of(next) : sl_displace(home->start, (sl_count)home->bytes);
    size_t padding = -(uintptr_t)from % _Alignof(struct block);
    if ((size_t)(to - from) < padding + bytes)
        return NULL;
    struct block *block = (struct block *)(from + padding);
    block->bytes = bytes;
    sl_list_insert_after(&home->blocks, previous, &block->link);
    home->newest = &block->link;
    return block;
}

static struct block *new_block(struct sl_attached *home, size_t data_bytes)
{
    size_t bytes = sizeof(struct block) + data_bytes;
    if (home->start == SL_BUFFER_AUTOMATIC)
        return malloc(bytes);
    struct block *block = place_after(home, home->newest, bytes);
    if (!block)
        block = place_after(home, NULL, bytes);
    for (struct sl_link *link = home->blocks.first; link && !block; link = link->next)
        block = place_after(home, link, bytes);
    return block;
}

static struct sl_attached *buffer_for(const struct sl_comm *comm)
{
    if (comm->attached)
        return comm->attached;
    const struct sl_session *session = sl_session_of(comm);
    return session && session->attached ? session->attached : of_process;
}

sl_status sl_attached_take(const struct sl_comm *comm, size_t bytes, void **room)
{
    struct sl_attached *home = buffer_for(comm);
    if (!home)
        return sl_fail(SL_ERR_BUFFER, "no buffer is attached for the %zu bytes to send", bytes);
    struct block *block = new_block(home, bytes);
    if (!block) {
        sl_engine_catch_up();
        block = new_block(home, bytes);
    }
    if (!block && home->start == SL_BUFFER_AUTOMATIC)
        return sl_fail(SL_ERR_NO_MEM, "no memory to buffer %zu bytes", bytes);
    if (!block)
        return sl_fail(SL_ERR_BUFFER, "the attached buffer of %zu bytes has no room for %zu more",
                       home->bytes, bytes);
    block->home = home;
    block->number = home->taken++;
    *room = block + 1;
    return SL_OK;
}

void sl_attached_give_back(void *room)
{
    struct block *block = (struct block *)room - 1;
    struct sl_attached *home = block->home;
    uint64_t number = block->number;
    home->given_back++;
    if (home->start == SL_BUFFER_AUTOMATIC) {
        free(block);
    } else {
        if (home->newest == &block->link)
            home->newest = block->link.previous;
        sl_list_remove(&home->blocks, &block->link);
    }

    for (struct sl_link *link = home->flushes.first, *next; link; link = next) {
        next = link->next;
        struct flush *flush = SL_CONTAINER_OF(link, struct flush, link);
        if (number < flush->end && --flush->awaited == 0) {
            sl_list_remove(&home->flushes, link);
            sl_task_complete(flush->task);
            free(flush);
        }
    }
}

/* The sends that it waits for speak for themselves, as all do that the library has begun. */
static void need_nothing_more(const struct sl_request *task SL_UNUSED,
                              struct sl_need_visitor *visitor SL_UNUSED)
{
}

static sl_status begin_flush(struct sl_attached *home, struct sl_comm *comm,
                             struct sl_request **request)
{
    static const struct sl_task_class flush_class = {.visit_needs = need_nothing_more};
    struct sl_request *task = sl_task_new(&flush_class, NULL, comm);
    sl_task_begin(task);
    if (home && home->taken > home->given_back) {
        struct flush *flush = sl_alloc(sizeof *flush);
        *flush = (struct flush){
            .task = task, .end = home->taken, .awaited = home->taken - home->given_back};
        sl_list_append(&home->flushes, &flush->link);
    } else {
        sl_task_complete(task);
    }
    *request = task;
    return SL_OK;
}

static sl_status flush(struct sl_attached *home)
{
    struct sl_request *task;
    begin_flush(home, SL_COMM_SELF, &task);
    return sl_request_finish(task, NULL);
}

void sl_attached_close(struct sl_attached **place)
{
    struct sl_attached *home = *place;
    if (!home)
        return;
    *place = NULL;
    flush(home);
    free(home);
}

void sl_attached_retire(void)
{
    retired = of_process;
    of_process = NULL;
}

void sl_attached_stop(void)
{
    struct sl_attached **places[] = {&of_process, &retired, &SL_COMM_WORLD->attached,
                                     &SL_COMM_SELF->attached};
    for (size_t i = 0; i < SL_COUNT_OF(places); i++) {
        free(*places[i]);
        *places[i] = NULL;
    }
}

static sl_status attach(struct sl_attached **place, void *buffer, sl_count bytes)
{
    if (*place)
        return sl_fail(SL_ERR_BUFFER, "a buffer of %zu bytes is attached already", (*place)->bytes);
    *place = sl_alloc_zeroed(1, sizeof **place);
    (*place)->start = buffer;
    (*place)->bytes = buffer == SL_BUFFER_AUTOMATIC ? 0 : (size_t)bytes;
    return SL_OK;
}

static sl_status detach(struct sl_attached **place, void **buffer, sl_count *bytes)
{
    *buffer = *place ? (*place)->start : NULL;
    *bytes = *place ? (sl_count)(*place)->bytes : 0;
    sl_attached_close(place);
    return SL_OK;
}

sl_status sl_buffer_attach(void *buffer, sl_count bytes)
{
    return attach(&of_process, buffer, bytes);
}

sl_status sl_buffer_detach(void **buffer, sl_count *bytes)
{
    return detach(&of_process, buffer, bytes);
}

sl_status sl_buffer_flush(void)
{
    return flush(of_process);
}

sl_status sl_buffer_iflush(struct sl_request **request)
{
    return begin_flush(of_process, SL_COMM_SELF, request);
}

sl_status sl_comm_attach_buffer(struct sl_comm *comm, void *buffer, sl_count bytes)
{
    return attach(&comm->attached, buffer, bytes);
}

sl_status sl_comm_detach_buffer(struct sl_comm *comm, void **buffer, sl_count *bytes)
{
    return detach(&comm->attached, buffer, bytes);
}

sl_status sl_comm_flush_buffer(struct sl_comm *comm)
{
    return flush(comm->attached);
}

sl_status sl_comm_iflush_buffer(struct sl_comm *comm, struct sl_request **request)
{
    return begin_flush(comm->attached, comm, request);
}

sl_status sl_session_attach_buffer(struct sl_session *session, void *buffer, sl_count bytes)
{
    return attach(&session->attached, buffer, bytes);
}

sl_status sl_session_detach_buffer(struct sl_session *session, void **buffer, sl_count *bytes)
{
    return detach(&session->attached, buffer, bytes);
}

sl_status sl_session_flush_buffer(struct sl_session *session)
{
    return flush(session->attached);
}

sl_status sl_session_iflush_buffer(struct sl_session *session, struct sl_request **request)
{
    return begin_flush(session->attached, SL_COMM_SELF, request);
}
