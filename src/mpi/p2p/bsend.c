/* Buffered sends: a packed copy in the attached buffer goes as a standard send of its own. */
#include "mpi/p2p/send.h"

#include <stdlib.h>

/* With its alignment, it takes less than either ABI's MPI_BSEND_OVERHEAD. */
struct block {
    struct sl_link link;
    size_t bytes; /* This header included. */
};

static struct {
    bool exists;
    char *start; /* Or SL_BUFFER_AUTOMATIC. */
    size_t bytes;
    struct sl_list blocks;  /* By address, unless they come from malloc. */
    struct sl_link *newest; /* The search for room starts after this, or at the start if NULL. */
} attached;

static struct block *block_of(struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct block, link);
}

/* Places a block right after `previous`, or first if that is NULL, if the gap there is enough. */
static struct block *place_after(struct sl_link *previous, size_t bytes)
{
    struct sl_link *next = previous ? previous->next : attached.blocks.first;
    char *from = previous ? (char *)block_of(previous) + block_of(previous)->bytes : attached.start;
    char *to = next ? (char *)block_of(next) : attached.start + attached.bytes;
    size_t padding = -(uintptr_t)from % _Alignof(struct block);
    if ((size_t)(to - from) < padding + bytes)
        return NULL;
    struct block *block = (struct block *)(from + padding);
    block->bytes = bytes;
    sl_list_insert_after(&attached.blocks, previous, &block->link);
    attached.newest = &block->link;
    return block;
}

static struct block *new_block(size_t data_bytes)
{
    size_t bytes = sizeof(struct block) + data_bytes;
    if (attached.start == SL_BUFFER_AUTOMATIC) {
        struct block *block = malloc(bytes);
        if (block)
            sl_list_append(&attached.blocks, &block->link);
        return block;
    }
    struct block *block = attached.bytes ? place_after(attached.newest, bytes) : NULL;
    if (!block && attached.bytes)
        block = place_after(NULL, bytes);
    for (struct sl_link *link = attached.blocks.first; link && !block; link = link->next)
        block = place_after(link, bytes);
    return block;
}

static void free_block(struct sl_request *send)
{
    struct block *block = send->owner;
    sl_request_destroy(send);
    if (attached.newest == &block->link)
        attached.newest = block->link.previous;
    sl_list_remove(&attached.blocks, &block->link);
    if (attached.start == SL_BUFFER_AUTOMATIC)
        free(block);
}

static sl_status send_copy(const struct sl_request *request)
{
    if (!attached.exists)
        return sl_fail(SL_ERR_BUFFER, "no buffer is attached for the %zu bytes to send",
                       request->bytes);
    struct block *block = new_block(request->bytes);
    if (!block) {
        sl_engine_catch_up();
        block = new_block(request->bytes);
    }
    if (!block)
        return sl_fail(SL_ERR_BUFFER, "the attached buffer of %zu bytes has no room for %zu more",
                       attached.bytes, request->bytes);

    sl_count bytes = (sl_count)request->bytes;
    sl_datatype_pack(request->type, request->buffer, 0, block + 1, bytes);
    struct sl_request *send = sl_send_new(SL_STANDARD_SEND, block + 1, bytes, SL_BYTE, SL_PROC_NULL,
                                          request->send.key.tag, request->comm);
    send->peer = request->peer;
    sl_send_begin(send);
    sl_request_leave_to_agent(send);
    sl_request_hand_over(send, free_block, block);
    return SL_OK;
}

sl_status sl_send_buffered(struct sl_request *request)
{
    sl_status status = request->peer == SL_PROC_NULL ? SL_OK : send_copy(request);
    if (status == SL_OK) {
        request->outcome = SL_EMPTY_OUTCOME;
        sl_request_complete(request);
    }
    return status;
}

sl_status sl_buffer_attach(void *buffer, sl_count bytes)
{
    if (attached.exists)
        return sl_fail(SL_ERR_BUFFER, "a buffer of %zu bytes is attached already", attached.bytes);
    attached.exists = true;
    attached.start = buffer;
    attached.bytes = buffer == SL_BUFFER_AUTOMATIC ? 0 : (size_t)bytes;
    return SL_OK;
}

static bool is_empty(void *unused SL_UNUSED)
{
    return !attached.blocks.first;
}

sl_status sl_buffer_detach(void **buffer, sl_count *bytes)
{
    sl_engine_wait(is_empty, NULL);
    *buffer = attached.start;
    *bytes = (sl_count)attached.bytes;
    attached.exists = false;
    attached.start = NULL;
    attached.bytes = 0;
    return SL_OK;
}
